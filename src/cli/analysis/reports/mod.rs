//! Cost over time, as values that a terminal, a file or a tool can show.

pub mod findings;
mod group;
pub mod timeline;

use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

pub use self::group::{Grouping, Row};
use crate::claude::transcripts::locate;
use crate::cost::prices::Prices;
use crate::cost::{Entry, Summary};
use crate::ledger::{Progress, Scope, Skipped, with_ledger};
use crate::refresh::cursor_history;
use crate::sys::threads::joined;
use crate::sys::usage_error::UsageError;

const CURSOR_BASIS: &str = "What Cursor debited, included use too. Only the on-demand part is \
                            billed on top of the plan.";

/// Which part of the past to look at. Both days are included.
pub struct Query {
    /// `None` for every source.
    pub source: Option<Host>,
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub zone: TimeZone,
}

/// The spending that a query found. Any number of reports can be made from it.
pub struct History {
    pub query: Query,
    /// In the order of `Host`.
    entries: Vec<Entry>,
    pub skipped: Skipped,
    pub prices: Prices,
    /// The last reading of the Cursor plan that this history belongs to.
    pub plan: Option<Cache>,
}

#[derive(Serialize)]
pub struct Report<'a> {
    pub by: Grouping,
    pub timezone: &'a str,
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub rows: Vec<Row>,
    pub totals: Summary,
    /// Those with any rows.
    pub sources: Vec<Subtotal>,
    pub basis: String,
    #[serde(flatten)]
    pub skipped: &'a Skipped,
}

/// One source's part of the totals. The sources' costs are different kinds of figure.
#[derive(Serialize)]
pub struct Subtotal {
    pub source: Host,
    pub basis: String,
    #[serde(flatten)]
    pub summary: Summary,
}

impl History {
    /// Brings the ledger up to date, and reads it.
    pub fn load(env: &Environment, query: Query, scanned: Progress) -> Result<Self> {
        Self::load_watched(env, query, scanned, |_| {})
    }

    /// Also tells `fetched` how many rows have come from Cursor, once the scan is over.
    pub fn load_watched(
        env: &Environment,
        query: Query,
        scanned: Progress,
        mut fetched: impl FnMut(u64),
    ) -> Result<Self> {
        if let Some((since, until)) = query
            .since
            .zip(query.until)
            .filter(|(since, until)| since > until)
        {
            return Err(UsageError(format!(
                "--since {since} is after --until {until}; swap them"
            ))
            .into());
        }
        let (cursor, claude) = thread::scope(|scope| {
            let (query, (pages, arrivals)) = (&query, mpsc::channel());
            let cursor = scope.spawn(move || {
                cursor_history::update(env, query.source, &query.zone, &|n| _ = pages.send(n))
            });
            let wanted = query.source != Some(Host::Cursor);
            let claude = wanted.then(|| claude(env, query, scanned)).transpose();
            let mut rows = 0;
            for page in arrivals {
                rows += page as u64;
                fetched(rows);
            }
            (joined(cursor), claude)
        });

        let mut failures = Vec::new();
        let (from_claude, mut skipped, prices) = claude
            .unwrap_or_else(|error| {
                failures.push((Host::Claude, error));
                None
            })
            .unwrap_or_default();
        let (mut entries, mut plan) = (Vec::new(), None);
        let read = cursor.and_then(|updated| {
            let Some(mut updated) = updated else {
                return Ok(());
            };
            entries = updated
                .ledger
                .cursor_entries(updated.account, query.scope())?;
            plan = updated.plan;
            skipped.warnings.extend(updated.warnings);
            skipped.warnings.dedup();
            Ok(())
        });
        failures.extend(read.err().map(|error| (Host::Cursor, error)));
        if entries.is_empty() {
            entries = from_claude
        } else {
            entries.extend(from_claude)
        }
        for (source, error) in failures {
            // With nothing else to show, an empty report would pass for a true one.
            if entries.is_empty() {
                return Err(error);
            }
            skipped
                .warnings
                .push(format!("{} is left out: {error:#}", source.title()));
        }
        Ok(Self {
            query,
            entries,
            skipped,
            prices,
            plan,
        })
    }

    /// The entries of each source that has any.
    pub fn by_source(&self) -> impl Iterator<Item = (Host, &[Entry])> {
        let runs = self.entries.chunk_by(|a, b| a.source == b.source);
        runs.map(|entries| (entries[0].source, entries))
    }

    /// What a source's figures are.
    pub fn basis(&self, source: Host) -> String {
        match source {
            Host::Cursor => CURSOR_BASIS.into(),
            Host::Claude => self.prices.basis(),
        }
    }

    pub fn report(&self, by: Grouping) -> Report<'_> {
        let Query {
            since,
            until,
            zone,
            source,
        } = &self.query;
        let subtotal = |(source, entries)| Subtotal {
            source,
            basis: self.basis(source),
            summary: Summary::of(entries),
        };
        let sources: Vec<_> = self.by_source().map(subtotal).collect();
        let labelled = |part: &Subtotal| format!("{}: {}", part.source.title(), part.basis);
        let (mut totals, basis) = match &sources[..] {
            [] => (Summary::of([]), self.basis(source.unwrap_or(Host::Claude))),
            [only] => (only.summary.clone(), only.basis.clone()),
            all => (
                Summary::of(&self.entries),
                Vec::from_iter(all.iter().map(labelled)).join(" "),
            ),
        };
        if *source == Some(Host::Cursor) {
            totals.figures.on_demand.get_or_insert_default();
        }
        Report {
            by,
            timezone: self.query.zone_name(),
            since: *since,
            until: *until,
            rows: by.rows(&self.entries, zone),
            totals,
            sources,
            basis,
            skipped: &self.skipped,
        }
    }
}

impl Query {
    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or(if self.zone.is_unknown() {
            "UTC"
        } else {
            "local time"
        })
    }

    fn scope(&self) -> Scope<'static> {
        if self.since.is_none() && self.until.is_none() {
            return Scope::All;
        }
        let midnight = |day: Date| self.zone.to_timestamp(day.into()).ok();
        let start = self.since.and_then(midnight).unwrap_or(Timestamp::MIN);
        let end = self
            .until
            .and_then(|day| midnight(day.tomorrow().ok()?))
            .unwrap_or(Timestamp::MAX);
        Scope::Between(start..end)
    }
}

pub fn day(text: &str) -> Result<Date, &'static str> {
    // A date would also be read out of a date and time, and the time quietly dropped.
    let date = text
        .parse()
        .ok()
        .filter(|_| text.len() <= "YYYY-MM-DD".len());
    date.ok_or("write a day as YYYY-MM-DD, such as 2026-12-31")
}

fn claude(
    env: &Environment,
    query: &Query,
    progress: Progress,
) -> Result<(Vec<Entry>, Skipped, Prices)> {
    let (prices, listing) = (Prices::load(env)?, locate::all(env));
    let ((mut skipped, entries), unsaved) = with_ledger(env, |mut ledger| {
        Ok((
            ledger.sync(&listing, progress)?,
            ledger.entries(query.scope(), &prices)?,
        ))
    })?;
    skipped.warnings.extend(unsaved);
    Ok((entries, skipped, prices))
}
