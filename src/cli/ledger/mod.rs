//! The ledger: every call ever seen, in SQLite, so that history outlives its transcripts.
//!
//! It holds counts and no prices, so a new price applies to the past too. Taking in a line twice
//! changes nothing, which is what makes kills, rewrites and rival processes harmless.

mod claude;
mod cursor;
mod errors;
mod format;
mod health;
mod names;
mod row;
mod stamp;
mod unsaved;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::OwnFile;
use jiff::Timestamp;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use self::claude::Covered;
pub use self::claude::{Progress, Session, Skipped};
pub use self::cursor::*;
pub use self::errors::is_busy;
use self::errors::{Whose, explain};
use self::health::Health;
pub use self::unsaved::{is_database, with_ledger};

/// How long to wait for another process to finish its write.
const LOCK_TIMEOUT: Duration = Duration::from_secs(120);
/// The most memory that SQLite keeps pages in. It takes only what it needs.
const CACHE_KIB: i64 = 40 << 10;
/// Stands for the time of a call that has none. It comes before every real time.
const UNDATED: i64 = i64::MIN;

pub struct Ledger {
    db: Connection,
    /// The file that errors name.
    path: PathBuf,
    /// The Claude Code accounts that answers are about.
    covered: Covered,
    /// `None` for a ledger in memory.
    health: Option<Health>,
}

/// Which calls to read.
#[derive(Clone)]
pub enum Scope<'a> {
    All,
    Between(Range<Timestamp>),
    /// One chat with its subagents.
    Session(&'a str),
}

impl Ledger {
    /// Opens the ledger, creating it if need be. It covers the accounts in force.
    pub fn open(env: &Environment) -> Result<Self> {
        let path = env.file(OwnFile::Ledger);
        create_private(&path)?;
        let db = Connection::open(&path).map_err(Into::into);
        let health = Health::new(env, &path);
        Self::new(db, &path, Covered::in_force(env), Some(health))
    }

    fn new(
        db: Result<Connection>,
        path: &Path,
        covered: Covered,
        health: Option<Health>,
    ) -> Result<Self> {
        let mut ledger = Self {
            db: db.map_err(|error| explain(path, Whose::Ours, error))?,
            path: path.to_owned(),
            covered,
            health,
        };
        ledger.attempt(|db| {
            db.busy_timeout(LOCK_TIMEOUT)?;
            db.set_prepared_statement_cache_capacity(48);
            db.pragma_update(None, "cache_size", -CACHE_KIB)?;
            format::prepare(db)
        })?;
        Ok(ledger)
    }

    /// Fails if the ledger is damaged. Call it before a write. It is nearly always quick.
    pub fn verify_once(&mut self) -> Result<()> {
        let Some(health) = &mut self.health else {
            return Ok(());
        };
        let verdict = health.ensure_sound(&self.db);
        verdict.map_err(|error| explain(&self.path, Whose::Ours, error))
    }

    /// Fails if the ledger is damaged. It reads the whole file.
    pub fn check_every_page(&mut self) -> Result<()> {
        self.attempt(health::check_every_page)
    }

    /// Runs some work, and gives any failure the ledger's path and a way out.
    fn attempt<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let changes_before = self.db.total_changes();
        let done = work(&self.db).map_err(|error| explain(&self.path, Whose::Ours, error))?;
        if self.db.total_changes() != changes_before
            && let Some(health) = &mut self.health
        {
            health.note_our_write();
        }
        Ok(done)
    }
}

/// Creates the file for its owner alone, if it is not there.
fn create_private(path: &Path) -> Result<()> {
    // Closing a file drops all of this process's SQLite locks on it. So never open one that exists,
    // and let no other thread use a new one before it is closed.
    static CREATING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = CREATING.lock();
    if !path.exists() {
        let shown = path.display();
        files::open_private(path).with_context(|| {
            format!("could not create {shown} (check its folder's permissions)")
        })?;
    }
    Ok(())
}

/// Starts a write. It takes the lock at once: a reader that asks later is refused without waiting.
fn begin(db: &Connection) -> rusqlite::Result<Transaction<'_>> {
    Transaction::new_unchecked(db, TransactionBehavior::Immediate)
}
