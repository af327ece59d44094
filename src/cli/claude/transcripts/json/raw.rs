//! A JSON value as it was written, which is decoded only if it is needed.

use std::borrow::Cow;

use super::Json;

/// No id or path is longer, and a longer one must not fill the ledger.
const TEXT_LIMIT: usize = 4096;

/// An absent value is empty.
#[derive(Clone, Copy, Default)]
pub struct Raw<'a>(pub(super) &'a [u8]);

impl<'a> Raw<'a> {
    pub fn is_null(self) -> bool {
        matches!(self.0, b"" | b"null")
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    /// Whether it is a string that is not empty.
    pub fn is_text(self) -> bool {
        self.as_written().is_some_and(|text| !text.is_empty())
    }

    /// Whether it is this string.
    pub fn is(self, word: &str) -> bool {
        self.as_written() == Some(word.as_bytes())
    }

    /// This value if it is a text, or else the other.
    pub fn or(self, other: Self) -> Self {
        if self.is_text() { self } else { other }
    }

    pub fn json(self) -> Json<'a> {
        Json::new(self.0)
    }

    /// What stands between the quotes of a string.
    pub fn as_written(self) -> Option<&'a [u8]> {
        match self.0 {
            [b'"', inner @ .., b'"'] => Some(inner),
            _ => None,
        }
    }

    /// A string of any length, with its escapes decoded.
    pub fn string(self) -> Option<String> {
        serde_json::from_slice(self.0).ok()
    }

    /// The content of an id or a path, unless it is empty.
    pub fn text(self) -> Option<Cow<'a, [u8]>> {
        let written = self.as_written().filter(|text| !text.is_empty())?;
        if written.len() > TEXT_LIMIT {
            return Some(written[..TEXT_LIMIT].into());
        }
        if memchr::memchr(b'\\', written).is_some()
            && let Some(decoded) = self.string()
        {
            return Some(decoded.into_bytes().into());
        }
        Some(written.into())
    }

    pub fn number(self) -> Option<f64> {
        str::from_utf8(self.0).ok()?.parse().ok()
    }

    /// A number of tokens: 0 if absent or null, and `None` unless it is a whole number in 32 bits.
    pub fn count(self) -> Option<u64> {
        let from_digits = self.0.iter().try_fold(0u32, |sum, &byte| {
            let digit = char::from(byte).to_digit(10)?;
            sum.checked_mul(10)?.checked_add(digit)
        });
        if let Some(count) = from_digits {
            return Some(count.into());
        }
        let number = if self.is_null() { 0.0 } else { self.number()? };
        let count = number as u32;
        (f64::from(count) == number).then_some(count.into())
    }
}
