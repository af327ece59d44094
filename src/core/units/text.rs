//! Numbers and other people's text, made fit to show.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// Replaces whatever could steer a terminal or reorder a line, line breaks included.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.contains(steers) {
        text.replace(steers, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// A count with its noun, as in `1 call` and `1,200 calls`.
pub fn counted(count: u64, thing: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {thing}{plural}", grouped(count))
}

/// A count to three figures, such as `950`, `214k` or `12.3M`.
pub fn abbreviated(count: u64) -> String {
    let mut value = count as f64;
    let mut unit = "";
    for larger in ["k", "M", "B", "T"] {
        if value >= 999.5 {
            value /= 1000.0;
            unit = larger;
        }
    }
    let decimals = match value {
        _ if unit.is_empty() => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}{unit}")
}

/// A number that prints whole when it is whole, in JSON too.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
pub struct Figure(pub f64);

impl Figure {
    pub fn rounded(value: f64, decimals: i32) -> Self {
        let scale = 10f64.powi(decimals);
        Self((value * scale).round() / scale)
    }

    /// A rounded percent that reads 100 only when the limit really is reached.
    pub fn percent(value: f64, decimals: i32) -> Self {
        match Self::rounded(value, decimals) {
            Self(100.0) if value < 100.0 => Self::rounded(100.0 - 0.1f64.powi(decimals), decimals),
            rounded => rounded,
        }
    }

    fn whole(self) -> Option<i64> {
        let whole = self.0 as i64;
        (whole as f64 == self.0).then_some(whole)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.whole() {
            Some(whole) => whole.fmt(f),
            None => self.0.fmt(f),
        }
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.whole() {
            Some(whole) => serializer.serialize_i64(whole),
            None => serializer.serialize_f64(self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_keep_three_figures() {
        let shown = [0, 999, 1000, 9_996, 999_499, 999_500, 12_345_678_901].map(abbreviated);
        assert_eq!(
            shown,
            ["0", "999", "1.00k", "10.0k", "999k", "1.00M", "12.3B"]
        );
    }

    #[test]
    fn a_percent_never_rounds_up_to_the_limit() {
        let shown = [(99.96, 1), (99.6, 0), (100.0, 1), (62.44, 1)]
            .map(|(value, decimals)| Figure::percent(value, decimals).to_string());
        assert_eq!(shown, ["99.9", "99", "100", "62.4"]);
    }

    #[test]
    fn control_codes_are_replaced() {
        assert_eq!(
            printable("a\x1b[2J\u{9b}\u{202e}项\n"),
            "a\u{fffd}[2J\u{fffd}\u{fffd}项\u{fffd}"
        );
    }
}
