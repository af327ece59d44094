//! Taking in another machine's ledger. Two machines of one user have fetched the same calls.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, named_params};

use super::CursorAccount;
use super::rows::{self, Facts};
use super::store::{Keep, add_calls, take_from_old_history};
use crate::cost::Id;

pub fn merge(db: &Connection, other: &Connection) -> Result<()> {
    for account in accounts(other)? {
        // A call may have been revised in between, so the later fetch knows it best.
        let their_fetch = fetched(other, account)?;
        let keep = if their_fetch > fetched(db, account)? {
            Keep::Listed
        } else {
            Keep::Stored
        };
        add_calls(db, account, &calls(other, account)?, keep)?;
        db.execute(
            "INSERT INTO cursor_accounts (id, user, fetch_order, fetched) VALUES (?, ?, 0, ?) \
             ON CONFLICT DO UPDATE SET fetched = max(fetched, excluded.fetched)",
            (account.id, account.user, their_fetch),
        )?;
    }
    // One machine may still have in its format 1 history what the other has under a team.
    for account in accounts(db)? {
        if account != account.without_team() {
            take_from_old_history(db, account, &calls(db, account)?)?;
        }
    }
    merge_chats(db, other)
}

fn accounts(db: &Connection) -> Result<Vec<CursorAccount>> {
    let mut select = db.prepare("SELECT id, user FROM cursor_accounts")?;
    let accounts = select.query_map([], CursorAccount::from_row)?;
    Ok(accounts.collect::<Result<_, _>>()?)
}

/// When the account was last fetched, or 0.
fn fetched(db: &Connection, account: CursorAccount) -> Result<i64> {
    let query = "SELECT coalesce(fetched, 0) FROM cursor_accounts WHERE id = ?";
    let time = db.query_row(query, [account.id], |row| row.get(0));
    Ok(time.optional()?.unwrap_or(0))
}

fn calls(db: &Connection, account: CursorAccount) -> Result<Vec<Facts>> {
    let stored = rows::load(db, account.id, i64::MIN..=i64::MAX)?;
    Ok(stored.into_iter().map(|call| call.facts).collect())
}

/// Only the machine that a chat ran on knows its folder and its parent.
fn merge_chats(db: &Connection, other: &Connection) -> Result<()> {
    let mut add = db.prepare(
        "INSERT INTO cursor_chats (id, parent, folder, project) \
         VALUES (:id, :parent, :folder, :project) \
         ON CONFLICT DO UPDATE SET parent = coalesce(parent, :parent), \
           folder = coalesce(folder, :folder), project = coalesce(project, :project)",
    )?;
    let mut select = other.prepare("SELECT id, parent, folder, project FROM cursor_chats")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        add.execute(named_params! {
            ":id": row.get::<_, Id>("id")?,
            ":parent": row.get::<_, Option<Id>>("parent")?,
            ":folder": row.get::<_, Option<String>>("folder")?,
            ":project": row.get::<_, Option<String>>("project")?,
        })?;
    }
    Ok(())
}
