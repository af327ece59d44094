//! Token counts. This is their one shape, for a single call and for a sum, in either host.

use std::ops::AddAssign;

use serde::Serialize;

use super::text::Figure;

/// Input, output, cache writes and cache reads do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Tokens {
    #[serde(rename = "input_tokens")]
    pub input: u64,
    #[serde(rename = "output_tokens")]
    pub output: u64,
    #[serde(rename = "cache_creation_input_tokens")]
    pub cache_write: u64,
    /// The part of `cache_write` that is kept for an hour. The rest is kept for five minutes.
    #[serde(skip)]
    pub cache_write_1h: u64,
    #[serde(rename = "cache_read_input_tokens")]
    pub cache_read: u64,
}

impl Tokens {
    /// All that the model was sent: input, cache writes and cache reads.
    pub fn context(&self) -> u64 {
        self.input
            .saturating_add(self.cache_write)
            .saturating_add(self.cache_read)
    }

    pub fn total(&self) -> u64 {
        self.context().saturating_add(self.output)
    }

    pub fn cache_write_5m(&self) -> u64 {
        self.cache_write.saturating_sub(self.cache_write_1h)
    }

    /// The four counts in the order of a table's columns: input, output, cache write, cache read.
    pub fn counts(&self) -> [u64; 4] {
        [self.input, self.output, self.cache_write, self.cache_read]
    }

    /// The percent of the context that came from the cache, if there was any context.
    pub fn cache_hit(&self) -> Option<Figure> {
        if self.context() == 0 {
            return None;
        }
        let share = self.cache_read as f64 / self.context() as f64;
        Some(Figure::percent(100.0 * share, 1))
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.cache_write_1h = self.cache_write_1h.saturating_add(other.cache_write_1h);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
    }
}
