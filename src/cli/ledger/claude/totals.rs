//! Keeps the `totals` table in step with the calls, so that no report has to read them.

use std::collections::BTreeMap;

use rusqlite::{Connection, Result, params_from_iter};

use super::calls;
use crate::claude::transcripts::Call;
use crate::cost::prices::Prices;
use crate::ledger::begin;

/// Every time zone's days start on a quarter of an hour.
pub const QUARTER_MS: i64 = 15 * 60 * 1000;
/// The quarter of a call that no line dates.
pub const UNDATED: i64 = i64::MIN;

/// Changes not yet saved: the table's key, then its sums, in the order of its columns.
pub struct Totals {
    thresholds: Vec<i64>,
    changes: BTreeMap<[i64; 6], [i64; 8]>,
}

impl Totals {
    pub fn new(db: &Connection) -> Result<Self> {
        Ok(Self {
            thresholds: thresholds(db)?,
            changes: BTreeMap::new(),
        })
    }

    /// Adds a call with `times` 1, and takes it back with -1.
    pub fn count(&mut self, call: &Call, times: i64) {
        let quarter = call
            .started
            .map_or(UNDATED, |time| time.div_euclid(QUARTER_MS));
        for (place, usage) in std::iter::once(&call.usage).chain(&call.extras).enumerate() {
            let passed = self
                .thresholds
                .iter()
                .rfind(|&&tokens| usage.prompt_size() > tokens);
            let (above, fast, us_only) = (
                *passed.unwrap_or(&0),
                usage.fast.into(),
                usage.us_only.into(),
            );
            let key = [call.session.0, quarter, usage.model.0, above, fast, us_only];
            let counts = [
                usage.input,
                usage.output,
                usage.cache_write.saturating_sub(usage.cache_write_1h),
                usage.cache_write_1h,
                usage.cache_read,
                usage.searches,
                (place == 0).into(),
                1,
            ];
            for (sum, count) in self.changes.entry(key).or_default().iter_mut().zip(counts) {
                *sum += times * i64::from(count);
            }
        }
    }

    pub fn save(self, db: &Connection) -> Result<()> {
        let mut add = db.prepare_cached(
            "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE \
             SET input = input + ?7, output = output + ?8, cache_write_5m = cache_write_5m + ?9, \
             cache_write_1h = cache_write_1h + ?10, cache_read = cache_read + ?11, \
             searches = searches + ?12, calls = calls + ?13, requests = requests + ?14",
        )?;
        for (key, sums) in self.changes.iter().filter(|(_, sums)| **sums != [0; 8]) {
            add.execute(params_from_iter(key.iter().chain(sums)))?;
        }
        Ok(())
    }
}

fn thresholds(db: &Connection) -> Result<Vec<i64>> {
    let mut select = db.prepare_cached("SELECT tokens FROM thresholds ORDER BY tokens")?;
    select.query_map([], |row| row.get(0))?.collect()
}

/// Sums the calls afresh if these prices change at a prompt size that the totals do not tell apart.
pub fn fit(db: &Connection, prices: &Prices) -> Result<()> {
    let known = thresholds(db)?;
    if prices
        .thresholds()
        .all(|tokens| known.contains(&(tokens as i64)))
    {
        return Ok(());
    }
    let change = begin(db)?;
    for tokens in prices.thresholds() {
        db.execute(
            "INSERT OR IGNORE INTO thresholds VALUES (?)",
            [tokens as i64],
        )?;
    }
    let mut totals = Totals::new(db)?;
    for stored in db
        .prepare("SELECT * FROM calls")?
        .query_map([], calls::read)?
    {
        let stored = stored?;
        totals.count(&stored.call, stored.counted.into());
    }
    db.execute("DELETE FROM totals", [])?;
    totals.save(db)?;
    change.commit()
}
