//! A stretch of time, such as a billing cycle.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::clock::DAY;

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
