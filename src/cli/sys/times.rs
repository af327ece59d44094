//! Moments as people say them.

use cursor_usage::sys::clock::{DAY, HOUR, MINUTE};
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
    let units = [
        (2 * DAY, DAY, "day"),
        (2 * HOUR, HOUR, "hour"),
        (MINUTE, MINUTE, "minute"),
    ];
    let (_, size, name) = units
        .into_iter()
        .find(|unit| seconds >= unit.0)
        .unwrap_or((0, 1, "second"));
    let count = (seconds + size / 2) / size;
    format!("{count} {name}{}", if count == 1 { "" } else { "s" })
}

pub fn day(moment: Timestamp) -> String {
    local(moment, "%b %-d")
}

pub fn day_and_time(moment: Timestamp) -> String {
    local(moment, "%Y-%m-%d %H:%M")
}

fn local(moment: Timestamp, format: &str) -> String {
    TimeZone::system()
        .to_datetime(moment)
        .strftime(format)
        .to_string()
}
