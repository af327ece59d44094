//! Keeps the `totals` table in step with the calls, so that no report has to read them.

use std::collections::BTreeMap;

use anyhow::Result;
use cursor_usage::units::tokens::Tokens;
use rusqlite::Connection;

use super::call_row::UsedRow;
use super::origins::{self, call_ids};
use super::thresholds::{self, Thresholds};
use crate::claude::transcripts::{Request, Used};
use crate::cost::prices::{Billable, Prices};
use crate::cost::{Id, QUARTER_MS};
use crate::ledger::row::{row, sql};
use crate::ledger::{UNDATED, begin};

row! {
    /// The requests that share an origin, a quarter of an hour and all that sets their price.
    ///
    /// As a change to such a row, its sums may be negative.
    #[derive(Default)]
    pub struct TotalRow {
        pub origin: i64,
        /// Quarters of an hour since 1970.
        pub quarter: i64,
        pub model: Id,
        /// The highest threshold that their contexts are above, or 0.
        above: i64,
        fast: bool,
        us_only: bool,
        input: i64,
        output: i64,
        cache_write: i64,
        cache_write_1h: i64,
        cache_read: i64,
        searches: i64,
        /// How many of the requests gave a call's answer.
        pub calls: i64,
        requests: i64,
    }
}

/// The table's primary key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    origin: i64,
    quarter: i64,
    model: Id,
    above: i64,
    fast: bool,
    us_only: bool,
}

/// Changes to the table that are not saved yet.
pub struct Totals<'a> {
    db: &'a Connection,
    thresholds: Thresholds,
    changes: BTreeMap<Key, TotalRow>,
}

impl TotalRow {
    pub fn billable(&self) -> Billable {
        Billable {
            tokens: Tokens {
                input: self.input as u64,
                output: self.output as u64,
                cache_write: self.cache_write as u64,
                cache_write_1h: self.cache_write_1h as u64,
                cache_read: self.cache_read as u64,
            },
            searches: self.searches as u64,
            context: self.above as u64 + 1,
            fast: self.fast,
            us_only: self.us_only,
        }
    }

    fn empty(key: Key) -> Self {
        Self {
            origin: key.origin,
            quarter: key.quarter,
            model: key.model,
            above: key.above,
            fast: key.fast,
            us_only: key.us_only,
            ..Self::default()
        }
    }

    fn count(&mut self, request: &Request, times: i64) {
        let tokens = request.tokens;
        self.input += times * tokens.input as i64;
        self.output += times * tokens.output as i64;
        self.cache_write += times * tokens.cache_write as i64;
        self.cache_write_1h += times * tokens.cache_write_1h as i64;
        self.cache_read += times * tokens.cache_read as i64;
        self.searches += times * request.searches as i64;
        self.requests += times;
    }
}

impl<'a> Totals<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self {
            db,
            thresholds: Thresholds::default(),
            changes: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, origin: i64, started: Option<i64>, used: &Used) -> Result<()> {
        self.count(origin, started, used, 1)
    }

    pub fn take_back(&mut self, origin: i64, started: Option<i64>, used: &Used) -> Result<()> {
        self.count(origin, started, used, -1)
    }

    fn count(&mut self, origin: i64, started: Option<i64>, used: &Used, times: i64) -> Result<()> {
        let quarter = started.map_or(UNDATED, |time| time.div_euclid(QUARTER_MS));
        for request in used.on_the_way() {
            self.row(origin, quarter, request)?.count(request, times);
        }
        let row = self.row(origin, quarter, used.answer())?;
        row.count(used.answer(), times);
        row.calls += times;
        Ok(())
    }

    fn row(&mut self, origin: i64, quarter: i64, request: &Request) -> Result<&mut TotalRow> {
        let context = request.tokens.context();
        let key = Key {
            origin,
            quarter,
            model: request.model,
            above: self.thresholds.passed(self.db, request.model, context)?,
            fast: request.fast,
            us_only: request.us_only,
        };
        let row = self.changes.entry(key);
        Ok(row.or_insert_with(|| TotalRow::empty(key)))
    }

    pub fn save(self) -> Result<()> {
        let db = self.db;
        let mut add = db.prepare_cached(sql!(
            "INSERT INTO totals {} ON CONFLICT DO UPDATE SET \
             input = input + :input, output = output + :output, \
             cache_write = cache_write + :cache_write, \
             cache_write_1h = cache_write_1h + :cache_write_1h, \
             cache_read = cache_read + :cache_read, searches = searches + :searches, \
             calls = calls + :calls, requests = requests + :requests",
            TotalRow::VALUES
        ))?;
        for change in self.changes.values() {
            change.write(&mut add)?;
            if change.requests <= 0 {
                let emptied =
                    "DELETE FROM totals WHERE origin = ? AND quarter = ? AND requests = 0";
                db.prepare_cached(emptied)?
                    .execute([change.origin, change.quarter])?;
            }
        }
        Ok(())
    }
}

/// Gives these models the thresholds that they have in these prices, and sums the calls afresh.
pub fn adapt(db: &Connection, models: &[Id], prices: &Prices) -> Result<()> {
    let change = begin(db)?;
    for &model in models {
        thresholds::add(db, model, prices)?;
    }
    rebuild(db)?;
    Ok(change.commit()?)
}

pub fn rebuild(db: &Connection) -> Result<()> {
    db.execute("DELETE FROM totals", [])?;
    let query = sql!(
        "SELECT {} FROM calls WHERE id BETWEEN ? AND ? AND counted",
        UsedRow::COLUMNS
    );
    let mut select = db.prepare(query)?;
    let mut totals = Totals::new(db);
    for origin in origins::all(db)? {
        let ids = call_ids(origin);
        for row in select.query_map([ids.start(), ids.end()], UsedRow::read)? {
            let row = row?;
            totals.add(origin, row.started, &row.into_used())?;
        }
    }
    totals.save()
}
