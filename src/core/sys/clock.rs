//! Lengths of time in seconds, and ages that survive a clock being set back.

use jiff::Timestamp;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Whether `then` is less than `seconds` from `now`. A moment far ahead is not recent: the clock
/// was set back, and waiting for it to catch up would silence the hook.
pub fn within(then: Timestamp, now: Timestamp, seconds: i64) -> bool {
    (now.as_millisecond() - then.as_millisecond()).abs() < seconds.saturating_mul(1000)
}

pub fn after(moment: Timestamp, seconds: i64) -> Timestamp {
    Timestamp::from_second(moment.as_second().saturating_add(seconds)).unwrap_or(Timestamp::MAX)
}
