//! A cursor over one line of JSON that picks out a few members and skips the rest.
//!
//! Nine tenths of a transcript is text inside strings, full of escapes, which is where a general
//! parser spends its time. This one checks the structure of a line but only looks for the end of
//! each string, 32 bytes at a step. Every method gives `None` when the structure is broken.

use std::borrow::Cow;

use wide::u8x32;

const DEPTH_LIMIT: u32 = 512;
/// No id or path is longer, and a longer one must not fill the ledger.
const TEXT_LIMIT: usize = 4096;

pub struct Json<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: u32,
}

/// A value as it was written. An absent one is empty.
#[derive(Clone, Copy, Default)]
pub struct Raw<'a>(&'a [u8]);

impl<'a> Json<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            at: 0,
            depth: 0,
        }
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.bytes.get(self.at)? {
                b' ' | b'\t' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Hands each key of an object to `member`, which must consume its value. Skips other values.
    #[inline]
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &'a [u8]) -> Option<()>,
    ) -> Option<()> {
        self.sequence(b'{', b'}', |json| {
            (json.peek()? == b'"').then_some(())?;
            let key = json.string()?;
            (json.peek()? == b':').then(|| json.at += 1)?;
            member(json, key)
        })
    }

    /// Calls `element`, which must consume one value, for each in an array. Skips other values.
    pub fn array(&mut self, element: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.sequence(b'[', b']', element)
    }

    #[inline]
    pub fn keep(&mut self, slot: &mut Raw<'a>) -> Option<()> {
        self.peek()?;
        let start = self.at;
        self.skip()?;
        *slot = Raw(&self.bytes[start..self.at]);
        Some(())
    }

    #[inline]
    pub fn skip(&mut self) -> Option<()> {
        match self.peek()? {
            b'"' => self.string().map(drop),
            b'{' | b'[' => self.skip_nested(),
            _ => self.scalar(),
        }
    }

    #[inline(never)]
    fn skip_nested(&mut self) -> Option<()> {
        match self.peek()? {
            b'{' => self.object(|json, _| json.skip()),
            _ => self.array(Self::skip),
        }
    }

    #[inline]
    fn sequence(
        &mut self,
        open: u8,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.peek()? != open {
            return self.skip();
        }
        (self.depth < DEPTH_LIMIT).then(|| self.depth += 1)?;
        self.at += 1;
        if self.peek()? != close {
            loop {
                item(self)?;
                match self.peek()? {
                    b',' => self.at += 1,
                    byte if byte == close => break,
                    _ => return None,
                }
            }
        }
        self.depth -= 1;
        self.at += 1;
        Some(())
    }

    fn scalar(&mut self) -> Option<()> {
        let rest = &self.bytes[self.at..];
        let numeric = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        self.at += match rest {
            [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            [b'0'..=b'9' | b'-', ..] => rest.iter().position(|byte| !numeric(byte))?,
            _ => return None,
        };
        Some(())
    }

    /// What stands between the quote at the cursor and the one that closes it.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a [u8]> {
        let start = self.at + 1;
        let mut from = start;
        loop {
            let quote = likely_end(self.bytes, from)?;
            let text = &self.bytes[start..quote];
            from = quote + 1;
            if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                self.at = from;
                return Some(text);
            }
        }
    }
}

/// The next quote, passing over most of those that follow a lone backslash.
#[inline(always)]
fn likely_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    while let Some(window) = bytes
        .get(at.wrapping_sub(2)..)
        .and_then(<[u8]>::first_chunk::<34>)
    {
        let (two_back, here) = (window.first_chunk()?, window.last_chunk()?);
        let escaped = is(window[1..].first_chunk()?, b'\\') & !is(two_back, b'\\');
        let ends = (is(here, b'"') & !escaped).to_bitmask();
        if ends != 0 {
            return Some(at + ends.trailing_zeros() as usize);
        }
        at += 32;
    }
    Some(at + bytes.get(at..)?.iter().position(|&byte| byte == b'"')?)
}

#[inline(always)]
fn is(bytes: &[u8; 32], byte: u8) -> u8x32 {
    u8x32::from_array(*bytes).simd_eq(u8x32::splat(byte))
}

impl<'a> Raw<'a> {
    pub fn is_null(self) -> bool {
        matches!(self.0, b"" | b"null")
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    /// The content of a string, unless it is empty.
    pub fn text(self) -> Option<Cow<'a, [u8]>> {
        let [b'"', inner @ .., b'"'] = self.0 else {
            return None;
        };
        let unescape = || serde_json::from_slice::<String>(self.0).ok();
        match (
            inner.len(),
            memchr::memchr(b'\\', inner).and_then(|_| unescape()),
        ) {
            (0, _) => None,
            (..=TEXT_LIMIT, Some(text)) => Some(text.into_bytes().into()),
            (length, _) => Some(inner[..length.min(TEXT_LIMIT)].into()),
        }
    }

    pub fn is(self, word: &str) -> bool {
        matches!(self.0, [b'"', inner @ .., b'"'] if inner == word.as_bytes())
    }

    pub fn number(self) -> Option<f64> {
        str::from_utf8(self.0).ok()?.parse().ok()
    }

    /// A number of tokens: 0 if absent or null, and `None` if it cannot be one.
    pub fn count(self) -> Option<u32> {
        let digits = self.0.iter().try_fold(0u32, |sum, &byte| {
            sum.checked_mul(10)?
                .checked_add(char::from(byte).to_digit(10)?)
        });
        digits.or_else(|| {
            let number = if self.is_null() { 0.0 } else { self.number()? };
            (f64::from(number as u32) == number).then_some(number as u32)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let letters = prop::sample::select(Vec::from_iter("aaaa\"\\\\\n{}:,é".chars()));
        let awkward = prop::collection::vec(letters, 0..90).prop_map(String::from_iter);
        let leaves = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<f64>().prop_map(Value::from),
            awkward.clone().prop_map(Value::from),
        ];
        leaves.prop_recursive(4, 30, 5, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::vec((awkward.clone(), inner), 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(2027),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn values_end_where_serde_ends_them(value in values(), cut: prop::sample::Index) {
            let line = json!({"value": value, "after": 1}).to_string();
            let mut members = Vec::new();
            Json::new(line.as_bytes()).object(|json, _| {
                members.push(Raw::default());
                json.keep(members.last_mut()?)
            }).unwrap();
            let members: Vec<_> = members.iter().map(|raw| str::from_utf8(raw.0).unwrap()).collect();
            prop_assert_eq!(members, [&value.to_string(), "1"]);
            prop_assert!(Json::new(&line.as_bytes()[..cut.index(line.len())]).skip().is_none());
        }
    }
}
