//! A cursor over one line of JSON that picks out a few members and skips the rest.
//!
//! Nine tenths of a transcript is text and tool results that we never look at, which is where a
//! general parser spends its time. This one checks the structure of the objects that it is asked to
//! read, and only looks for the end of all else. A method gives `None` when the line is broken.

mod ends;
mod raw;

pub use self::raw::Raw;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Json<'a> {
    /// What has not been consumed yet.
    rest: &'a [u8],
}

impl<'a> Json<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let rest = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        Self { rest }
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let (&byte, after) = self.rest.split_first()?;
            if byte > b' ' || !byte.is_ascii_whitespace() {
                return Some(byte);
            }
            self.rest = after;
        }
    }

    /// Hands each key of an object to `member`, which must consume its value. Skips other values.
    #[inline(always)]
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &'a [u8]) -> Option<()>,
    ) -> Option<()> {
        self.sequence(b'{', b'}', |json| {
            json.take(b'"')?;
            let key = json.consume(ends::length_of_text(json.rest)?)?;
            let _closing_quote = json.consume(1)?;
            json.take(b':')?;
            member(json, key)
        })
    }

    /// Calls `element`, which must consume one value, for each in an array. Skips other values.
    pub fn array(&mut self, element: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.sequence(b'[', b']', element)
    }

    /// Consumes a value, and puts it in the slot.
    #[inline(always)]
    pub fn keep(&mut self, slot: &mut Raw<'a>) -> Option<()> {
        *slot = self.value()?;
        Some(())
    }

    /// Consumes an object, and puts one of its members in the slot.
    pub fn keep_member(&mut self, name: &[u8], slot: &mut Raw<'a>) -> Option<()> {
        self.object(|json, key| {
            if key == name {
                json.keep(slot)
            } else {
                json.skip()
            }
        })
    }

    /// Consumes a value.
    #[inline(always)]
    pub fn skip(&mut self) -> Option<()> {
        self.value().map(drop)
    }

    #[inline(always)]
    fn value(&mut self) -> Option<Raw<'a>> {
        let length = match self.peek()? {
            b'"' => ends::length_of_text(&self.rest[1..])? + 2,
            b'{' | b'[' => ends::length_of_nested(self.rest)?,
            _ => length_of_scalar(self.rest)?,
        };
        self.consume(length).map(Raw)
    }

    #[inline(always)]
    fn sequence(
        &mut self,
        open: u8,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.take(open).is_none() {
            return self.skip();
        }
        if self.take(close).is_some() {
            return Some(());
        }
        loop {
            item(self)?;
            if self.take(b',').is_none() {
                return self.take(close);
            }
        }
    }

    /// Consumes this byte, if it comes next.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        if self.rest.first() != Some(&byte) && self.peek()? != byte {
            return None;
        }
        self.consume(1).map(drop)
    }

    #[inline(always)]
    fn consume(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }
}

#[inline]
fn length_of_scalar(bytes: &[u8]) -> Option<usize> {
    let is_numeric = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
    match bytes {
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(5),
        [b'0'..=b'9' | b'-', ..] => bytes.iter().position(|byte| !is_numeric(byte)),
        _ => None,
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
