//! Brings Claude Code's tables from format 1 to format 2.
//!
//! Format 1 knew no account, branch or subagent, so its calls get origins without them. It keeps no
//! bookmark, so that each transcript that still exists is read again and fills these in.

use anyhow::Result;
use rusqlite::{Connection, named_params};

use super::origins::NUMBER_BITS;
use super::sessions::Projects;
use super::totals;
use crate::cost::UNKNOWN;
use crate::ledger::names::add_name;

const SET_ASIDE: &str = "
    DROP VIEW calls_by_message;
    DROP INDEX calls_by_prompt;
    DROP INDEX calls_by_state;
    DROP TABLE totals;
    DROP TABLE thresholds;
    DROP TABLE files;
    ALTER TABLE sessions RENAME TO old_sessions;
    ALTER TABLE calls RENAME TO old_calls;";

const COPY_SESSIONS: &str = "
    INSERT INTO sessions (id, folder, folder_rank, started, ended)
    SELECT id, project, project_rank, started, ended FROM old_sessions";

const MAKE_ORIGINS: &str = "
    INSERT INTO origins (session, subagent)
    SELECT DISTINCT session, iif(sidechain, :unnamed, NULL) FROM old_calls";

const COPY_CALLS: &str = "
    INSERT INTO calls (
      id, slot, payer_rank, shares, counted, key, started, reported, sidechain, finished, draft,
      model, input, output, cache_write, cache_write_1h, cache_read, searches, fast, us_only, extras
    )
    SELECT
      (origins.id << :number_bits) + row_number() OVER (PARTITION BY origins.id ORDER BY started),
      old_calls.id, claim, shares, counted, key, started, reported, sidechain, finished, draft,
      model, input, output, cache_write, cache_write_1h, cache_read, searches, fast, us_only, extras
    FROM old_calls JOIN origins
      ON origins.session = old_calls.session AND subagent IS iif(sidechain, :unnamed, NULL)";

pub fn upgrade_from_1(db: &Connection) -> Result<()> {
    db.execute_batch(SET_ASIDE)?;
    super::create(db)?;
    db.execute(COPY_SESSIONS, [])?;
    find_projects(db)?;
    let unnamed = add_name(db, UNKNOWN)?;
    db.execute(MAKE_ORIGINS, named_params! {":unnamed": unnamed})?;
    let values = named_params! {":unnamed": unnamed, ":number_bits": NUMBER_BITS};
    db.execute(COPY_CALLS, values)?;
    db.execute_batch("DROP TABLE old_sessions; DROP TABLE old_calls;")?;
    totals::rebuild(db)
}

fn find_projects(db: &Connection) -> Result<()> {
    let mut select = db.prepare("SELECT id, project FROM old_sessions WHERE project NOT NULL")?;
    let mut update = db.prepare("UPDATE sessions SET project = ? WHERE id = ?")?;
    let mut projects = Projects::default();
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let folder: String = row.get("project")?;
        update.execute((projects.of(&folder), row.get::<_, i64>("id")?))?;
    }
    Ok(())
}
