//! Finds where a string, an object or an array ends, 64 bytes at a step.
//!
//! Each block of bytes becomes masks, in which bit 0 stands for the first byte. So the time goes by
//! the length of a value, and not by how many strings and escapes it holds.
//!
//! `dispatch!` picks the widest instructions that the processor has. They reach only the code that is
//! inlined into it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

const BLOCK: usize = 64;

/// The number of bytes before the quote that closes a string, given all after the opening one.
#[inline(always)]
pub fn length_of_text(bytes: &[u8]) -> Option<usize> {
    // Keys and ids are too short to be worth choosing the processor's best instructions.
    dispatch!(Level::baseline(), simd => length_of_plain_text(simd, bytes))
        .or_else(|| length_of_any_text(bytes))
}

/// `None` unless the text is short and has no escapes.
#[inline(always)]
fn length_of_plain_text<S: Simd>(simd: S, bytes: &[u8]) -> Option<usize> {
    for start in [0, 16, 32] {
        let some = u8x16::from_slice(simd, bytes.get(start..start + 16)?);
        let found = (some.simd_eq(b'"') | some.simd_eq(b'\\')).to_bitmask();
        if found != 0 {
            let first = start + found.trailing_zeros() as usize;
            return (bytes[first] == b'"').then_some(first);
        }
    }
    None
}

#[inline(never)]
fn length_of_any_text(bytes: &[u8]) -> Option<usize> {
    dispatch!(Level::new(), simd => find_closing_quote(simd, bytes))
}

/// The length of the object or array that the bytes start with. Its brackets must balance.
#[inline(never)]
pub fn length_of_nested(bytes: &[u8]) -> Option<usize> {
    let last = dispatch!(Level::new(), simd => find_closing_bracket(simd, bytes))?;
    let is_pair = matches!((bytes[0], bytes[last]), (b'{', b'}') | (b'[', b']'));
    is_pair.then_some(last + 1)
}

#[inline(always)]
fn find_closing_quote<S: Simd>(simd: S, bytes: &[u8]) -> Option<usize> {
    let mut quotes = Quotes::default();
    for start in (0..bytes.len()).step_by(BLOCK) {
        let found = quotes.in_next(block(simd, &bytes[start..]));
        if found != 0 {
            return Some(start + found.trailing_zeros() as usize);
        }
    }
    None
}

#[inline(always)]
fn find_closing_bracket<S: Simd>(simd: S, bytes: &[u8]) -> Option<usize> {
    let mut quotes = Quotes::default();
    let mut in_string = false;
    let mut depth = 0usize;
    for start in (0..bytes.len()).step_by(BLOCK) {
        let block = block(simd, &bytes[start..]);
        let found = quotes.in_next(block);
        if in_string && found == 0 {
            continue;
        }
        let mut strings = between_pairs(found);
        if in_string {
            strings = !strings;
        }
        in_string = strings >> (BLOCK - 1) == 1;
        // Setting this bit turns square brackets into curly ones.
        let curly = block | (b'{' - b'[');
        let mut brackets = (curly.simd_eq(b'{') | curly.simd_eq(b'}')).to_bitmask() & !strings;
        while brackets != 0 {
            let place = start + brackets.trailing_zeros() as usize;
            let opens = matches!(bytes[place], b'{' | b'[');
            depth = if opens { depth + 1 } else { depth - 1 };
            if depth == 0 {
                return Some(place);
            }
            brackets &= brackets - 1;
        }
    }
    None
}

/// The first block of the bytes, filled up with zeros if they are too few.
#[inline(always)]
fn block<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    if let Some(whole) = bytes.get(..BLOCK) {
        return u8x64::from_slice(simd, whole);
    }
    let mut padded = [0; BLOCK];
    padded[..bytes.len()].copy_from_slice(bytes);
    u8x64::from_slice(simd, &padded)
}

/// Finds the quotes that no backslash escapes, in one block after another.
#[derive(Default)]
struct Quotes {
    /// 1 if the last block ended with a backslash that escapes this block's first byte.
    carried: u64,
}

impl Quotes {
    #[inline(always)]
    fn in_next<S: Simd>(&mut self, block: u8x64<S>) -> u64 {
        const ODD_PLACES: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        let backslashes = block.simd_eq(b'\\').to_bitmask() & !self.carried;
        // In a run of backslashes, every second one escapes the byte after it. The subtraction
        // borrows through each run, which tells those that start at an odd place from the others.
        let runs = ((backslashes << 1) | ODD_PLACES).wrapping_sub(backslashes) ^ ODD_PLACES;
        let escaping = runs & backslashes;
        let escaped = escaping << 1 | self.carried;
        self.carried = escaping >> (BLOCK - 1);
        block.simd_eq(b'"').to_bitmask() & !escaped
    }
}

/// Sets the bits from the first quote up to the second, from the third up to the fourth, and so on.
#[inline(always)]
fn between_pairs(mut quotes: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        quotes ^= quotes << shift;
    }
    quotes
}
