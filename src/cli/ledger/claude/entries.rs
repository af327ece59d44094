//! Reads the sums that reports and budgets need, and prices them.

use std::ops::Range;

use jiff::Timestamp;
use rusqlite::{Params, Result};

use super::snapshot::{Snapshot, milliseconds};
use super::thresholds;
use super::totals::{self, TotalRow};
use crate::cost::prices::Prices;
use crate::cost::{Entry, Figures, Id, QUARTER_MS};
use crate::ledger::row::sql;
use crate::ledger::{Ledger, Scope};

impl Ledger {
    /// Claude Code's spending as of the last sync, at these prices.
    pub fn entries(&mut self, scope: Scope, prices: &Prices) -> anyhow::Result<Vec<Entry>> {
        let lacking = self.attempt(|db| thresholds::lacking(db, prices))?;
        if !lacking.is_empty() {
            self.verify_once()?;
            // A ledger that cannot be written still has the answer, in its calls.
            if self
                .attempt(|db| totals::adapt(db, &lacking, prices))
                .is_err()
            {
                return Ok(Entry::sum_up(&self.calls(scope, prices)?));
            }
        }
        self.read(&scope, prices, |snapshot| match &scope {
            Scope::All => snapshot.totals("", []),
            Scope::Between(period) => snapshot.entries_between(milliseconds(period)),
            Scope::Session(id) => {
                let filter = "WHERE origin IN (SELECT id FROM origins WHERE session = ?)";
                snapshot.totals(filter, [Id::of(id.as_bytes())])
            }
        })
    }
}

impl Snapshot<'_> {
    /// Whole quarters of an hour come from the totals, and the minutes at each end from the calls.
    fn entries_between(&mut self, period: Range<i64>) -> Result<Vec<Entry>> {
        let first = (period.start + QUARTER_MS - 1).div_euclid(QUARTER_MS);
        let after_last = period.end.div_euclid(QUARTER_MS).max(first);
        let filter = "WHERE quarter >= ? AND quarter < ?";
        let mut entries = self.totals(filter, [first, after_last])?;

        let head = period.start..period.end.min(first * QUARTER_MS);
        for mut entry in Entry::sum_up(&self.calls_between(head)?) {
            // Its quarter began before the period did.
            entry.time = Timestamp::from_millisecond(period.start).ok();
            entries.push(entry);
        }
        let tail = after_last * QUARTER_MS..period.end;
        entries.extend(Entry::sum_up(&self.calls_between(tail)?));
        Ok(entries)
    }

    fn totals(&mut self, filter: &str, values: impl Params) -> Result<Vec<Entry>> {
        let select = sql!("SELECT {} FROM totals", TotalRow::COLUMNS);
        let mut select = self.db.prepare_cached(&format!("{select} {filter}"))?;
        let mut entries = Vec::new();
        for row in select.query_map(values, TotalRow::read)? {
            entries.extend(self.entry(&row?)?);
        }
        Ok(entries)
    }

    /// `None` for a row of an account that is not covered.
    fn entry(&mut self, row: &TotalRow) -> Result<Option<Entry>> {
        let Some(origin) = self.origins.get(row.origin)? else {
            return Ok(None);
        };
        let model = self.models.get(row.model)?;
        let used = row.billable();
        let charge = model.tariff.charge(&used);
        let calls = row.calls as u64;
        // An undated row's quarter is too early to be a time.
        let time = Timestamp::from_millisecond(row.quarter.saturating_mul(QUARTER_MS)).ok();
        Ok(Some(Entry {
            origin,
            time,
            model: model.name.clone(),
            pricing: charge.pricing,
            figures: Figures {
                calls,
                tokens: used.tokens,
                cost: charge.split.total(),
                unpriced_calls: charge.pricing.unpriced(calls),
                split: Some(charge.split),
                ..Figures::default()
            },
        }))
    }
}
