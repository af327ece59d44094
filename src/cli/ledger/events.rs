//! Cursor's calls, by account. Having no ids, they are replaced a window at a time.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use cursor_usage::money::Usd;
use cursor_usage::period::DAY;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};

use super::query::name;
use super::totals::{QUARTER_MS, UNDATED};
use super::{Ledger, Scope, begin};
use crate::dashboard::events::{Batch, Event, Window};
use crate::reports::{Entry, Figures, Habits, Source, Tokens, UNATTRIBUTED};
use crate::transcripts::Id;

/// The first day of 2023, before Cursor was sold.
const BEGINNING: i64 = 1_672_531_200_000;
/// Calls arrive late and are revised, so this much is asked for again.
const OVERLAP: i64 = 2 * DAY * 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Account(Id);

/// How far an account's history has been fetched.
#[derive(Default)]
pub struct Coverage {
    through: Option<i64>,
    newest: Option<i64>,
    pub fetched_at: Option<Timestamp>,
    pub has_events: bool,
    pub on_billing_v2: bool,
}

impl Account {
    pub fn of(user_id: &str) -> Self {
        Self(Id::of(user_id.as_bytes()))
    }
}

impl Coverage {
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
        self.attempt(|db| Ok(db.query_row(query, [], |row| row.get(0)).optional()?.map(Account)))
    }

    pub fn coverage(&mut self, Account(id): Account) -> Result<Coverage> {
        self.attempt(|db| {
            let query = "SELECT through, fetched, billing_v2 FROM accounts WHERE id = ?";
            let read = |row: &Row| <(Option<i64>, Option<i64>, bool)>::try_from(row);
            let (through, fetched, on_billing_v2) =
                db.query_row(query, [id], read).optional()?.unwrap_or_default();
            let newest = newest(db, id)?;
            Ok(Coverage {
                through,
                newest: newest.filter(|time| *time != UNDATED),
                fetched_at: fetched.and_then(|time| Timestamp::from_millisecond(time).ok()),
                has_events: newest.is_some(),
                on_billing_v2,
            })
        })
    }

    /// Stores a window's calls. All earlier windows must have been stored.
    pub fn store_events(&mut self, account: Account, window: Window, batch: Batch) -> Result<()> {
        let (Account(id), Batch { mut events, cut_short, from_billing_v2 }) = (account, batch);
        if events.is_empty() {
            return Ok(());
        }
        events.sort_unstable();
        self.verify_once()?;
        self.attempt(|db| {
            let change = begin(db)?;
            if cut_short.is_some() {
                // Part of a window can only add to the end, and the next fetch replaces it.
                let newest = newest(db, id)?;
                events.retain(|event| event.time > newest);
            } else {
                // What lies beyond these rows is kept: Cursor may have forgotten it, or list it
                // in its other service.
                let times = || events.iter().filter_map(|event| event.time);
                let delete = "DELETE FROM events WHERE account = ? AND time BETWEEN ? AND ?";
                db.execute(delete, (id, times().min(), times().max()))?;
            }
            insert(db, id, &events)?;
            note(db, id, cut_short.is_none().then_some(window.end), None)?;
            if from_billing_v2 {
                db.execute("UPDATE accounts SET billing_v2 = TRUE WHERE id = ?", [id])?;
            }
            Ok(change.commit()?)
        })
    }

    /// Records that everything up to this moment has been fetched.
    pub fn finish_fetch(&mut self, Account(id): Account, moment: Timestamp) -> Result<()> {
        self.verify_once()?;
        let moment = Some(moment.as_millisecond());
        self.attempt(|db| Ok(note(db, id, moment, moment)?))
    }

    /// An account's spending as of the last fetch.
    pub fn cursor_entries(&mut self, Account(id): Account, scope: Scope) -> Result<Vec<Entry>> {
        let (start, end) = match scope {
            Scope::Between(range) => (range.start.as_millisecond(), range.end.as_millisecond()),
            _ => (UNDATED, i64::MAX),
        };
        self.attempt(|db| {
            let _one_lock_for_all = db.unchecked_transaction()?;
            let mut select = db.prepare(
                "SELECT time, model, chat, input, output, cache_write, cache_read, cost, on_demand, \
                 max_mode FROM events WHERE account = ? AND time >= ? AND time < ?",
            )?;
            let (mut labels, mut entries) = (Labels::default(), Vec::<Entry>::new());
            let mut rows = select.query((id, start, end))?;
            while let Some(row) = rows.next()? {
                let entry = entry(db, row, &mut labels)?;
                match entries.iter_mut().rev().take(8).find(|other| other.is_like(&entry)) {
                    Some(other) => other.figures += entry.figures,
                    None => entries.push(entry),
                }
            }
            Ok(entries)
        })
    }
}

