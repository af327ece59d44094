//! One paid call to a model, as one or more lines describe it.

use serde::{Deserialize, Serialize};

use crate::cost::Id;

/// What one request to one model used. The ledger stores extras under these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Usage {
    pub model: Id,
    pub input: u32,
    pub output: u32,
    pub cache_write: u32,
    /// The part of `cache_write` that lives for an hour.
    pub cache_write_1h: u32,
    pub cache_read: u32,
    pub searches: u32,
    pub fast: bool,
    pub us_only: bool,
}

impl Usage {
    pub fn prompt(&self) -> [u32; 3] {
        [self.input, self.cache_write, self.cache_read]
    }

    pub fn prompt_size(&self) -> i64 {
        self.prompt().into_iter().map(i64::from).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// From `message.id`, which replays share and some relays never change.
    pub message: Id,
    /// The same on every line of this call, and on no other.
    pub key: Id,
    /// Times of the earliest line and of the line whose usage is kept, in Unix milliseconds.
    pub started: Option<i64>,
    pub reported: Option<i64>,
    /// The session that paid.
    pub session: Id,
    /// How weak that session's claim is: 0 if a line names it as payer, else its file's birth.
    pub claim: i64,
    /// Every line is a subagent's.
    pub sidechain: bool,
    /// Some line has a stop reason.
    pub finished: bool,
    /// Neither finished nor given a request id, so the counts may be a gateway's estimates.
    pub draft: bool,
    pub usage: Usage,
    /// Advisor and compaction requests made on the way, which `usage` leaves out.
    pub extras: Vec<Usage>,
}

impl Call {
    /// Takes in another line of the same call. Order and repetition make no difference.
    pub fn absorb(&mut self, other: &Self) {
        if other.weight() > self.weight() {
            (self.reported, self.usage) = (other.reported, other.usage);
            self.extras.clone_from(&other.extras);
        }
        self.started = self.started.into_iter().chain(other.started).min();
        (self.claim, self.session) = (self.claim, self.session).min((other.claim, other.session));
        self.sidechain &= other.sidechain;
        self.finished |= other.finished;
    }

    /// Early lines hold placeholders, so the largest wins, then the latest. The rest breaks ties.
    fn weight(&self) -> impl Ord {
        let size = self.usage.prompt_size() + i64::from(self.usage.output);
        (size, self.reported, &self.extras, self.usage)
    }
}
