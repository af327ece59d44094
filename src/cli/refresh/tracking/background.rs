//! Copying a session's record to its project's AgentDB after a turn.
//!
//! No budget depends on this, so a failure is kept for `doctor` and is not announced.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::{AccountFile, Lock};

use super::Record;
use super::agentdb::{AgentDb, Ruflo};
use crate::claude::transcripts::Transcript;
use crate::cost::prices::Prices;
use crate::ledger::Ledger;

/// Claude Code may write a turn's last lines after its hook has run.
const TRANSCRIPT_DELAY: Duration = Duration::from_secs(1);
const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

/// Uses only a ruflo that is installed: the background never downloads and runs a package.
pub fn copy_to_agentdb(env: &Environment, transcript: &Path) -> Result<()> {
    let Some(ruflo) = Ruflo::on_path(env) else {
        return Ok(());
    };
    if super::is_dry_run(env) {
        return Ok(());
    }
    std::thread::sleep(TRANSCRIPT_DELAY);
    // One at a time, so that an older record never replaces a newer one.
    let _lock = files::lock(env, Lock::Share, LOCK_TIMEOUT)?;
    let Some(record) = current_record(&env.later(), transcript)? else {
        return Ok(());
    };
    let project = env.path_variable("CLAUDE_PROJECT_DIR");
    let folders = [project.as_deref(), record.cwd.as_deref().map(Path::new)];
    let Some(agentdb) = AgentDb::find(env, folders.into_iter().flatten()) else {
        return Ok(());
    };
    let stored = agentdb.store(env, &ruflo, super::namespace(env), &record);
    match &stored {
        Ok(()) => _ = files::remove(&failure_file(env))?,
        Err(error) => files::write_json(&failure_file(env), &format!("{error:#}"))?,
    }
    stored
}

/// Why the last record did not reach AgentDB, if it did not.
pub fn last_failure(env: &Environment) -> Option<String> {
    files::read_json(&failure_file(env))
}

/// Every account uses the same ruflo, so they share this file.
fn failure_file(env: &Environment) -> PathBuf {
    env.account_file("", AccountFile::AgentDbError)
}

/// `None` for a session that has made no call yet.
fn current_record(env: &Environment, transcript: &Path) -> Result<Option<Record>> {
    let Ok(main) = Transcript::at(transcript) else {
        return Ok(None);
    };
    let prices = Prices::load(env)?;
    let record = super::track(env, &mut Ledger::open(env)?, &prices, &main, &mut |_, _| {})?;
    Ok(Some(record).filter(|record| record.message_count > 0))
}
