//! Lenient access to Cursor's replies, where any number may be a string, null or missing.

use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use serde_json::Value;

/// A number that is neither negative nor absurdly large.
pub fn number(value: &Value) -> Option<f64> {
    let number = match value {
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    number.filter(|number| (0.0..1e16).contains(number))
}

pub fn positive(value: &Value) -> Option<f64> {
    number(value).filter(|number| *number > 0.0)
}

pub fn id(value: &Value) -> Option<u64> {
    positive(value).map(|id| id as u64)
}

/// A count in a dashboard reply, which leaves zeros out.
pub fn count(value: &Value) -> u64 {
    number(value).unwrap_or(0.0) as u64
}

/// The four counts of tokens in a call, or in a sum of calls.
pub fn tokens(usage: &Value) -> Tokens {
    Tokens {
        input: count(&usage["inputTokens"]),
        output: count(&usage["outputTokens"]),
        cache_write: count(&usage["cacheWriteTokens"]),
        cache_write_1h: 0,
        cache_read: count(&usage["cacheReadTokens"]),
    }
}

pub fn cents(value: &Value) -> Option<Usd> {
    number(value).map(Usd::from_cents)
}

/// A limit in cents. Missing, zero or negative means that there is none.
pub fn cap(value: &Value) -> Option<Usd> {
    cents(value).filter(|cap| *cap > Usd::ZERO)
}

/// ISO 8601, or milliseconds since 1970.
pub fn time(value: &Value) -> Option<Timestamp> {
    match positive(value) {
        Some(milliseconds) => Timestamp::from_millisecond(milliseconds as i64).ok(),
        None => value.as_str()?.parse().ok(),
    }
}

/// A name that is safe to show and of a sane length.
pub fn name(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|name| !name.is_empty())
        .map(|name| printable(name).chars().take(120).collect())
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
