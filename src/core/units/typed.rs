//! Values as people type them. Each error says what would have been understood.

use super::money::Usd;
use crate::sys::clock::{DAY, HOUR, MINUTE};

pub type ParseResult<T> = Result<T, &'static str>;

pub fn switch(text: &str) -> ParseResult<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "on" | "true" | "yes" | "y" | "1" | "enable" | "enabled" => Ok(true),
        "off" | "false" | "no" | "n" | "0" | "disable" | "disabled" => Ok(false),
        _ => Err("use on or off"),
    }
}

pub fn percent(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.strip_suffix('%').unwrap_or(text).trim_end();
    let percent: f64 = number.parse().ok()?;
    // `abs` turns -0 into 0.
    Some(percent.abs()).filter(|_| (0.0..=100.0).contains(&percent))
}

/// Seconds, from `90`, `90s`, `15 min`, `1.5d` or `1h30m`. A year at most.
///
/// jiff's parser is not used, because it refuses `1.5d`, `.5h` and `30m 1h`.
pub fn seconds(text: &str) -> ParseResult<i64> {
    let text = text.trim().to_ascii_lowercase();
    let has_unit = text.contains(char::is_alphabetic);
    let seconds = if has_unit {
        sum_of_parts(&text)
    } else {
        text.parse().ok()
    };
    match seconds {
        Some(seconds) if (0.0..=(366 * DAY) as f64).contains(&seconds) => Ok(seconds as i64),
        _ => Err("use a length of time such as 90s, 15m, 1h or 2d"),
    }
}

/// The seconds in a text where each number is followed by its unit.
fn sum_of_parts(mut text: &str) -> Option<f64> {
    let mut seconds = 0.0;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic)?);
        let (unit, rest) = rest.split_at(rest.find(char::is_numeric).unwrap_or(rest.len()));
        let number: f64 = number.trim().parse().ok()?;
        seconds += number * seconds_in(unit.trim())? as f64;
        text = rest;
    }
    Some(seconds)
}

fn seconds_in(unit: &str) -> Option<i64> {
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(MINUTE),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(HOUR),
        "d" | "day" | "days" => Some(DAY),
        _ => None,
    }
}

/// A positive amount, from `20`, `$20.50` or `1,000 USD`. `20,50` is ambiguous and refused.
pub fn dollars(text: &str) -> ParseResult<Usd> {
    const HELP: &str = "use an amount of dollars above zero, such as 20 or 12.50";
    let text = text.trim().to_ascii_lowercase();
    let without_code = text.trim_start_matches("usd").trim_end_matches("usd");
    let number = without_code.trim().trim_matches('$');
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let commas_mark_thousands = whole.split(',').skip(1).all(|group| group.len() == 3);
    if !commas_mark_thousands || fraction.contains(',') {
        return Err(HELP);
    }
    match number.replace(',', "").trim().parse() {
        Ok(amount) if (1e-6..=1e9).contains(&amount) => Ok(Usd::from_dollars(amount)),
        _ => Err(HELP),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_of_time() {
        let understood = ["90", " 2M ", "1.5h", "1h 30m", "2 days"].map(seconds);
        assert_eq!(understood, [90, 120, 5400, 5400, 172_800].map(Ok));
        let refused_by_jiff = ["1.5d", ".5h", "30m 1h"];
        assert_eq!(refused_by_jiff.map(seconds), [129_600, 1800, 5400].map(Ok));
        for text in refused_by_jiff {
            assert!(text.parse::<jiff::Span>().is_err(), "{text}");
        }
        for text in ["", "soon", "-5", "1h30", "5 parsecs", "9999d", "½"] {
            assert!(seconds(text).is_err(), "{text}");
        }
    }

    #[test]
    fn amounts() {
        let understood = ["20", "$12.50", " 1,000 USD", "5$"].map(|text| dollars(text).unwrap());
        assert_eq!(understood.map(Usd::dollars), [20.0, 12.5, 1000.0, 5.0]);
        for text in ["", "0", "-3", "20,50", "1.000,50", "nan", "inf", "ten"] {
            assert!(dollars(text).is_err(), "{text}");
        }
    }
}
