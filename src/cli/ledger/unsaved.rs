//! Ledgers that live in memory: for a dry run, a read-only home, and `report --from`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::paths::OwnFile;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use super::errors::{Fault, Whose, explain};
use super::health::check_every_page;
use super::{Covered, LOCK_TIMEOUT, Ledger, begin, claude, cursor, format, names};

impl Ledger {
    /// The ledger as it stands, for changes that are never saved. Works in a read-only home.
    pub fn open_unsaved(env: &Environment) -> Result<Self> {
        let path = env.file(OwnFile::Ledger);
        let db = if path.metadata().is_ok_and(|file| file.len() > 0) {
            // Where it may, SQLite first takes back a write that a kill cut short.
            copy_of(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)
        } else {
            Ok(Connection::open_in_memory()?)
        };
        Self::new(db, &path, Covered::in_force(env), None)
    }

    /// An empty ledger that is never saved. It covers every account that is put into it.
    pub fn blank(env: &Environment) -> Result<Self> {
        let db = Ok(Connection::open_in_memory()?);
        Self::new(db, &env.file(OwnFile::Ledger), Covered::Everyone, None)
    }

    /// Takes in the calls of another ledger, each once. That file is only read, whatever its format.
    pub fn merge(&mut self, path: &Path) -> Result<()> {
        let merge_all = || {
            let other = copy_of(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            format::prepare(&other)?;
            let change = begin(&self.db)?;
            names::merge(&self.db, &other)?;
            claude::merge(&self.db, &other)?;
            cursor::merge(&self.db, &other)?;
            Ok(change.commit()?)
        };
        merge_all().map_err(|error| explain(path, Whose::Given, error))
    }
}

/// Whether a file is a SQLite database, as a ledger is.
pub fn is_database(path: &Path) -> bool {
    const HEADER: [u8; 16] = *b"SQLite format 3\0";
    let mut start = [0; HEADER.len()];
    let mut read = || File::open(path)?.read_exact(&mut start);
    path.is_file() && read().is_ok() && start == HEADER
}

/// A copy in memory of a ledger that is sound.
fn copy_of(path: &Path, access: OpenFlags) -> Result<Connection> {
    let original = Connection::open_with_flags(path, access)?;
    original.busy_timeout(LOCK_TIMEOUT)?;
    format::of(&original)?;
    let mut copy = Connection::open_in_memory()?;
    // One step holds one lock, so the copy is of a single moment.
    if Backup::new(&original, &mut copy)?.step(-1)? != StepResult::Done {
        bail!(Fault::Busy);
    }
    check_every_page(&copy)?;
    Ok(copy)
}

/// Does some work on the ledger, or on a copy if it cannot be saved. It then also gives a warning.
///
/// A read-only home or a full disk stops the saving, which a report can do without.
pub fn with_ledger<T>(
    env: &Environment,
    mut work: impl FnMut(Ledger) -> Result<T>,
) -> Result<(T, Option<String>)> {
    let error = match Ledger::open(env).and_then(&mut work) {
        Ok(done) => return Ok((done, None)),
        Err(error) => error,
    };
    match Ledger::open_unsaved(env).and_then(work) {
        Ok(done) => Ok((done, Some(format!("new history was not saved: {error:#}")))),
        Err(_) => Err(error),
    }
}
