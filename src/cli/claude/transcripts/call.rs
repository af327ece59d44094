//! One paid call to a model, as one or more lines of a transcript describe it.

use cursor_usage::units::tokens::Tokens;

use super::Thread;
use crate::cost::Id;
use crate::cost::prices::Billable;

/// What one request to one model used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub model: Id,
    pub tokens: Tokens,
    pub searches: u64,
    pub fast: bool,
    pub us_only: bool,
}

/// What one call used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Used {
    /// The counts that the line gives for the call as a whole.
    pub total: Request,
    /// The requests that add up to `total`, if there was more than one.
    pub parts: Vec<Request>,
    /// Advisor and compaction requests made on the way, which `total` leaves out.
    pub extras: Vec<Request>,
}

/// The counts of what a call sent. They are known from its first line on, unlike its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prompt {
    pub input: u32,
    pub cache_write: u32,
    pub cache_read: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoggedCall {
    /// From `message.id`, which replays share and some relays never change.
    pub message: Id,
    /// The same on every line of this call, and on no other.
    pub key: Id,
    /// The time of its earliest line, in Unix milliseconds.
    pub started: Option<i64>,
    /// The time of the line whose counts are kept.
    pub reported: Option<i64>,
    pub thread: Thread,
    /// Of the sessions that hold a copy of the call, the one with the lowest rank paid for it.
    /// It is 0 if a line names the session as the payer, else the birth of its file.
    pub payer_rank: i64,
    /// Some line has a stop reason.
    pub finished: bool,
    /// Neither finished nor given a request id, so the counts may be a gateway's estimates.
    pub draft: bool,
    pub used: Used,
}

impl Request {
    pub fn prompt(&self) -> Prompt {
        // A line with a larger count is refused, so nothing is lost.
        Prompt {
            input: self.tokens.input as u32,
            cache_write: self.tokens.cache_write as u32,
            cache_read: self.tokens.cache_read as u32,
        }
    }

    pub fn billable(&self) -> Billable {
        Billable {
            tokens: self.tokens,
            searches: self.searches,
            context: self.tokens.context(),
            fast: self.fast,
            us_only: self.us_only,
        }
    }
}

impl Used {
    /// The request that gave the answer. Its context is the chat's.
    pub fn answer(&self) -> &Request {
        self.parts.last().unwrap_or(&self.total)
    }

    /// The other requests, each of which is priced by itself.
    pub fn on_the_way(&self) -> impl Iterator<Item = &Request> {
        let earlier_parts = self.parts.len().saturating_sub(1);
        self.parts[..earlier_parts].iter().chain(&self.extras)
    }
}

impl LoggedCall {
    /// Takes in another line of the same call. Repeating a line makes no difference.
    pub fn absorb(&mut self, other: &Self) {
        if other.weight() > self.weight() {
            self.reported = other.reported;
            self.used.clone_from(&other.used);
        }
        self.thread = if other.knows_thread_better(self) {
            other.thread.or(self.thread)
        } else {
            self.thread.or(other.thread)
        };
        self.payer_rank = self.payer_rank.min(other.payer_rank);
        self.started = self.started.into_iter().chain(other.started).min();
        self.finished |= other.finished;
    }

    /// The session that paid knows best, and then its earliest line: a call may change the branch.
    fn knows_thread_better(&self, other: &Self) -> bool {
        if self.thread.session != other.thread.session {
            let claim = |call: &Self| (call.payer_rank, call.thread.session);
            return claim(self) < claim(other);
        }
        let times = self.started.zip(other.started);
        times.is_some_and(|(own, others)| own < others)
    }

    /// Early lines hold placeholders, so the largest wins, then the latest. The rest breaks ties.
    fn weight(&self) -> impl Ord {
        let tokens = self.used.total.tokens;
        let size = tokens.context() + tokens.output;
        (size, self.reported, &self.used.extras, &self.used)
    }
}
