//! Cost over time, as values that a terminal, a file or a tool can show.

mod figures;
mod group;

use anyhow::Result;
use cursor_usage::environment::Environment;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

pub use self::figures::{CostSplit, Entry, Figures, Source, Tokens};
pub use self::group::{Grouping, Row, Summary};
use crate::ledger::{Ledger, Progress, Scope, Skipped};
use crate::prices::Prices;
use crate::transcripts::locate;

/// Which part of the past to look at. Both days are included.
pub struct Query {
    /// `None` for every source.
    pub source: Option<Source>,
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub zone: TimeZone,
}

/// The spending that a query found. Any number of reports can be made from it.
pub struct History {
    query: Query,
    entries: Vec<Entry>,
    skipped: Skipped,
    pub prices: Prices,
}

#[derive(Serialize)]
pub struct Report<'a> {
    pub by: Grouping,
    pub timezone: &'a str,
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub rows: Vec<Row>,
    pub totals: Summary,
    pub basis: String,
    #[serde(flatten)]
    pub skipped: &'a Skipped,
}

impl History {
    /// Brings the ledger up to date, and reads it.
    pub fn load(env: &Environment, query: Query, progress: Progress) -> Result<Self> {
        let prices = Prices::load(env)?;
        let (entries, skipped) = match query.source {
            None | Some(Source::Claude) => claude(env, &query, &prices, progress)?,
        };
        Ok(Self { query, entries, skipped, prices })
    }

    pub fn report(&self, by: Grouping) -> Report<'_> {
        let Query { since, until, zone, .. } = &self.query;
        Report {
            by,
            timezone: zone.iana_name().unwrap_or(if zone.is_unknown() {
                "UTC"
            } else {
                "local time"
            }),
            since: *since,
            until: *until,
            rows: by.rows(&self.entries, zone),
            totals: Summary::of(&self.entries),
            basis: self.prices.basis(),
            skipped: &self.skipped,
        }
    }
}

impl Query {
    fn scope(&self) -> Scope<'static> {
        if self.since.is_none() && self.until.is_none() {
            return Scope::All;
        }
        let midnight = |day: Date| self.zone.to_timestamp(day.into()).ok();
        let start = self.since.and_then(midnight).unwrap_or(Timestamp::MIN);
        let end =
            self.until.and_then(|day| midnight(day.tomorrow().ok()?)).unwrap_or(Timestamp::MAX);
        Scope::Between(start..end)
    }
}

pub fn day(text: &str) -> Result<Date, &'static str> {
    // A date would also be read out of a date and time, and the time quietly dropped.
    let date = text.parse().ok().filter(|_| text.len() <= "YYYY-MM-DD".len());
    date.ok_or("write a day as YYYY-MM-DD, such as 2026-12-31")
}

fn claude(
    env: &Environment,
    query: &Query,
    prices: &Prices,
    progress: Progress,
) -> Result<(Vec<Entry>, Skipped)> {
    let listing = locate::all(env);
    let mut read = |mut ledger: Ledger| -> Result<_> {
        let skipped = ledger.sync(&listing, progress)?;
        Ok((ledger.entries(query.scope(), prices)?, skipped))
    };
    Ledger::open(env).and_then(&mut read).or_else(|error| {
        // A read-only home or a full disk stops the saving, which the report can do without.
        let Ok((entries, mut skipped)) = Ledger::open_unsaved(env).and_then(read) else {
            return Err(error);
        };
        skipped.warnings.push(format!("new history was not saved: {error:#}"));
        Ok((entries, skipped))
    })
}
