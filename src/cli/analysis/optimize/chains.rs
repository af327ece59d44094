//! A chat's own steps in order, and what can be told from two steps in a row.

use std::rc::Rc;

use cursor_usage::sys::clock::{HOUR, MINUTE};
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;

use crate::cost::Call;

/// The seconds for which the five-minute cache lasts.
const SHORT_CACHE: i64 = 5 * MINUTE;

/// The main steps of one chat, without its subagents. It is never empty.
pub struct Chain<'a> {
    pub calls: Vec<&'a Call>,
}

/// A call, with the one before it in its chain.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub previous: &'a Call,
    pub call: &'a Call,
}

/// Splits calls that are grouped by chat, as the ledger gives them.
pub fn by_chat<'a, 'b>(calls: &'b [&'a Call]) -> impl Iterator<Item = &'b [&'a Call]> {
    calls.chunk_by(|a, b| Rc::ptr_eq(&a.origin, &b.origin) || a.origin.session == b.origin.session)
}

impl<'a> Chain<'a> {
    /// The chain of each chat, in the order in which they started.
    pub fn all(calls: &[&'a Call]) -> Vec<Self> {
        let mut chains: Vec<_> = by_chat(calls).filter_map(Self::of).collect();
        chains.sort_by_key(|chain| chain.calls[0].time);
        chains
    }

    /// `None` if only subagents worked in this chat.
    pub fn of(chat: &[&'a Call]) -> Option<Self> {
        let calls = Vec::from_iter(chat.iter().copied().filter(|call| call.is_main_step()));
        if calls.is_empty() {
            return None;
        }
        Some(Self { calls })
    }

    /// Every call after the first.
    pub fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        self.calls.windows(2).map(|pair| Step {
            previous: pair[0],
            call: pair[1],
        })
    }
}

impl Step<'_> {
    /// Whether the context fell to under 70%, which is how a compaction looks in the numbers.
    pub fn has_shrunk(self) -> bool {
        (self.call.tokens.context() as f64) < 0.7 * self.previous.tokens.context() as f64
    }

    /// Whether the transcript or the numbers show a compaction just before this call.
    pub fn follows_compaction(self) -> bool {
        self.call.after_compaction || self.has_shrunk()
    }

    pub fn changes_model(self) -> bool {
        self.call.model != self.previous.model
    }

    /// The seconds since the previous call.
    pub fn pause(self) -> Option<f64> {
        let pause = self.call.time?.duration_since(self.previous.time?);
        Some(pause.as_secs_f64())
    }

    /// Whether enough time passed for the five-minute cache to go cold.
    pub fn follows_a_pause(self) -> bool {
        self.pause().is_some_and(|pause| pause > SHORT_CACHE as f64)
    }

    /// Whether the pause was longer than the kind of cache that this chat has.
    pub fn outlasts_the_cache(self) -> bool {
        let is_long = self.call.tokens.cache_write_1h > 0;
        let life = if is_long { HOUR } else { SHORT_CACHE };
        self.pause().is_some_and(|pause| pause > life as f64)
    }

    /// Whether the one-hour cache would be warm here while the five-minute cache would not.
    pub fn needs_the_long_cache(self) -> bool {
        let is_between = |pause| pause > SHORT_CACHE as f64 && pause <= HOUR as f64;
        self.pause().is_some_and(is_between) && !self.changes_model() && !self.has_shrunk()
    }

    /// The tokens that the previous call held and this one wrote to the cache again.
    pub fn rewritten(self) -> u64 {
        let tokens = self.call.tokens;
        let shared = tokens.context().min(self.previous.tokens.context());
        let missed = shared.saturating_sub(tokens.cache_read);
        missed.min(tokens.cache_write)
    }
}

/// What these tokens cost at the rates that this call was charged at. A call without a price
/// adds nothing to either side of a comparison.
pub fn at_rates_of(call: &Call, tokens: Tokens) -> Usd {
    call.rates
        .map_or(Usd::ZERO, |rates| rates.cost(&tokens).total())
}

/// Tokens written to the kind of cache that this call wrote to.
pub fn written_like(call: &Call, count: u64) -> Tokens {
    let is_long = call.tokens.cache_write_1h > 0;
    Tokens {
        cache_write: count,
        cache_write_1h: if is_long { count } else { 0 },
        ..Tokens::default()
    }
}

/// Tokens read from the cache.
pub fn read(count: u64) -> Tokens {
    Tokens {
        cache_read: count,
        ..Tokens::default()
    }
}