fn newest(db: &Connection, account: Id) -> rusqlite::Result<Option<i64>> {
    db.query_row("SELECT max(time) FROM events WHERE account = ?", [account], |row| row.get(0))
}

fn note(
    db: &Connection,
    account: Id,
    through: Option<i64>,
    fetched: Option<i64>,
) -> rusqlite::Result<()> {
    let upsert = "INSERT INTO accounts \
                  VALUES (?1, (SELECT coalesce(max(seen), 0) + 1 FROM accounts), ?2, ?3, FALSE) \
                  ON CONFLICT DO UPDATE SET seen = excluded.seen, through = coalesce(?2, through), \
                  fetched = coalesce(?3, fetched)";
    db.execute(upsert, (account, through, fetched)).map(drop)
}

/// The events are sorted.
fn insert(db: &Connection, account: Id, events: &[Event]) -> Result<()> {
    let mut add_name = db.prepare_cached("INSERT OR IGNORE INTO names VALUES (?, ?)")?;
    let mut named = |name: &str| {
        let id = Id::of(name.as_bytes());
        add_name.execute((id, name)).map(|_| id)
    };
    let mut add = db.prepare_cached(
        "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    for alike in events.chunk_by(PartialEq::eq).filter(|alike| alike[0].charged) {
        let Event { time, model, chat, tokens, cost, on_demand, max_mode, .. } = &alike[0];
        let (model, chat) = (named(model)?, chat.as_deref().map(&mut named).transpose()?);
        let [input, output, write, read] = tokens.map(|count| count as i64);
        let (time, cost) = (time.unwrap_or(UNDATED), cost.map(Usd::nanos));
        for copy in 0..alike.len() {
            let all = (model.0, chat.map(|chat| chat.0), tokens, cost, on_demand, max_mode, copy);
            let key = Id::of(&serde_json::to_vec(&all)?);
            add.execute((
                account, time, key, model, chat, input, output, write, read, cost, on_demand,
                max_mode,
            ))?;
        }
    }
    Ok(())
}

/// Each model's name, and each chat's with its workspace.
#[derive(Default)]
struct Labels {
    models: HashMap<Id, Rc<str>>,
    chats: HashMap<Option<Id>, (Rc<str>, Rc<str>)>,
}

fn entry(db: &Connection, row: &Row, labels: &mut Labels) -> Result<Entry> {
    use std::collections::hash_map::Entry::{Occupied, Vacant};

    let model = match labels.models.entry(row.get(1)?) {
        Occupied(known) => known.into_mut(),
        Vacant(new) => {
            let model = name(db, *new.key())?;
            new.insert(model.into())
        }
    };
    let (session, project) = match labels.chats.entry(row.get(2)?) {
        Occupied(known) => known.into_mut(),
        Vacant(new) => {
            let chat = new.key().map(|id| name(db, id)).transpose()?;
            let mut select = db.prepare_cached("SELECT path FROM workspaces WHERE chat = ?")?;
            let path = select.query_row([&chat], |row| row.get(0)).optional()?;
            let label = |name: Option<String>| name.as_deref().unwrap_or(UNATTRIBUTED).into();
            new.insert((label(chat), label(path)))
        }
    };
    let count = |column| row.get(column).map(|count: i64| count as u64);
    let tokens = Tokens {
        input: count(3)?,
        output: count(4)?,
        cache_write: count(5)?,
        cache_read: count(6)?,
    };
    let known = row.get::<_, Option<i64>>(7)?.map(Usd::from_nanos);
    let cost = known.unwrap_or_default();
    let on_demand = Some(if row.get(8)? { cost } else { Usd::ZERO });
    let quarter = row.get::<_, i64>(0)?.div_euclid(QUARTER_MS);
    Ok(Entry {
        source: Source::Cursor,
        time: Timestamp::from_millisecond(quarter.saturating_mul(QUARTER_MS)).ok(),
        model: model.clone(),
        session: session.clone(),
        project: project.clone(),
        priced: known.is_some(),
        habits: Habits { max_mode: row.get(9)?, cold_cache: tokens.missed_the_cache() },
        figures: Figures { calls: 1, tokens, cost, on_demand, split: None },
    })
}
