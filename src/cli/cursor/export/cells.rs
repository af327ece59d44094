//! The values in an export's cells. A spelling that could mean two things is refused.
//!
//! An error is the end of a sentence, as in: Cost is "abc", `which is no number`.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

type Cell<T> = Result<T, &'static str>;

/// What stands in a cell that has no figure.
const NO_FIGURE: [&str; 5] = ["", "included", "free", "na", "null"];

/// The letters of a text in lower case, so that `On-Demand` and `on demand` are the same.
pub fn letters(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// Cursor writes times in UTC, and a spreadsheet that drops the `Z` does not change that.
pub fn time(text: &str) -> Cell<Timestamp> {
    let without_zone = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?);
    text.parse()
        .or_else(|_| without_zone())
        .or(Err("but a date must look like 2026-12-31T09:30:00Z"))
}

pub fn switch(text: &str) -> Cell<bool> {
    match letters(text).as_str() {
        "yes" | "y" | "true" | "1" => Ok(true),
        "no" | "n" | "false" | "0" | "" => Ok(false),
        _ => Err("which is neither Yes nor No"),
    }
}

/// A number of tokens. It is whole, so a mark before each three digits can only group them.
pub fn count(text: &str) -> Cell<u64> {
    if is_blank(text) {
        return Ok(0);
    }
    let whole = ungrouped(text).or_else(|| {
        let (whole, decimals) = text.rsplit_once(['.', ','])?;
        ungrouped(whole).filter(|_| matches!(decimals, "0" | "00"))
    });
    whole.ok_or("which is no exact whole number")
}

/// Dollars or requests. Gives `None` where the cell has no figure, which is not the same as 0.
pub fn amount(text: &str) -> Cell<Option<f64>> {
    if is_blank(text) {
        return Ok(None);
    }
    let number = text.trim_matches('$').trim();
    let (whole, decimals) = number.rsplit_once(['.', ',']).unwrap_or((number, "0"));
    let has_decimal_comma = number.ends_with(&format!(",{decimals}"));
    if has_decimal_comma && decimals.len() == 3 && whole != "0" {
        return Err("where the comma could mark thousands or decimals");
    }
    let whole = if whole.is_empty() { "0" } else { whole };
    let plain = ungrouped(whole)
        .filter(|_| is_digits(decimals))
        .and_then(|whole| format!("{whole}.{decimals}").parse().ok());
    match plain {
        Some(amount) => Ok(Some(amount)),
        None => Err("which is no amount"),
    }
}

fn is_blank(text: &str) -> bool {
    // `#N/A` and its like are a spreadsheet's errors.
    !text.starts_with('#') && NO_FIGURE.contains(&letters(text).as_str())
}

/// Reads `1234567`, `1,234,567`, `1.234.567` or `1 234 567`.
fn ungrouped(text: &str) -> Option<u64> {
    let marks = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}'];
    let groups = Vec::from_iter(text.split(marks));
    let (first, others) = groups.split_first()?;
    let starts_well = others.is_empty() || (first.len() <= 3 && !first.starts_with('0'));
    let is_grouped_by_three = others.iter().all(|group| group.len() == 3);
    if starts_well && is_grouped_by_three && groups.iter().all(|group| is_digits(group)) {
        groups.concat().parse().ok()
    } else {
        None
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_may_be_grouped_but_not_rounded() {
        for text in [
            "1234567",
            "1,234,567",
            "1.234.567",
            "1 234 567",
            "1234567.0",
        ] {
            assert_eq!(count(text), Ok(1_234_567), "{text}");
        }
        for text in [
            "1.23E+06", "12.5", "-3", "1,23,4", "0.500", "#VALUE!", "#N/A",
        ] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_amount_is_known_unknown_or_refused() {
        for text in ["1234.5", "$1,234.50", "1.234,50", "1234,5 $"] {
            assert_eq!(amount(text), Ok(Some(1234.5)), "{text}");
        }
        assert_eq!(amount("0,125"), Ok(Some(0.125)));
        assert_eq!(amount("1.125"), Ok(Some(1.125)));
        for text in ["", "-", "Included", "Free"] {
            assert_eq!(amount(text), Ok(None), "{text}");
        }
        for text in ["1,125", "€3", "-1", "1e3", "NaN", "soon"] {
            assert!(amount(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_day_and_a_month_are_never_guessed() {
        let moment = "2026-02-01T09:30:00Z".parse::<Timestamp>().unwrap();
        assert_eq!(time("2026-02-01 09:30"), Ok(moment));
        assert_eq!(time("2026-02-01T10:30:00+01:00"), Ok(moment));
        assert!(time("01/02/2026 09:30").is_err());
    }
}
