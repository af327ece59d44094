//! Makes sure that nothing is written to a damaged ledger, without reading all of it each time.
//!
//! SQLite notices damage only in the pages that it needs, and a check of every page takes as long
//! as the ledger is large. So after each of our writes we note what the file looks like. The full
//! check runs when it looks different: after a crash, a restored copy, or another program's write.
//! It also runs once a week, since a failing disk leaves no such sign.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::OwnFile;
use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::errors::Fault;
use super::stamp::stamp;
use crate::cost::Id;

const CHECK_EVERY: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What this process knows about the health of a ledger on disk.
pub struct Health {
    ledger: PathBuf,
    note: PathBuf,
    now: Timestamp,
    /// The last full check, once the file is known to be sound.
    checked: Option<Timestamp>,
}

/// How we left the ledger.
#[derive(Serialize, Deserialize)]
struct Note {
    stamp: Id,
    checked: Timestamp,
}

impl Health {
    pub fn new(env: &Environment, ledger: &Path) -> Self {
        Self {
            ledger: ledger.to_owned(),
            note: env.file(OwnFile::LedgerCheck),
            now: env.now,
            checked: None,
        }
    }

    /// Fails if the ledger is damaged. It reads every page only when there is a reason to.
    pub fn ensure_sound(&mut self, db: &Connection) -> Result<()> {
        if self.checked.is_none() {
            self.checked = self.recent_check();
        }
        if self.checked.is_none() {
            check_every_page(db)?;
            self.checked = Some(self.now);
            self.note_our_write();
        }
        Ok(())
    }

    /// Notes what the file looks like now, if it was sound before we wrote to it.
    pub fn note_our_write(&self) {
        if let Some(checked) = self.checked
            && let Some(stamp) = self.stamp()
        {
            // Without the note, the next write only has to check again.
            _ = files::write_json(&self.note, &Note { stamp, checked });
        }
    }

    /// The last full check, if it is recent and only we have written since.
    fn recent_check(&self) -> Option<Timestamp> {
        let note: Note = files::read_json(&self.note)?;
        let is_recent = self.now.duration_since(note.checked).abs() < CHECK_EVERY;
        if is_recent && self.stamp() == Some(note.stamp) {
            return Some(note.checked);
        }
        None
    }

    fn stamp(&self) -> Option<Id> {
        Some(stamp(&self.ledger.metadata().ok()?))
    }
}

pub fn check_every_page(db: &Connection) -> Result<()> {
    let verdict: String =
        db.query_row("PRAGMA quick_check(1)", [], |row| row.get("quick_check"))?;
    ensure!(verdict == "ok", Fault::Damaged);
    Ok(())
}
