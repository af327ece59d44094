//! Cursor's calls in the ledger, by account, and the chats that they belong to.

mod accounts;
mod chats;
mod merge;
mod origins;
mod query;
mod reconcile;
mod rows;
mod store;

use anyhow::Result;
use rusqlite::Connection;

pub use self::accounts::{Coverage, CursorAccount};
pub(super) use self::merge::merge;

pub(super) fn create(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(include_str!("schema.sql"))?)
}

pub(super) fn upgrade_from_1(db: &Connection) -> Result<()> {
    create(db)?;
    db.execute_batch(include_str!("from_format_1.sql"))?;
    let mut select = db.prepare("SELECT chat, path FROM workspaces")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let chat: String = row.get("chat")?;
        let folder: String = row.get("path")?;
        chats::store_folder(db, &chat, &folder)?;
    }
    Ok(db.execute_batch("DROP TABLE workspaces")?)
}
