//! Moments as people say them.

use cursor_usage::sys::clock::{DAY, HOUR, MINUTE};
use cursor_usage::units::text::counted;
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub fn ago(moment: Timestamp, now: Timestamp) -> String {
    match now.as_second() - moment.as_second() {
        ..MINUTE => "within the last minute".into(),
        seconds => format!("{} ago", length(seconds)),
    }
}

/// In the largest unit that fits.
pub fn length(seconds: i64) -> String {
    let rounded = |unit: i64, name| counted(((seconds.max(0) + unit / 2) / unit) as u64, name);
    if seconds >= 2 * DAY {
        rounded(DAY, "day")
    } else if seconds >= 2 * HOUR {
        rounded(HOUR, "hour")
    } else if seconds >= MINUTE {
        rounded(MINUTE, "minute")
    } else {
        rounded(1, "second")
    }
}

pub fn day(moment: Timestamp) -> String {
    local(moment, "%b %-d")
}

pub fn day_and_time(moment: Timestamp) -> String {
    local(moment, "%Y-%m-%d %H:%M")
}

/// A moment ahead, in as few words as leave no doubt: `17:00`, `Tue 09:00` or `Jan 20`.
pub fn soon(moment: Timestamp, now: Timestamp) -> String {
    let seconds = moment.as_second() - now.as_second();
    if seconds < 12 * HOUR {
        local(moment, "%H:%M")
    } else if seconds < 6 * DAY {
        local(moment, "%a %H:%M")
    } else {
        day(moment)
    }
}

fn local(moment: Timestamp, format: &str) -> String {
    let local = TimeZone::system().to_datetime(moment);
    local.strftime(format).to_string()
}
