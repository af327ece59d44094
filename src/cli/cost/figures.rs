//! What was used and what it cost, in a shape that any source can fill.

use std::ops::AddAssign;
use std::rc::Rc;

use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use serde::Serialize;

/// The name of a model, project or day that no line gave.
pub const UNKNOWN: &str = "unknown";
/// The chat or project of spending that cannot be traced to one.
pub const UNATTRIBUTED: &str = "unattributed";

/// Some spending on one model in one session, short enough to fall within a day in any time zone.
pub struct Entry {
    pub source: Host,
    pub time: Option<Timestamp>,
    pub model: Rc<str>,
    pub session: Rc<str>,
    pub project: Rc<str>,
    /// False if the cost leaves out tokens that have no price.
    pub priced: bool,
    pub habits: Habits,
    pub figures: Figures,
}

/// What made the calls dearer. Only Cursor's calls are marked.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Habits {
    pub max_mode: bool,
    pub cold_cache: bool,
}

#[derive(Clone, Copy, Serialize)]
pub struct Figures {
    pub calls: u64,
    #[serde(flatten)]
    pub tokens: Tokens,
    #[serde(rename = "cost_usd")]
    pub cost: Usd,
    /// The part of the cost that Cursor bills on top of the plan.
    #[serde(rename = "on_demand_usd", skip_serializing_if = "Option::is_none")]
    pub on_demand: Option<Usd>,
    /// `None` where some of the cost is Cursor's, which does not split it.
    #[serde(rename = "cost_split_usd")]
    pub split: Option<CostSplit>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct CostSplit {
    pub input: Usd,
    pub output: Usd,
    pub cache_write: Usd,
    pub cache_read: Usd,
    pub web_search: Usd,
}

impl Entry {
    /// Whether no report can tell the two apart.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.time, self.habits, self.priced) == (other.time, other.habits, other.priced)
            && (&self.model, &self.session) == (&other.model, &other.session)
    }
}

impl Default for Figures {
    fn default() -> Self {
        Self::new(0, Tokens::default(), CostSplit::default())
    }
}

impl Figures {
    pub fn new(calls: u64, tokens: Tokens, split: CostSplit) -> Self {
        let cost =
            split.input + split.output + split.cache_write + split.cache_read + split.web_search;
        Self {
            calls,
            tokens,
            cost,
            on_demand: None,
            split: Some(split),
        }
    }
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.tokens += other.tokens;
        self.cost += other.cost;
        if let Some(on_demand) = other.on_demand {
            *self.on_demand.get_or_insert_default() += on_demand;
        }
        self.split = self.split.zip(other.split).map(|(a, b)| CostSplit {
            input: a.input + b.input,
            output: a.output + b.output,
            cache_write: a.cache_write + b.cache_write,
            cache_read: a.cache_read + b.cache_read,
            web_search: a.web_search + b.web_search,
        });
    }
}
