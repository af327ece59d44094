//! Stretches of time, and ages that survive a clock being set back.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Period {
    pub fn new(start: Timestamp, end: Timestamp) -> Option<Self> {
        (start.as_second() < end.as_second()).then_some(Self { start, end })
    }

    pub fn contains(self, moment: Timestamp) -> bool {
        (self.start..self.end).contains(&moment)
    }

    pub fn days(self) -> f64 {
        days_between(self.start, self.end)
    }

    /// How much of the period has passed at `moment`, from 0 to 1.
    pub fn share_elapsed(self, moment: Timestamp) -> f64 {
        (days_between(self.start, moment) / self.days()).min(1.0)
    }
}

/// Never negative.
pub fn days_between(earlier: Timestamp, later: Timestamp) -> f64 {
    (later.as_second() - earlier.as_second()).max(0) as f64 / DAY as f64
}

/// Whether `then` is less than `seconds` from `now`. A moment far ahead is not recent: the clock
/// was set back, and waiting for it to catch up would silence the hook.
pub fn within(then: Timestamp, now: Timestamp, seconds: i64) -> bool {
    (now.as_millisecond() - then.as_millisecond()).abs() < seconds.saturating_mul(1000)
}

pub fn after(moment: Timestamp, seconds: i64) -> Timestamp {
    Timestamp::from_second(moment.as_second().saturating_add(seconds)).unwrap_or(Timestamp::MAX)
}
