//! What was used and what it cost, in a shape that any source can fill.

use std::ops::AddAssign;
use std::rc::Rc;

use cursor_usage::money::Usd;
use cursor_usage::text::Figure;
use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Cursor,
    Claude,
}

/// The chat or project of spending that cannot be traced to one.
pub const UNATTRIBUTED: &str = "unattributed";

/// Some spending on one model in one session, short enough to fall within a day in any time zone.
pub struct Entry {
    pub source: Source,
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

/// Four counts that do not overlap.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tokens {
    #[serde(rename = "input_tokens")]
    pub input: u64,
    #[serde(rename = "output_tokens")]
    pub output: u64,
    #[serde(rename = "cache_creation_input_tokens")]
    pub cache_write: u64,
    #[serde(rename = "cache_read_input_tokens")]
    pub cache_read: u64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct CostSplit {
    pub input: Usd,
    pub output: Usd,
    pub cache_write: Usd,
    pub cache_read: Usd,
    pub web_search: Usd,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cursor => "cursor",
            Self::Claude => "claude",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Cursor => "Cursor",
            Self::Claude => "Claude Code",
        }
    }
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
        Self { calls, tokens, cost, on_demand: None, split: Some(split) }
    }
}

impl Tokens {
    /// A prompt of this size is a chat well under way, so most of it could have been cached.
    pub const LARGE_PROMPT: u64 = 30_000;

    /// Whether these, as the tokens of one call, are a large prompt with under a tenth cached.
    pub fn missed_the_cache(&self) -> bool {
        let prompt = self.input.saturating_add(self.cache_write).saturating_add(self.cache_read);
        prompt >= Self::LARGE_PROMPT && self.cache_read < prompt / 10
    }

    pub fn counts(&self) -> [u64; 4] {
        [self.input, self.output, self.cache_write, self.cache_read]
    }

    /// The percent of prompt tokens that came from the cache, if there were any.
    pub fn cache_hit(&self) -> Option<Figure> {
        let prompt = self.input as f64 + self.cache_write as f64 + self.cache_read as f64;
        (prompt > 0.0).then(|| Figure::percent(100.0 * self.cache_read as f64 / prompt, 1))
    }
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        let Tokens { input, output, cache_write, cache_read } = &mut self.tokens;
        let sums = [input, output, cache_write, cache_read];
        for (sum, count) in sums.into_iter().zip(other.tokens.counts()) {
            *sum = sum.saturating_add(count);
        }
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
