//! A stretch of time, such as a billing cycle.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::clock::{DAY, HOUR, MINUTE};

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

/// The time until a moment in its two largest units, such as `3d4h`, `2h10m` or `7m`.
pub fn time_until(moment: Timestamp, now: Timestamp) -> String {
    // Rounded up, so that a reset never seems to have come before it has.
    let minutes = ((moment.as_second() - now.as_second()).max(0) + MINUTE - 1) / MINUTE;
    let seconds = minutes * MINUTE;
    match seconds {
        DAY.. => format!("{}d{}h", seconds / DAY, seconds % DAY / HOUR),
        HOUR.. => format!("{}h{:02}m", seconds / HOUR, minutes % 60),
        _ => format!("{minutes}m"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::clock::after;

    #[test]
    fn time_is_given_in_two_units() {
        let now = Timestamp::UNIX_EPOCH;
        let shown = [-5, 1, HOUR - 1, 2 * HOUR + 9 * MINUTE, 76 * HOUR]
            .map(|seconds| time_until(after(now, seconds), now));
        assert_eq!(shown, ["0m", "1m", "1h00m", "2h09m", "3d4h"]);
    }
}
