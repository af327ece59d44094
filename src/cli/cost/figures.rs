//! What was used and what it cost, in a shape that any source can fill.

use std::ops::AddAssign;

use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use serde::Serialize;

/// How far a cost can be trusted, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pricing {
    /// The host gave the cost, or the model has a price.
    #[default]
    Known,
    /// The model is not listed, so it counts at the price of its family's newest.
    Estimated,
    /// The cost leaves out some or all of the tokens.
    Unknown,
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
impl CostSplit {
    pub fn total(&self) -> Usd {
        self.input + self.output + self.cache_write + self.cache_read + self.web_search
    }
}
