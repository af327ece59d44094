//! Claude Code's calls in the ledger.
//!
//! `sync` writes: it has `scan` read what is new since each `bookmark`, and gives the calls to
//! `calls`, which keeps `totals` in step. `entries` reads the totals, and `chats` the single calls.

mod accounts;
mod batch;
mod bookmark;
mod call_row;
mod calls;
mod chats;
mod entries;
mod labels;
mod marks;
mod origins;
mod scan;
mod sessions;
mod snapshot;
mod sync;
#[cfg(test)]
mod tests;
mod thresholds;
mod totals;
mod upgrade;

use anyhow::Result;
use rusqlite::Connection;

pub(super) use self::accounts::Covered;
pub use self::sessions::Session;
pub use self::sync::{Progress, Skipped};
pub(super) use self::upgrade::upgrade_from_1;

pub(super) fn create(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(include_str!("schema.sql"))?)
}

/// Takes in all that another ledger holds, but not how far it has read its files.
pub(super) fn merge(db: &Connection, other: &Connection) -> Result<()> {
    sessions::merge(db, other)?;
    marks::merge(db, other)?;
    calls::merge(db, other)
}
