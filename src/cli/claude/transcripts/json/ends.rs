//! Finds where a string, an object or an array ends, 64 bytes at a step.
//!
//! Each block of bytes becomes masks, in which bit 0 stands for the first byte. So the time goes by
//! the length of a value, and not by how many strings and escapes it holds.

use wide::u8x16;

const BLOCK: usize = 64;
type Block = [u8; BLOCK];

/// The number of bytes before the quote that closes a string, given all after the opening one.
#[inline(always)]
pub fn length_of_text(bytes: &[u8]) -> Option<usize> {
    // Keys and ids are short and have no escapes.
    for start in [0, 16, 32] {
        let Some(lane) = bytes.get(start..).and_then(<[u8]>::first_chunk) else {
            break;
        };
        let lane = u8x16::from_array(*lane);
        let found = (equal(lane, b'"') | equal(lane, b'\\')).to_bitmask();
        if found != 0 {
            let first = start + found.trailing_zeros() as usize;
            if bytes[first] == b'"' {
                return Some(first);
            }
            break;
        }
    }
    length_of_long_text(bytes)
}

#[inline(never)]
fn length_of_long_text(bytes: &[u8]) -> Option<usize> {
    let mut quotes = Quotes::default();
    find_in_blocks(bytes, |block| match quotes.in_next(block) {
        0 => None,
        found => Some(found.trailing_zeros() as usize),
    })
}

/// The length of the object or array that the bytes start with. Its brackets must balance.
#[inline(never)]
pub fn length_of_nested(bytes: &[u8]) -> Option<usize> {
    let mut quotes = Quotes::default();
    let mut in_string = false;
    let mut depth = 0usize;
    let last = find_in_blocks(bytes, |block| {
        let found = quotes.in_next(block);
        if in_string && found == 0 {
            return None;
        }
        let mut strings = between_pairs(found);
        if in_string {
            strings = !strings;
        }
        in_string = strings >> (BLOCK - 1) == 1;
        let mut brackets = mask(block, is_bracket) & !strings;
        while brackets != 0 {
            let place = brackets.trailing_zeros() as usize;
            let opens = matches!(block[place], b'{' | b'[');
            depth = if opens { depth + 1 } else { depth - 1 };
            if depth == 0 {
                return Some(place);
            }
            brackets &= brackets - 1;
        }
        None
    })?;
    let is_pair = matches!((bytes[0], bytes[last]), (b'{', b'}') | (b'[', b']'));
    is_pair.then_some(last + 1)
}

/// Gives each block to `find` until it names a place in one. The last is filled up with zeros.
#[inline(always)]
fn find_in_blocks(bytes: &[u8], mut find: impl FnMut(&Block) -> Option<usize>) -> Option<usize> {
    let mut padded = [0; BLOCK];
    let mut start = 0;
    while start < bytes.len() {
        let rest = &bytes[start..];
        let block = match rest.first_chunk() {
            Some(whole) => whole,
            None => {
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        if let Some(place) = find(block) {
            return Some(start + place);
        }
        start += BLOCK;
    }
    None
}

/// Finds the quotes that no backslash escapes, in one block after another.
#[derive(Default)]
struct Quotes {
    /// 1 if the last block ended with a backslash that escapes this block's first byte.
    carried: u64,
}

impl Quotes {
    #[inline(always)]
    fn in_next(&mut self, block: &Block) -> u64 {
        const ODD_PLACES: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        let backslashes = mask(block, |lane| equal(lane, b'\\')) & !self.carried;
        // In a run of backslashes, every second one escapes the byte after it. The subtraction
        // borrows through each run, which tells those that start at an odd place from the others.
        let runs = ((backslashes << 1) | ODD_PLACES).wrapping_sub(backslashes) ^ ODD_PLACES;
        let escaping = runs & backslashes;
        let escaped = escaping << 1 | self.carried;
        self.carried = escaping >> (BLOCK - 1);
        mask(block, |lane| equal(lane, b'"')) & !escaped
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

#[inline(always)]
fn mask(block: &Block, test: impl Fn(u8x16) -> u8x16) -> u64 {
    let mut mask = 0;
    for (number, lane) in block.as_chunks().0.iter().enumerate() {
        let found = test(u8x16::from_array(*lane)).to_bitmask();
        mask |= u64::from(found) << (16 * number);
    }
    mask
}

#[inline(always)]
fn equal(lane: u8x16, byte: u8) -> u8x16 {
    lane.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
fn is_bracket(lane: u8x16) -> u8x16 {
    // Setting this bit turns square brackets into curly ones.
    let curly = lane | u8x16::splat(b'{' - b'[');
    equal(curly, b'{') | equal(curly, b'}')
}
