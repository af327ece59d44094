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
    Claude,
}

/// Some spending on one model in one session, short enough to fall within a day in any time zone.
pub struct Entry {
    pub source: Source,
    pub time: Option<Timestamp>,
    pub model: Rc<str>,
    pub session: Rc<str>,
    pub project: Rc<str>,
    /// False if the cost leaves out tokens that have no price.
    pub priced: bool,
    pub figures: Figures,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Figures {
    pub calls: u64,
    #[serde(flatten)]
    pub tokens: Tokens,
    #[serde(rename = "cost_usd")]
    pub cost: Usd,
    #[serde(rename = "cost_split_usd")]
    pub split: CostSplit,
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
            Self::Claude => "claude",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
        }
    }
}

impl Figures {
    pub fn new(calls: u64, tokens: Tokens, split: CostSplit) -> Self {
        let cost =
            split.input + split.output + split.cache_write + split.cache_read + split.web_search;
        Self { calls, tokens, cost, split }
    }
}

impl Tokens {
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
        self.tokens.input += other.tokens.input;
        self.tokens.output += other.tokens.output;
        self.tokens.cache_write += other.tokens.cache_write;
        self.tokens.cache_read += other.tokens.cache_read;
        self.cost += other.cost;
        self.split.input += other.split.input;
        self.split.output += other.split.output;
        self.split.cache_write += other.split.cache_write;
        self.split.cache_read += other.split.cache_read;
        self.split.web_search += other.split.web_search;
    }
}
