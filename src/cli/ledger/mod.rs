//! The ledger: every call ever seen, in SQLite, so that history outlives its transcripts.
//!
//! It holds counts and no prices, so a new price applies to the past too. Taking in a line twice
//! changes nothing, which is what makes kills, rewrites and rival processes harmless.

mod claude;
mod cursor;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, ToSql};

pub use self::claude::{Progress, Skipped};
pub use self::claude::{Scope, Session};
pub use self::cursor::Account;
use crate::cost::Id;
use cursor_usage::sys::paths::OwnFile;

const VERSION: i32 = 1;
/// "CUsg", which tells a ledger from any other SQLite file.
const APPLICATION: i32 = 0x4355_7367;
const PATIENCE: Duration = Duration::from_secs(120);
const DAMAGED: &str = "it is damaged and was left alone; restore a copy, or move it away to start \
                       again from the history that remains";

pub struct Ledger {
    db: Connection,
    path: PathBuf,
    verified: bool,
}

impl Ledger {
    /// Opens the ledger, creating it if need be.
    pub fn open(env: &Environment) -> Result<Self> {
        let path = location(env);
        // Closing a file drops all of this process's SQLite locks on it, so leave an old one shut,
        // and let no other thread use a new one before it is.
        static CREATING: Mutex<()> = Mutex::new(());
        let creating = CREATING.lock();
        if !path.exists() {
            files::open_private(&path).with_context(|| {
                format!(
                    "could not create {} (check its folder's permissions)",
                    path.display()
                )
            })?;
        }
        drop(creating);
        Self::connect(&path, &path)
    }

    /// The ledger as it stands, for changes that are never saved. Works in a read-only home.
    pub fn open_unsaved(env: &Environment) -> Result<Self> {
        let path = location(env);
        let mut copy = Self::blank(env)?;
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            let mut original = Self::connect(&path, &path)?;
            original.attempt(|db| {
                // One step holds one lock, so the copy is of a single moment.
                match rusqlite::backup::Backup::new(db, &mut copy.db)?.step(-1)? {
                    rusqlite::backup::StepResult::Done => Ok(()),
                    _ => bail!("another process keeps it locked"),
                }
            })?;
        }
        Ok(copy)
    }

    /// An empty ledger that is never saved.
    pub fn blank(env: &Environment) -> Result<Self> {
        Self::connect(Path::new(":memory:"), &location(env))
    }

    fn connect(file: &Path, path: &Path) -> Result<Self> {
        let db = Connection::open(file).map_err(|error| explain(path, error.into()))?;
        let mut ledger = Self {
            db,
            path: path.to_owned(),
            verified: false,
        };
        ledger.attempt(|db| {
            db.busy_timeout(PATIENCE)?;
            db.set_prepared_statement_cache_capacity(32);
            let version = read_version(db)?;
            db.pragma_update(None, "cache_size", -32 << 10)?;
            if version == 0 { create(db) } else { Ok(()) }
        })?;
        Ok(ledger)
    }

    pub fn verify_once(&mut self) -> Result<()> {
        if !self.verified {
            self.attempt(verify)?;
            self.verified = true;
        }
        Ok(())
    }

    /// Runs some work, and gives any failure the ledger's path and a way out.
    fn attempt<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        work(&self.db).map_err(|error| explain(&self.path, error))
    }
}

/// A read-only home or a full disk stops the saving, which a report can do without. The work is
/// then done on a copy, and comes with a warning.
pub fn with_ledger<T>(
    env: &Environment,
    mut work: impl FnMut(Ledger) -> Result<T>,
) -> Result<(T, Option<String>)> {
    let error = match Ledger::open(env).and_then(&mut work) {
        Ok(done) => return Ok((done, None)),
        Err(error) => error,
    };
    let warning = format!("new history was not saved: {error:#}");
    Ok((
        Ledger::open_unsaved(env).and_then(work).or(Err(error))?,
        Some(warning),
    ))
}

fn location(env: &Environment) -> PathBuf {
    env.file(OwnFile::Ledger)
}

fn create(db: &Connection) -> Result<()> {
    // Empty tables are not worth a wait for the disk, and the first update syncs them anyway.
    db.pragma_update(None, "synchronous", "OFF")?;
    let change = begin(db)?;
    // Another process may have got there while this one waited.
    if read_version(db)? == 0 {
        db.execute_batch(include_str!("schema.sql"))?;
        db.pragma_update(None, "application_id", APPLICATION)?;
        db.pragma_update(None, "user_version", VERSION)?;
    }
    change.commit()?;
    Ok(db.pragma_update(None, "synchronous", "FULL")?)
}

/// Reads every page. Otherwise SQLite notices damage only in the pages that it needs.
fn verify(db: &Connection) -> Result<()> {
    let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(verdict == "ok", DAMAGED);
    Ok(())
}

/// Takes the write lock at once: a reader that asks for it later is refused without waiting.
fn begin(db: &Connection) -> rusqlite::Result<rusqlite::Transaction<'_>> {
    rusqlite::Transaction::new_unchecked(db, rusqlite::TransactionBehavior::Immediate)
}

/// 0 for an empty file.
fn read_version(db: &Connection) -> Result<i32> {
    let query = "SELECT *, (SELECT count(*) FROM sqlite_schema) \
                 FROM pragma_application_id, pragma_user_version";
    match db.query_row(query, [], |row| <(i32, i32, i32)>::try_from(row))? {
        (0, 0, 0) => Ok(0),
        (APPLICATION, VERSION, _) => Ok(VERSION),
        (APPLICATION, version, _) if version > VERSION => bail!(
            "it is from a newer cursor-usage (format {version}; this one reads {VERSION}) and was \
             left alone; update cursor-usage"
        ),
        _ => bail!("it is not a ledger, and was left alone; move it away"),
    }
}

fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    let advice =
        error
            .downcast_ref()
            .map(|cause: &rusqlite::Error| match cause.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy) => "try again when the process that is using it ends",
                Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied)
                | Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                    "check its folder's permissions and free space"
                }
                _ => DAMAGED,
            });
    match advice {
        Some(advice) => anyhow!("could not use {} ({error}): {advice}", path.display()),
        None => anyhow!("could not use {}: {error}", path.display()),
    }
}

impl ToSql for Id {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(slot)
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}
