//! Numbers that stand for texts in the ledger.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Stands for a text. It is stored in the ledger, so the hash must never change.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Id(pub i64);

impl Id {
    pub fn of(text: &[u8]) -> Self {
        Self(0).and(text)
    }

    pub fn and(self, text: &[u8]) -> Self {
        Self(xxh3_64_with_seed(text, self.0 as u64) as i64)
    }
}
