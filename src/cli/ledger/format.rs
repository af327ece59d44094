//! Creates the ledger's tables, and brings those of an older format up to date.
//!
//! To change the format, raise [`CURRENT`] and add an arm to [`step`]. A new ledger takes the later
//! steps too, so the schema files stay at format 2.

use anyhow::{Result, bail};
use rusqlite::Connection;

use super::errors::Fault;
use super::health::check_every_page;
use super::{begin, claude, cursor};

const CURRENT: i32 = 2;
/// The format of a file that has nothing in it.
const EMPTY: i32 = 0;
/// "CUsg", which tells a ledger from any other SQLite file.
const APPLICATION: i32 = 0x4355_7367;

/// Gives the database the current format. A kill leaves it either as it was or finished.
pub fn prepare(db: &Connection) -> Result<()> {
    match of(db)? {
        CURRENT => Ok(()),
        EMPTY => {
            // Empty tables are not worth a wait for the disk, and the first update syncs them.
            db.pragma_update(None, "synchronous", "OFF")?;
            upgrade(db)?;
            Ok(db.pragma_update(None, "synchronous", "FULL")?)
        }
        _ => {
            check_every_page(db)?;
            upgrade(db)
        }
    }
}

fn upgrade(db: &Connection) -> Result<()> {
    let change = begin(db)?;
    // Another process may have got there while this one waited.
    let mut format = of(db)?;
    while format < CURRENT {
        format = step(db, format)?;
        db.pragma_update(None, "user_version", format)?;
    }
    Ok(change.commit()?)
}

/// Takes the tables from one format to a later one, and gives its number.
fn step(db: &Connection, format: i32) -> Result<i32> {
    match format {
        EMPTY => {
            db.pragma_update(None, "application_id", APPLICATION)?;
            db.execute_batch(include_str!("schema.sql"))?;
            claude::create(db)?;
            cursor::create(db)?;
            Ok(2)
        }
        1 => {
            claude::upgrade_from_1(db)?;
            cursor::upgrade_from_1(db)?;
            Ok(2)
        }
        _ => bail!(Fault::NotALedger),
    }
}

/// The format of a database, if it is one that this program can read.
pub fn of(db: &Connection) -> Result<i32> {
    let mut select = db.prepare(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS tables \
         FROM pragma_application_id, pragma_user_version",
    )?;
    select
        .query_and_then([], recognise)?
        .next()
        .unwrap_or(Ok(EMPTY))
}

fn recognise(row: &rusqlite::Row) -> Result<i32> {
    let format = row.get("user_version")?;
    let is_empty = row.get::<_, i64>("tables")? == 0;
    match row.get("application_id")? {
        0 if format == EMPTY && is_empty => Ok(EMPTY),
        APPLICATION if (1..=CURRENT).contains(&format) => Ok(format),
        APPLICATION if format > CURRENT => bail!(Fault::Newer { format }),
        _ => bail!(Fault::NotALedger),
    }
}
