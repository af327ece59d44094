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
    note_file: PathBuf,
    now: Timestamp,
    /// Our own note, once the file is known to be sound. It serves even if it cannot be saved.
    sound: Option<Note>,
}

/// How we left the ledger.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Note {
    stamp: Id,
    /// The last full check.
    checked: Timestamp,
}

impl Health {
    pub fn new(env: &Environment, ledger: &Path) -> Self {
        Self {
            ledger: ledger.to_owned(),
            note_file: env.file(OwnFile::LedgerCheck),
            now: env.now,
            sound: None,
        }
    }

    /// Fails if the ledger is damaged. It reads every page only when there is a reason to.
    pub fn ensure_sound(&mut self, db: &Connection) -> Result<()> {
        let stamp = self.stamp();
        let still_holds = |note: &Note| {
            let age = self.now.duration_since(note.checked).abs();
            stamp == Some(note.stamp) && age < CHECK_EVERY
        };
        let saved = || files::read_json(&self.note_file).filter(still_holds);
        self.sound = self.sound.filter(still_holds).or_else(saved);
        if self.sound.is_none() {
            check_every_page(db)?;
            self.write_note(self.now);
        }
        Ok(())
    }

    /// Notes what the file looks like now, if it was sound before we wrote to it.
    pub fn note_our_write(&mut self) {
        if let Some(note) = self.sound {
            self.write_note(note.checked);
        }
    }

    fn write_note(&mut self, checked: Timestamp) {
        self.sound = self.stamp().map(|stamp| Note { stamp, checked });
        if let Some(note) = &self.sound {
            // Without the file, the next process only has to check again.
            _ = files::write_json(&self.note_file, note);
        }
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
