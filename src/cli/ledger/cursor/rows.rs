//! A row of `cursor_calls`, and how to read, add and remove one.

use std::ops::RangeInclusive;

use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use rusqlite::{Connection, Result, Row};

use crate::cost::Id;
use crate::ledger::row::{row, sql};

/// All that the ledger knows of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    /// Unix milliseconds, or `UNDATED`.
    pub time: i64,
    pub model: Id,
    pub chat: Option<Id>,
    pub tokens: Tokens,
    pub cost: Option<Usd>,
    pub on_demand: bool,
    pub max_mode: bool,
    pub charged: bool,
    pub from_billing_v2: bool,
}

/// A call, and where it is in the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoredCall {
    pub account: Id,
    pub number: i64,
    pub facts: Facts,
}

row! {
    pub struct CallRow {
        account: Id,
        time: i64,
        number: i64,
        model: Id,
        chat: Option<Id>,
        input: i64,
        output: i64,
        cache_write: i64,
        cache_read: i64,
        cost: Option<i64>,
        on_demand: bool,
        max_mode: bool,
        charged: bool,
        from_billing_v2: bool,
    }
}

impl StoredCall {
    /// Reads a row that holds `CallRow::COLUMNS`.
    pub fn read(row: &Row) -> Result<Self> {
        let row = CallRow::read(row)?;
        let facts = Facts {
            time: row.time,
            model: row.model,
            chat: row.chat,
            tokens: Tokens {
                input: row.input as u64,
                output: row.output as u64,
                cache_write: row.cache_write as u64,
                cache_write_1h: 0,
                cache_read: row.cache_read as u64,
            },
            cost: row.cost.map(Usd::from_nanos),
            on_demand: row.on_demand,
            max_mode: row.max_mode,
            charged: row.charged,
            from_billing_v2: row.from_billing_v2,
        };
        Ok(Self {
            account: row.account,
            number: row.number,
            facts,
        })
    }
}

pub fn load(db: &Connection, account: Id, times: RangeInclusive<i64>) -> Result<Vec<StoredCall>> {
    let mut select = db.prepare_cached(sql!(
        "SELECT {} FROM cursor_calls WHERE account = ? AND time BETWEEN ? AND ?",
        CallRow::COLUMNS
    ))?;
    let calls = select.query_map((account, times.start(), times.end()), StoredCall::read)?;
    calls.collect()
}

pub fn add(db: &Connection, account: Id, call: &Facts) -> Result<()> {
    let mut next_number = db.prepare_cached(
        "SELECT coalesce(max(number) + 1, 0) FROM cursor_calls WHERE account = ? AND time = ?",
    )?;
    let row = CallRow {
        account,
        time: call.time,
        number: next_number.query_row((account, call.time), |row| row.get(0))?,
        model: call.model,
        chat: call.chat,
        input: call.tokens.input as i64,
        output: call.tokens.output as i64,
        cache_write: call.tokens.cache_write as i64,
        cache_read: call.tokens.cache_read as i64,
        cost: call.cost.map(Usd::nanos),
        on_demand: call.on_demand,
        max_mode: call.max_mode,
        charged: call.charged,
        from_billing_v2: call.from_billing_v2,
    };
    let mut insert = db.prepare_cached(sql!("INSERT INTO cursor_calls {}", CallRow::VALUES))?;
    row.write(&mut insert)?;
    Ok(())
}

pub fn remove(db: &Connection, call: &StoredCall) -> Result<()> {
    let delete = "DELETE FROM cursor_calls WHERE account = ? AND time = ? AND number = ?";
    let mut delete = db.prepare_cached(delete)?;
    delete.execute((call.account, call.facts.time, call.number))?;
    Ok(())
}
