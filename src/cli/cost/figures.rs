//! What was used and what it cost, in a shape that either host can fill.

use std::ops::{Add, AddAssign};

use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;
use cursor_usage::units::tokens::Tokens;
use serde::{Serialize, Serializer};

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

#[derive(Clone, Copy, Debug)]
pub struct Figures {
    pub calls: u64,
    pub tokens: Tokens,
    /// Tokens that an export gives only as a total. They are not in `tokens`.
    pub unsplit_tokens: u64,
    /// How many of a plan's requests were used, where an export says so.
    pub requests: Option<Figure>,
    /// The part of the cost that is known.
    pub cost: Usd,
    /// How many of the calls have a cost that is not known, or not all of it.
    pub unpriced_calls: u64,
    /// The part of the cost that Cursor bills on top of the plan.
    pub on_demand: Option<Usd>,
    /// `None` where some of the cost is Cursor's, which does not split it.
    pub split: Option<CostSplit>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct CostSplit {
    pub input: Usd,
    pub output: Usd,
    pub cache_write: Usd,
    pub cache_read: Usd,
    pub web_search: Usd,
}

impl Pricing {
    /// How many calls are unpriced, out of so many with this pricing.
    pub fn unpriced(self, calls: u64) -> u64 {
        match self {
            Self::Known | Self::Estimated => 0,
            Self::Unknown => calls,
        }
    }
}

impl Figures {
    /// The cost, unless nothing at all is known of it.
    pub fn known_cost(&self) -> Option<Usd> {
        let all_unpriced = self.calls > 0 && self.unpriced_calls == self.calls;
        if all_unpriced && self.cost == Usd::ZERO {
            return None;
        }
        Some(self.cost)
    }

    pub fn total_tokens(&self) -> u64 {
        self.tokens.total().saturating_add(self.unsplit_tokens)
    }
}

impl Default for Figures {
    fn default() -> Self {
        Self {
            calls: 0,
            tokens: Tokens::default(),
            unsplit_tokens: 0,
            requests: None,
            cost: Usd::ZERO,
            unpriced_calls: 0,
            on_demand: None,
            split: Some(CostSplit::default()),
        }
    }
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.tokens += other.tokens;
        self.unsplit_tokens = self.unsplit_tokens.saturating_add(other.unsplit_tokens);
        self.cost += other.cost;
        self.unpriced_calls += other.unpriced_calls;
        if let Some(Figure(requests)) = other.requests {
            let sum = self.requests.unwrap_or_default().0 + requests;
            // Rounding keeps 0.1 + 0.2 at 0.3.
            self.requests = Some(Figure::rounded(sum, 6));
        }
        if let Some(on_demand) = other.on_demand {
            *self.on_demand.get_or_insert_default() += on_demand;
        }
        self.split = self.split.zip(other.split).map(|(a, b)| a + b);
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json {
            calls: u64,
            #[serde(flatten)]
            tokens: Tokens,
            #[serde(skip_serializing_if = "is_zero")]
            unsplit_tokens: u64,
            #[serde(skip_serializing_if = "Option::is_none")]
            requests: Option<Figure>,
            cost_usd: Option<Usd>,
            #[serde(skip_serializing_if = "is_zero")]
            unpriced_calls: u64,
            #[serde(skip_serializing_if = "Option::is_none")]
            on_demand_usd: Option<Usd>,
            cost_split_usd: Option<CostSplit>,
        }
        // A cost that Cursor did not give is null. One that we work out is the sum of its split,
        // so it stays a number, with `unpriced_calls` beside it.
        let cost_usd = match self.split {
            Some(_) => Some(self.cost),
            None => self.known_cost(),
        };
        let json = Json {
            calls: self.calls,
            tokens: self.tokens,
            unsplit_tokens: self.unsplit_tokens,
            requests: self.requests,
            cost_usd,
            unpriced_calls: self.unpriced_calls,
            on_demand_usd: self.on_demand,
            cost_split_usd: self.split,
        };
        json.serialize(serializer)
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl CostSplit {
    pub fn total(&self) -> Usd {
        self.input + self.output + self.cache_write + self.cache_read + self.web_search
    }
}

impl Add for CostSplit {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input + other.input,
            output: self.output + other.output,
            cache_write: self.cache_write + other.cache_write,
            cache_read: self.cache_read + other.cache_read,
            web_search: self.web_search + other.web_search,
        }
    }
}
