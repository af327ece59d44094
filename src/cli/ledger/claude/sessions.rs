//! Where and when each session took place.

use std::collections::HashMap;

use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result};

use super::bookmark::Bookmark;
use crate::claude::transcripts::{SessionFacts, StartFolder, Transcript};
use crate::cost::{Id, project_of};
use crate::ledger::Ledger;
use crate::ledger::names::name;
use crate::ledger::row::{row, sql};

row! {
    #[derive(Clone, Default, PartialEq)]
    pub struct SessionRow {
        id: Id,
        /// Where it started, as its transcript spells that.
        pub folder: Option<String>,
        folder_rank: Option<i64>,
        /// The repository that the folder belonged to when it was first seen.
        pub project: Option<String>,
        pub started: Option<i64>,
        ended: Option<i64>,
    }
}

/// What the ledger knows of the session that a main transcript belongs to.
pub struct Session {
    pub id: Option<String>,
    /// The folder that it started in.
    pub project: Option<String>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    /// Claude Code's own total when its last run ended.
    pub host_total: Option<Usd>,
}

/// The project of each folder that has been looked up on the disk.
#[derive(Default)]
pub struct Projects(HashMap<String, String>);

impl Projects {
    pub fn of(&mut self, folder: &str) -> String {
        let known = self.0.entry(folder.to_owned());
        known.or_insert_with(|| project_of(folder)).clone()
    }
}

impl Ledger {
    /// The session of a main transcript that has been synced.
    pub fn session(&mut self, main: &Transcript) -> anyhow::Result<Session> {
        self.attempt(|db| {
            let bookmark = Bookmark::load(db, main)?.unwrap_or_default();
            let by_path = Id::of(main.session_by_path().as_bytes());
            let row = SessionRow::load(db, bookmark.session.unwrap_or(by_path))?;
            Ok(Session {
                id: bookmark.session.map(|id| name(db, id)).transpose()?,
                project: row.folder,
                started: timestamp(row.started),
                ended: timestamp(row.ended),
                host_total: bookmark.host_total.map(Usd::from_nanos),
            })
        })
    }
}

impl SessionRow {
    /// The row of a session. It is empty if the session is not known.
    pub fn load(db: &Connection, id: Id) -> Result<Self> {
        let query = sql!("SELECT {} FROM sessions WHERE id = ?", SessionRow::COLUMNS);
        let found = db.prepare_cached(query)?.query_row([id], Self::read);
        Ok(found.optional()?.unwrap_or_default())
    }

    fn facts(&self) -> SessionFacts {
        let ranked = self.folder.clone().zip(self.folder_rank);
        SessionFacts {
            folder: ranked.map(|(path, rank)| StartFolder { rank, path }),
            started: self.started,
            ended: self.ended,
        }
    }
}

/// Adds to what is known of a session. `project_of` is asked only if its folder changes.
pub fn add(
    db: &Connection,
    id: Id,
    mut facts: SessionFacts,
    project_of: impl FnOnce(&str) -> String,
) -> Result<()> {
    let old = SessionRow::load(db, id)?;
    facts.absorb(old.facts());
    let folder_rank = facts.folder.as_ref().map(|folder| folder.rank);
    let folder = facts.folder.map(|folder| folder.path);
    let project = if folder == old.folder {
        old.project.clone()
    } else {
        folder.as_deref().map(project_of)
    };
    let new = SessionRow {
        id,
        folder,
        folder_rank,
        project,
        started: facts.started,
        ended: facts.ended,
    };
    if new != old {
        let replace = sql!("REPLACE INTO sessions {}", SessionRow::VALUES);
        new.write(&mut *db.prepare_cached(replace)?)?;
    }
    Ok(())
}

/// Takes in the sessions of another ledger, with the projects that its machine found for them.
pub fn merge(db: &Connection, other: &Connection) -> Result<()> {
    let mut select = other.prepare(sql!("SELECT {} FROM sessions", SessionRow::COLUMNS))?;
    for row in select.query_map([], SessionRow::read)? {
        let row = row?;
        add(db, row.id, row.facts(), |folder| {
            row.project.unwrap_or_else(|| folder.into())
        })?;
    }
    Ok(())
}

pub fn timestamp(milliseconds: Option<i64>) -> Option<Timestamp> {
    Timestamp::from_millisecond(milliseconds?).ok()
}
