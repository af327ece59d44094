//! Reads the ledger, and prices what it finds.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params_from_iter};

use super::bookmark::Bookmark;
use super::totals::{self, QUARTER_MS, UNDATED};
use crate::claude::transcripts::Transcript;
use crate::cost::prices::{Billable, Prices, Tariff};
use crate::cost::{Entry, Figures, Habits, Id, UNKNOWN};
use crate::ledger::Ledger;

pub enum Scope<'a> {
    All,
    /// Each end is moved up to a quarter of an hour, as every midnight already is.
    Between(Range<Timestamp>),
    Session(&'a str),
}

/// What the ledger knows of the session that a main transcript belongs to.
pub struct Session {
    pub id: Option<String>,
    pub project: Option<String>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    /// Claude Code's own total when its last run ended.
    pub host_total: Option<Usd>,
}

impl Ledger {
    /// Claude Code's spending as of the last sync, at these prices.
    pub fn entries(&mut self, scope: Scope, prices: &Prices) -> Result<Vec<Entry>> {
        let quarter =
            |time: Timestamp| (time.as_millisecond() + QUARTER_MS - 1).div_euclid(QUARTER_MS);
        let (filter, values) = match scope {
            Scope::All => ("", vec![]),
            Scope::Between(Range { start, end }) => (
                "AND quarter >= ? AND quarter < ?",
                vec![quarter(start), quarter(end)],
            ),
            Scope::Session(id) => ("AND session = ?", vec![Id::of(id.as_bytes()).0]),
        };
        self.attempt(|db| {
            totals::fit(db, prices)?;
            let mut labels = Labels {
                db,
                prices,
                models: HashMap::new(),
                sessions: HashMap::new(),
            };
            let mut select =
                db.prepare(&format!("SELECT * FROM totals WHERE requests > 0 {filter}"))?;
            select
                .query_and_then(params_from_iter(values), |row| labels.entry(row))?
                .collect()
        })
    }

    /// The session of a main transcript that has been synced.
    pub fn session(&mut self, main: &Transcript) -> Result<Session> {
        self.attempt(|db| {
            let bookmark = Bookmark::load(db, main)?;
            let id = bookmark.session.map(|id| name(db, id)).transpose()?;
            let key = bookmark
                .session
                .unwrap_or_else(|| Id::of(main.session_by_path().as_bytes()));
            let query = "SELECT project, started, ended FROM sessions WHERE id = ?";
            let read = |row: &Row| <(Option<String>, Option<i64>, Option<i64>)>::try_from(row);
            let (project, started, ended) = db
                .query_row(query, [key], read)
                .optional()?
                .unwrap_or_default();
            let [started, ended] =
                [started, ended].map(|time| Timestamp::from_millisecond(time?).ok());
            Ok(Session {
                id,
                project,
                started,
                ended,
                host_total: bookmark.host_total,
            })
        })
    }
}

pub fn name(db: &Connection, id: Id) -> rusqlite::Result<String> {
    db.prepare_cached("SELECT name FROM names WHERE id = ?")?
        .query_row([id], |row| row.get(0))
}

/// Looks up each model and session once.
struct Labels<'a> {
    db: &'a Connection,
    prices: &'a Prices,
    models: HashMap<Id, (Rc<str>, Tariff<'a>)>,
    sessions: HashMap<Id, (Rc<str>, Rc<str>)>,
}

impl Labels<'_> {
    fn entry(&mut self, row: &Row) -> Result<Entry> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};

        let (session, project) = match self.sessions.entry(row.get(0)?) {
            Occupied(known) => known.into_mut(),
            Vacant(new) => {
                let id = *new.key();
                let mut select = self
                    .db
                    .prepare_cached("SELECT project FROM sessions WHERE id = ?")?;
                let project: Option<String> = select.query_row([id], |row| row.get(0))?;
                new.insert((
                    name(self.db, id)?.into(),
                    project.as_deref().unwrap_or(UNKNOWN).into(),
                ))
            }
        };
        let (model, tariff) = match self.models.entry(row.get(2)?) {
            Occupied(known) => known.into_mut(),
            Vacant(new) => {
                let model = name(self.db, *new.key())?;
                let tariff = self.prices.tariff(&model);
                new.insert((model.into(), tariff))
            }
        };
        let count = |column| row.get(column).map(|count: i64| count as u64);
        let tokens = Tokens {
            input: count(6)?,
            output: count(7)?,
            cache_write: count(8)? + count(9)?,
            cache_write_1h: count(9)?,
            cache_read: count(10)?,
        };
        let charge = tariff.charge(&Billable {
            context: count(3)? + 1,
            fast: row.get(4)?,
            us_only: row.get(5)?,
            tokens,
            searches: count(11)?,
        });
        let priced = charge.pricing != crate::cost::Pricing::Unknown;
        let quarter = Some(row.get(1)?).filter(|&quarter: &i64| quarter != UNDATED);
        Ok(Entry {
            source: Host::Claude,
            time: quarter
                .and_then(|n| Timestamp::from_millisecond(n.saturating_mul(QUARTER_MS)).ok()),
            model: model.clone(),
            session: session.clone(),
            project: project.clone(),
            priced,
            habits: Habits::default(),
            figures: Figures {
                calls: count(12)?,
                tokens,
                cost: charge.split.total(),
                split: Some(charge.split),
                ..Figures::default()
            },
        })
    }
}
