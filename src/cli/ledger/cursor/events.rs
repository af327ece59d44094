//! Cursor's calls, by account. Having no ids, they are replaced a window at a time.

use std::collections::HashSet;

use anyhow::Result;
use cursor_usage::sys::clock::DAY;
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};

use crate::cost::Id;
use crate::cursor::dashboard::events::{Batch, Event, Window};
use crate::cursor::dashboard::history::SKEW;
use crate::ledger::{Ledger, begin};

const UNDATED: i64 = i64::MIN;
/// The first day of 2023, before Cursor was sold.
const BEGINNING: i64 = 1_672_531_200_000;
/// Calls arrive late and are revised, so this much is asked for again.
const OVERLAP: i64 = 2 * DAY * 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Account(pub(in crate::ledger) Id);

/// How far an account's history has been fetched.
#[derive(Default)]
pub struct Coverage {
    through: Option<i64>,
    newest: Option<i64>,
    pub fetched_at: Option<Timestamp>,
    pub has_events: bool,
    /// The newest call that did not come from Billing V2.
    pub listed: Option<i64>,
}

impl Account {
    pub fn of(user_id: &str) -> Self {
        Self(Id::of(user_id.as_bytes()))
    }
}

impl Coverage {
    pub fn on_billing_v2(&self) -> bool {
        self.newest > self.listed
    }

    /// What to ask for. Silence after the newest call may have been a fault, so it is not trusted.
    pub fn remaining(&self, now: Timestamp) -> Window {
        let end = now.as_millisecond();
        let known = self.through.zip(self.newest);
        let start = known.map(|(through, newest)| newest.min(through.min(end) - OVERLAP));
        start.unwrap_or(BEGINNING).min(end - 1)..end
    }
}

impl Ledger {
    /// The account that was fetched last.
    pub fn last_account(&mut self) -> Result<Option<Account>> {
        let query = "SELECT id FROM accounts ORDER BY seen DESC";
        self.attempt(|db| {
            Ok(db
                .query_row(query, [], |row| row.get(0))
                .optional()?
                .map(Account))
        })
    }

    pub fn coverage(&mut self, Account(id): Account) -> Result<Coverage> {
        self.attempt(|db| {
            let query = "SELECT through, fetched, listed FROM accounts WHERE id = ?";
            let read = |row: &Row| <(Option<i64>, Option<i64>, Option<i64>)>::try_from(row);
            let (through, fetched, listed) = db
                .query_row(query, [id], read)
                .optional()?
                .unwrap_or_default();
            let newest = newest(db, id)?;
            Ok(Coverage {
                through,
                newest: newest.filter(|time| *time != UNDATED),
                fetched_at: fetched.and_then(|time| Timestamp::from_millisecond(time).ok()),
                has_events: newest.is_some(),
                listed,
            })
        })
    }

    /// Stores a window's calls. All earlier windows must have been stored.
    pub fn store_events(&mut self, account: Account, window: Window, batch: Batch) -> Result<()> {
        let (
            Account(id),
            Batch {
                mut events,
                cut_short,
                from_billing_v2,
            },
        ) = (account, batch);
        if events.is_empty() {
            return Ok(());
        }
        events.sort_unstable();
        self.verify_once()?;
        self.attempt(|db| {
            let change = begin(db)?;
            note(db, id, cut_short.is_none().then_some(window.end), None)?;
            if cut_short.is_some() {
                // Part of a window can only add to the end, and the next fetch must replace it.
                let newest = newest(db, id)?;
                events.retain(|event| event.time > newest);
                let rewind = "UPDATE accounts SET through = min(through, ?2) WHERE id = ?1";
                db.execute(rewind, (id, window.start + OVERLAP))?;
            }
            let times = || events.iter().filter_map(|event| event.time);
            if let Some((first, last)) = times().min().zip(times().max()) {
                // What lies beyond these rows is kept, since Cursor may have forgotten it.
                let replace = "DELETE FROM events WHERE account = ? AND time BETWEEN ? AND ?";
                db.execute(replace, (id, first, last))?;
                if !from_billing_v2 {
                    supersede_billing_items(db, id, first, last)?;
                }
            }
            insert(db, id, &events)?;
            Ok(change.commit()?)
        })
    }

    /// Records that everything up to this moment has been fetched.
    pub fn finish_fetch(&mut self, Account(id): Account, moment: Timestamp) -> Result<()> {
        self.verify_once()?;
        let moment = Some(moment.as_millisecond());
        self.attempt(|db| Ok(note(db, id, moment, moment)?))
    }
}

fn newest(db: &Connection, account: Id) -> rusqlite::Result<Option<i64>> {
    db.query_row(
        "SELECT max(time) FROM events WHERE account = ?",
        [account],
        |row| row.get(0),
    )
}

/// The older service says more about a call, so it wins where both have listed one.
fn supersede_billing_items(db: &Connection, account: Id, first: i64, last: i64) -> Result<()> {
    let delete = "DELETE FROM events WHERE account = ?1 AND time BETWEEN ?2 AND ?3 \
                  AND time > (SELECT coalesce(listed, 0) FROM accounts WHERE id = ?1)";
    db.execute(delete, (account, first - SKEW, last + SKEW))?;
    let advance = "UPDATE accounts SET listed = max(coalesce(listed, 0), ?2) WHERE id = ?1";
    Ok(db.execute(advance, (account, last)).map(drop)?)
}

fn note(
    db: &Connection,
    account: Id,
    through: Option<i64>,
    fetched: Option<i64>,
) -> rusqlite::Result<()> {
    let upsert = "INSERT INTO accounts \
                  VALUES (?1, (SELECT coalesce(max(seen), 0) + 1 FROM accounts), ?2, ?3, NULL) \
                  ON CONFLICT DO UPDATE SET seen = excluded.seen, through = coalesce(?2, through), \
                  fetched = coalesce(?3, fetched)";
    db.execute(upsert, (account, through, fetched)).map(drop)
}

/// The events are sorted.
fn insert(db: &Connection, account: Id, events: &[Event]) -> Result<()> {
    let mut add_name = db.prepare_cached("INSERT OR IGNORE INTO names VALUES (?, ?)")?;
    let mut added = HashSet::new();
    let mut named = |name: &str| {
        let id = Id::of(name.as_bytes());
        if added.insert(id) {
            add_name.execute((id, name)).map(|_| id)
        } else {
            Ok(id)
        }
    };
    let mut add = db.prepare_cached(
        "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    for alike in events
        .chunk_by(PartialEq::eq)
        .filter(|alike| alike[0].charged)
    {
        let Event {
            time,
            model,
            chat,
            tokens,
            cost,
            on_demand,
            max_mode,
            ..
        } = &alike[0];
        let (model, chat) = (named(model)?, chat.as_deref().map(&mut named).transpose()?);
        let [input, output, write, read] = tokens.map(|count| count as i64);
        let (time, cost) = (time.unwrap_or(UNDATED), cost.map(Usd::nanos));
        for copy in 0..alike.len() {
            let all = (
                model.0,
                chat.map(|chat| chat.0),
                tokens,
                cost,
                on_demand,
                max_mode,
                copy,
            );
            let key = Id::of(&serde_json::to_vec(&all)?);
            add.execute((
                account, time, key, model, chat, input, output, write, read, cost, on_demand,
                max_mode,
            ))?;
        }
    }
    Ok(())
}
