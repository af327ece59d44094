//! What every read of Claude Code's calls starts from.

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;

use super::accounts::Covered;
use super::labels::{Models, Origins};
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Scope};

/// One read, which sees the ledger at a single moment.
pub struct Snapshot<'a> {
    pub db: &'a Connection,
    pub origins: Origins<'a>,
    pub models: Models<'a>,
}

impl Ledger {
    pub(super) fn read<T>(
        &mut self,
        scope: &Scope,
        prices: &Prices,
        work: impl FnOnce(&mut Snapshot) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let covered = match scope {
            Scope::All | Scope::Between(_) => self.covered.clone(),
            // A chat that is asked for by its id is given whole, whoever's it is.
            Scope::Session(_) => Covered::Everyone,
        };
        self.attempt(|db| {
            let _one_lock_for_all = db.unchecked_transaction()?;
            Ok(work(&mut Snapshot {
                db,
                origins: Origins::new(db, covered),
                models: Models::new(db, prices),
            })?)
        })
    }
}

/// The whole Unix milliseconds in a period.
pub fn milliseconds(period: &Range<Timestamp>) -> Range<i64> {
    let rounded_up = |time: Timestamp| {
        time.as_millisecond() + i64::from(time.subsec_nanosecond() % 1_000_000 > 0)
    };
    rounded_up(period.start)..rounded_up(period.end)
}
