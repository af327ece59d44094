//! Saves what is read in batches. A batch's calls, totals and bookmarks are saved together or not at
//! all, so a kill loses only the work of one batch, and the next run does that again.

use std::time::{Duration, Instant};

use anyhow::Result;
use rusqlite::{Connection, Transaction};

use super::bookmark::Bookmark;
use super::calls::Calls;
use super::sessions::{self, Projects};
use super::{accounts, marks};
use crate::claude::transcripts::{Piece, Transcript};
use crate::ledger::{begin, names};

/// Each save waits for the disk, so batches are long.
const SAVE_EVERY: Duration = Duration::from_secs(3);
/// The first is short, so that a full disk shows at once and a run that is killed early still gains.
const FIRST_BATCH_CALLS: usize = 2000;

pub struct Batches<'a> {
    db: &'a Connection,
    open: Option<Batch<'a>>,
    is_first: bool,
    projects: Projects,
}

struct Batch<'a> {
    calls: Calls<'a>,
    change: Transaction<'a>,
    started: Instant,
    call_count: usize,
}

impl<'a> Batches<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self {
            db,
            open: None,
            is_first: true,
            projects: Projects::default(),
        }
    }

    /// Adds a piece of a transcript. The file's last piece comes with its new bookmark.
    pub fn add(
        &mut self,
        transcript: &Transcript,
        piece: Piece,
        bookmark: Option<&Bookmark>,
    ) -> Result<()> {
        let db = self.db;
        let batch = match &mut self.open {
            Some(batch) => batch,
            None => self.open.insert(Batch::new(db)?),
        };
        for (id, name) in &piece.names {
            names::add_with_id(db, *id, name)?;
        }
        for (id, facts) in piece.sessions {
            sessions::add(db, id, facts, |folder| self.projects.of(folder))?;
        }
        if !piece.marks.is_empty() {
            let file = names::add_name(db, &transcript.path.to_string_lossy())?;
            marks::add(db, file, &piece.marks)?;
        }
        let accounts = accounts::only(db, transcript.account.as_deref())?;
        batch.call_count += piece.calls.len();
        for call in piece.calls {
            batch.calls.add(call, accounts)?;
        }
        if let Some(bookmark) = bookmark {
            bookmark.save(db)?;
        }
        let first_is_full = self.is_first && batch.call_count >= FIRST_BATCH_CALLS;
        if first_is_full || batch.started.elapsed() > SAVE_EVERY {
            self.save()?;
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        if let Some(batch) = self.open.take() {
            batch.calls.finish()?;
            batch.change.commit()?;
            self.is_first = false;
        }
        Ok(())
    }
}

impl<'a> Batch<'a> {
    fn new(db: &'a Connection) -> Result<Self> {
        let change = begin(db)?;
        Ok(Self {
            calls: Calls::new(db)?,
            change,
            started: Instant::now(),
            call_count: 0,
        })
    }
}
