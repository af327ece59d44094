//! Invented chats for the tests of `optimize` and `why`.

use std::rc::Rc;

use cursor_usage::hosts::Host;
use cursor_usage::sys::clock::{MINUTE, after};
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use proptest::test_runner::{Config, RngSeed};

use super::chains::written_like;
use crate::cost::{Call, Origin, Pricing, Rates};

const RATES: Rates = Rates {
    input: 5.0,
    output: 25.0,
    cache_write_5m: 6.25,
    cache_write_1h: 10.0,
    cache_read: 0.5,
};

/// Builds a chat call by call.
pub struct Chat {
    calls: Vec<Call>,
    /// What the next call is like.
    next: Call,
}

pub fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Config::default()
    }
}

fn origin(chat: &str) -> Rc<Origin> {
    Rc::new(Origin {
        session: chat.into(),
        ..Origin::unattributed(Host::Claude)
    })
}

impl Chat {
    pub fn new() -> Self {
        let next = Call {
            time: Some(Timestamp::constant(1_800_000_000, 0)),
            pricing: Pricing::Known,
            rates: Some(RATES),
            ..Call::new(origin("chat"), "opus".into())
        };
        Self {
            calls: Vec::new(),
            next,
        }
    }

    pub fn calls(&self) -> Vec<&Call> {
        self.calls.iter().collect()
    }

    /// Renames the calls so far.
    pub fn named(mut self, chat: &str) -> Self {
        for call in &mut self.calls {
            call.origin = origin(chat);
        }
        self
    }

    pub fn on(mut self, model: &str) -> Self {
        self.next.model = model.into();
        self
    }

    /// Later calls cost half as much.
    pub fn on_half_price_model(mut self) -> Self {
        self.next.rates = Some(Rates {
            input: 2.5,
            output: 12.5,
            cache_write_5m: 3.125,
            cache_write_1h: 5.0,
            cache_read: 0.25,
        });
        self.on("sonnet")
    }

    pub fn in_max_mode(mut self) -> Self {
        self.next.max_mode = true;
        self
    }

    pub fn with_long_cache(mut self) -> Self {
        self.next.tokens.cache_write_1h = 1;
        self
    }

    pub fn pauses(mut self, minutes: i64) -> Self {
        self.next.time = self.next.time.map(|time| after(time, minutes * MINUTE));
        self
    }

    /// Adds a call for each size. It reads what the last one held and writes the rest.
    pub fn grows_through(mut self, sizes: &[u64]) -> Self {
        for &size in sizes {
            let held = self.calls.last().map_or(0, |call| call.tokens.context());
            self.push(size, held.min(size));
        }
        self
    }

    /// Adds a call that finds nothing in the cache.
    pub fn misses(mut self, size: u64) -> Self {
        self.push(size, 0);
        self
    }

    /// Adds requests as Cursor gives them: all of one size, with a cost and no rates.
    pub fn requests(mut self, dollars: &[f64]) -> Self {
        for &dollars in dollars {
            self.calls.push(Call {
                cost: Usd::from_dollars(dollars),
                rates: None,
                unsplit_tokens: 1000,
                ..self.next.clone()
            });
        }
        self
    }

    fn push(&mut self, size: u64, cache_read: u64) {
        let tokens = Tokens {
            cache_read,
            ..written_like(&self.next, size - cache_read)
        };
        self.calls.push(Call {
            tokens,
            cost: self.next.rates.unwrap().cost(&tokens).total(),
            ..self.next.clone()
        });
    }
}
