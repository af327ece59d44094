//! Reads the time of a line. Nearly every line has one, so Claude Code's own form gets a short cut.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Claude Code's form, where `0` stands for any digit.
const USUAL: &[u8; 24] = b"0000-00-00T00:00:00.000Z";

/// Unix milliseconds.
pub fn parse(text: &[u8]) -> Option<i64> {
    let time = usual(text).or_else(|| str::from_utf8(text).ok()?.parse().ok())?;
    Some(time.as_millisecond())
}

fn usual(text: &[u8]) -> Option<Timestamp> {
    let text: &[u8; 24] = text.try_into().ok()?;
    let mut fits = true;
    for (&byte, &wanted) in text.iter().zip(USUAL) {
        fits &= byte == wanted || (wanted == b'0' && byte.is_ascii_digit());
    }
    if !fits {
        return None;
    }
    let number = |start: usize, length: usize| {
        let digits = text[start..start + length].iter();
        digits.fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'))
    };
    let year = number(0, 4) as i16;
    let [month, day, hour, minute, second] = [5, 8, 11, 14, 17].map(|start| number(start, 2) as i8);
    let nanoseconds = number(20, 3) * 1_000_000;
    let time = DateTime::new(year, month, day, hour, minute, second, nanoseconds).ok()?;
    Offset::UTC.to_timestamp(time).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_agrees_with_the_full_parser() {
        for text in [
            "2026-12-07T09:08:07.654Z",
            "2028-02-29T23:59:60.999Z",
            "2026-02-29T00:00:00.000Z",
            "2026-12-07T09:08:07.65xZ",
            "2026-12-07T11:08:07+02:00",
            "9999-99-99T99:99:99.999Z",
        ] {
            let full = text.parse().ok().map(Timestamp::as_millisecond);
            assert_eq!(parse(text.as_bytes()), full, "{text}");
        }
    }
}
