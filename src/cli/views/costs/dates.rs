//! Moments in the time zone of a query, which `--timezone` may have chosen.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// `Mar 20`.
pub fn day(moment: Timestamp, zone: &TimeZone) -> String {
    formatted(moment, zone, "%b %-d")
}

/// `Mar 20, 2026`.
pub fn day_and_year(moment: Timestamp, zone: &TimeZone) -> String {
    formatted(moment, zone, "%b %-d, %Y")
}

/// `Mar 20 08:03`.
pub fn day_and_time(moment: Timestamp, zone: &TimeZone) -> String {
    formatted(moment, zone, "%b %-d %H:%M")
}

/// `08:03`.
pub fn time(moment: Timestamp, zone: &TimeZone) -> String {
    formatted(moment, zone, "%H:%M")
}

fn formatted(moment: Timestamp, zone: &TimeZone, format: &str) -> String {
    zone.to_datetime(moment).strftime(format).to_string()
}
