//! The price of each kind of token.

use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;

use crate::cost::CostSplit;

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_write_5m: f64,
    pub cache_write_1h: f64,
    pub cache_read: f64,
}

/// Rates as a price file lists them, where those of the cache may be left out.
#[derive(Clone, Copy, Default)]
pub(super) struct ListedRates {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub cache_write_5m: Option<f64>,
    pub cache_write_1h: Option<f64>,
    pub cache_read: Option<f64>,
}

impl Rates {
    pub fn cost(&self, tokens: &Tokens) -> CostSplit {
        let cost = |count: u64, rate: f64| Usd::from_dollars(count as f64 * rate / 1e6);
        CostSplit {
            input: cost(tokens.input, self.input),
            output: cost(tokens.output, self.output),
            cache_write: cost(tokens.cache_write_5m(), self.cache_write_5m)
                + cost(tokens.cache_write_1h, self.cache_write_1h),
            cache_read: cost(tokens.cache_read, self.cache_read),
            web_search: Usd::ZERO,
        }
    }
}

impl ListedRates {
    /// The rates times a factor. One that is left out adds nothing to a cost.
    pub fn times(&self, factor: f64) -> Rates {
        let scaled = |rate: Option<f64>| rate.unwrap_or(0.0) * factor;
        Rates {
            input: scaled(self.input),
            output: scaled(self.output),
            cache_write_5m: scaled(self.cache_write_5m),
            cache_write_1h: scaled(self.cache_write_1h),
            cache_read: scaled(self.cache_read),
        }
    }

    /// Whether each kind of token that was used has a rate.
    pub fn covers(&self, tokens: &Tokens) -> bool {
        let covered = |count: u64, rate: Option<f64>| count == 0 || rate.is_some();
        covered(tokens.cache_write_5m(), self.cache_write_5m)
            && covered(tokens.cache_write_1h, self.cache_write_1h)
            && covered(tokens.cache_read, self.cache_read)
    }
}
