//! Random damage to a valid input.

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Where, how many bytes to take out, and what to put there.
pub type Mutation = (Index, usize, &'static [u8]);

pub fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let pieces: Vec<&[u8]> = vec![
        b"", b"\"", b"\\", b"{", b"}", b"[", b"]", b",", b":", b"/", b"\n", b"\0", b"\xFF",
        b"null", b"-1e999", b"\\u001b",
    ];
    prop::collection::vec((any::<Index>(), 0..4usize, select(pieces)), 1..4)
}

pub fn mutated(input: &[u8], mutations: &[Mutation]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for (index, length, piece) in mutations {
        let start = index.index(bytes.len() + 1);
        bytes.splice(
            start..(start + length).min(bytes.len()),
            piece.iter().copied(),
        );
    }
    bytes
}
