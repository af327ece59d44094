//! Cursor's calls in the ledger.

mod events;
mod query;
mod workspaces;

pub use self::events::Account;
pub use self::query::{CursorChat, CursorSpend};

use anyhow::Result;
use rusqlite::Connection;

pub(super) fn create(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(include_str!("schema.sql"))?)
}

pub(super) fn upgrade_from_1(_db: &Connection) -> Result<()> {
    Ok(())
}

pub(super) fn merge(_db: &Connection, _other: &Connection) -> Result<()> {
    Ok(())
}
