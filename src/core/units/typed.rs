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
    let number = text
        .strip_suffix('%')
        .unwrap_or(text)
        .trim_end()
        .parse::<f64>();
    number
        .ok()
        .filter(|pct| (0.0..=100.0).contains(pct))
        .map(f64::abs)
}

/// Seconds, from `90`, `90s`, `15 min`, `1.5h` or `1h30m`. A year at most.
pub fn seconds(text: &str) -> ParseResult<i64> {
    const HELP: &str = "use a length of time such as 90s, 15m, 1h or 2d";
    let text = text.trim().to_ascii_lowercase();
    let (mut rest, mut total) = (text.as_str(), 0.0);
    loop {
        let (number, tail) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(char::is_numeric).unwrap_or(tail.len()));
        let unit = match unit.trim() {
            "" if rest == text => 1,
            "s" | "sec" | "secs" | "second" | "seconds" => 1,
            "m" | "min" | "mins" | "minute" | "minutes" => MINUTE,
            "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
            "d" | "day" | "days" => DAY,
            _ => return Err(HELP),
        };
        total += number.trim().parse::<f64>().map_err(|_| HELP)? * unit as f64;
        if tail.is_empty() {
            return (0.0..=(366 * DAY) as f64)
                .contains(&total)
                .then_some(total as i64)
                .ok_or(HELP);
        }
        rest = tail;
    }
}

/// A positive amount, from `20`, `$20.50` or `1,000 USD`. `20,50` is ambiguous and refused.
pub fn dollars(text: &str) -> ParseResult<Usd> {
    const HELP: &str = "use an amount of dollars above zero, such as 20 or 12.50";
    let text = text.trim().to_ascii_lowercase();
    let number = text
        .trim_start_matches("usd")
        .trim_end_matches("usd")
        .trim()
        .trim_matches('$');
    let whole = number.split('.').next().unwrap_or(number);
    if whole.split(',').skip(1).any(|group| group.len() != 3) || number[whole.len()..].contains(',')
    {
        return Err(HELP);
    }
    let amount: f64 = number.replace(',', "").trim().parse().map_err(|_| HELP)?;
    (1e-6..=1e9)
        .contains(&amount)
        .then(|| Usd::from_dollars(amount))
        .ok_or(HELP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_of_time() {
        let understood = ["90", " 2M ", "1.5h", "1h 30m", "2 days"].map(seconds);
        assert_eq!(understood, [90, 120, 5400, 5400, 172_800].map(Ok));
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
