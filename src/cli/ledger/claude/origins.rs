//! Numbers the origins of calls, and the calls within each origin.
//!
//! A call's id is its origin's id followed by its own number. So SQLite keeps a chat's calls side by
//! side, which makes them quick to add and to read, and needs no index to find them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use rusqlite::{Connection, OptionalExtension, Result, named_params};

use super::accounts::Accounts;
use crate::claude::transcripts::Thread;
use crate::cost::{Id, Origin};
use crate::ledger::names::NameCache;
use crate::ledger::row::{row, sql};

/// The low bits of a call's id are its number within its origin.
pub const NUMBER_BITS: u32 = 32;

row! {
    /// All that tells the calls of one origin from those of another.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct OriginRow {
        pub session: Id,
        pub subagent: Option<Id>,
        pub branch: Option<Id>,
        pub accounts: Accounts,
    }
}

/// The id that the next call of each origin gets. It holds within one transaction.
#[derive(Default)]
pub struct NextIds(HashMap<OriginRow, i64>);

impl OriginRow {
    pub fn new(thread: Thread, accounts: Accounts) -> Self {
        Self {
            session: thread.session,
            subagent: thread.subagent,
            branch: thread.branch,
            accounts,
        }
    }

    pub fn thread(&self) -> Thread {
        Thread {
            session: self.session,
            subagent: self.subagent,
            branch: self.branch,
        }
    }

    /// The origin as reports see it, given what all the origins of its chat share.
    pub fn describe(&self, chat: Origin, names: &mut NameCache) -> Result<Origin> {
        Ok(Origin {
            subagent: names.get(self.subagent)?,
            branch: names.get(self.branch)?,
            ..chat
        })
    }

    pub fn load(db: &Connection, origin: i64) -> Result<Self> {
        let query = sql!("SELECT {} FROM origins WHERE id = ?", OriginRow::COLUMNS);
        db.prepare_cached(query)?.query_row([origin], Self::read)
    }

    fn find(&self, db: &Connection) -> Result<Option<i64>> {
        let mut select = db.prepare_cached(
            "SELECT id FROM origins WHERE session = :session AND subagent IS :subagent \
             AND branch IS :branch AND accounts IS :accounts",
        )?;
        let values = named_params! {
            ":session": self.session,
            ":subagent": self.subagent,
            ":branch": self.branch,
            ":accounts": self.accounts,
        };
        select.query_row(values, |row| row.get("id")).optional()
    }

    /// The first id that no call of this origin has. It stores the origin if that is new.
    fn first_free_id(&self, db: &Connection) -> Result<i64> {
        let Some(origin) = self.find(db)? else {
            let insert = sql!("INSERT INTO origins {}", OriginRow::VALUES);
            self.write(&mut *db.prepare_cached(insert)?)?;
            return Ok(*call_ids(db.last_insert_rowid()).start());
        };
        let ids = call_ids(origin);
        let query = "SELECT max(id) AS last FROM calls WHERE id BETWEEN ? AND ?";
        let mut select = db.prepare_cached(query)?;
        let last: Option<i64> =
            select.query_row([ids.start(), ids.end()], |row| row.get("last"))?;
        Ok(last.map_or(*ids.start(), |last| last + 1))
    }
}

impl NextIds {
    /// An id for a new call of this origin.
    pub fn take(&mut self, db: &Connection, origin: OriginRow) -> Result<i64> {
        let next = match self.0.entry(origin) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(origin.first_free_id(db)?),
        };
        *next += 1;
        Ok(*next - 1)
    }
}

/// The ids that the calls of an origin can have.
pub fn call_ids(origin: i64) -> RangeInclusive<i64> {
    origin << NUMBER_BITS..=((origin + 1) << NUMBER_BITS) - 1
}

pub fn origin_of(call_id: i64) -> i64 {
    call_id >> NUMBER_BITS
}

pub fn of_session(db: &Connection, session: Id) -> Result<Vec<i64>> {
    let mut select = db.prepare_cached("SELECT id FROM origins WHERE session = ? ORDER BY id")?;
    select.query_map([session], |row| row.get("id"))?.collect()
}

pub fn all(db: &Connection) -> Result<Vec<i64>> {
    let mut select = db.prepare_cached("SELECT id FROM origins ORDER BY id")?;
    select.query_map([], |row| row.get("id"))?.collect()
}

/// The origins that have calls in any of these quarters of an hour.
pub fn active_in(db: &Connection, quarters: RangeInclusive<i64>) -> Result<Vec<i64>> {
    let query = "SELECT DISTINCT origin FROM totals INDEXED BY totals_by_time \
                 WHERE quarter BETWEEN ? AND ? ORDER BY origin";
    let mut select = db.prepare_cached(query)?;
    let rows = select.query_map([quarters.start(), quarters.end()], |row| row.get("origin"))?;
    rows.collect()
}
