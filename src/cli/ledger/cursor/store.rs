//! Storing the calls that Cursor lists, so that each counts once and none is lost.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::Connection;

use super::reconcile::{Match, match_up};
use super::rows::{self, Facts, StoredCall};
use super::{CursorAccount, accounts, chats};
use crate::cost::Id;
use crate::cursor::dashboard::calls::{Batch, ListedCall, Window};
use crate::cursor::dashboard::history::SKEW_MS;
use crate::ledger::names::add_name;
use crate::ledger::{Ledger, UNDATED, begin};

/// Which version stays, of a call that is stored and is now listed differently.
#[derive(Clone, Copy)]
pub enum Keep {
    Listed,
    Stored,
}

impl Ledger {
    /// Stores a window's calls. All earlier windows must have been stored.
    pub fn store_batch(&mut self, account: CursorAccount, batch: &Batch) -> Result<()> {
        if batch.calls.is_empty() {
            return Ok(());
        }
        let calls = Vec::from_iter(batch.calls.iter().map(|call| facts(call, batch)));
        // In part of a window, what looks like a revision may be a second call of that moment.
        let keep = match batch.cut_short {
            Some(_) => Keep::Stored,
            None => Keep::Listed,
        };
        self.verify_once()?;
        self.attempt(|db| {
            let change = begin(db)?;
            add_names(db, &batch.calls)?;
            let added = add_calls(db, account, &calls, keep)?;
            take_from_old_history(db, account, &added)?;
            chats::note_calls(db, &added)?;
            accounts::advance(db, account, batch)?;
            Ok(change.commit()?)
        })
    }

    /// How many rows Cursor's list is known to have in a window.
    pub fn count_listed(&mut self, account: CursorAccount, window: &Window) -> Result<usize> {
        let query = "SELECT count(*) FROM cursor_calls \
                     WHERE account = ? AND time >= ? AND time < ? AND NOT from_billing_v2";
        self.attempt(|db| {
            let values = (account.id, window.start, window.end);
            let count: i64 = db.query_row(query, values, |row| row.get(0))?;
            Ok(count as usize)
        })
    }
}

/// Adds the calls that are new or have changed. Gives those that are new.
pub fn add_calls(
    db: &Connection,
    account: CursorAccount,
    calls: &[Facts],
    keep: Keep,
) -> Result<Vec<Facts>> {
    let mut added = Vec::new();
    for found in match_up(calls, stored_near(db, account, calls)?) {
        match found.stored {
            None => {
                rows::add(db, account.id, &found.listed)?;
                added.push(found.listed);
            }
            Some(stored) if should_replace(&stored.facts, &found.listed, keep) => {
                rows::remove(db, &stored)?;
                rows::add(db, account.id, &found.listed)?;
                chats::note_calls(db, &[found.listed])?;
            }
            Some(_) => {}
        }
    }
    Ok(added)
}

fn should_replace(stored: &Facts, listed: &Facts, keep: Keep) -> bool {
    if stored.from_billing_v2 != listed.from_billing_v2 {
        // Billing V2 says less about a call, so the other list wins.
        return stored.from_billing_v2;
    }
    matches!(keep, Keep::Listed) && stored != listed
}

/// Drops these calls from the user's format 1 history, now that it is known whose they are.
pub fn take_from_old_history(
    db: &Connection,
    account: CursorAccount,
    calls: &[Facts],
) -> Result<()> {
    let old_calls = stored_near(db, account.without_team(), calls)?;
    for Match { stored, .. } in match_up(calls, old_calls) {
        if let Some(old_call) = stored {
            rows::remove(db, &old_call)?;
        }
    }
    Ok(())
}

/// The account's stored calls that could be the same as one of these.
fn stored_near(
    db: &Connection,
    account: CursorAccount,
    calls: &[Facts],
) -> Result<Vec<StoredCall>> {
    let mut stored = rows::load(db, account.id, UNDATED..=UNDATED)?;
    let times = || {
        calls
            .iter()
            .map(|call| call.time)
            .filter(|time| *time != UNDATED)
    };
    if let (Some(first), Some(last)) = (times().min(), times().max()) {
        stored.extend(rows::load(
            db,
            account.id,
            first - SKEW_MS..=last + SKEW_MS,
        )?);
    }
    Ok(stored)
}

fn add_names(db: &Connection, calls: &[ListedCall]) -> Result<()> {
    let models = calls.iter().map(|call| &call.model);
    let chats = calls.iter().filter_map(|call| call.chat.as_ref());
    for name in HashSet::<_>::from_iter(models.chain(chats)) {
        add_name(db, name)?;
    }
    Ok(())
}

fn facts(call: &ListedCall, batch: &Batch) -> Facts {
    Facts {
        time: call.time.unwrap_or(UNDATED),
        model: Id::of(call.model.as_bytes()),
        chat: call.chat.as_ref().map(|chat| Id::of(chat.as_bytes())),
        tokens: call.tokens,
        cost: call.cost,
        on_demand: call.on_demand,
        max_mode: call.max_mode,
        charged: call.charged,
        from_billing_v2: batch.from_billing_v2,
    }
}
