//! One Claude Code session: kept in the ledger, and summed as ruflo's cost-track sums it.

mod agentdb;
pub mod background;
mod record;
pub mod storing;

use std::path::Path;

use anyhow::{Result, bail};
use cursor_usage::sys::environment::Environment;

pub use self::record::Record;
use crate::claude::transcripts::{Transcript, locate};
use crate::cost::Summary;
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Progress, Scope, Session};
use crate::sys::usage_error::UsageError;

pub fn namespace(env: &Environment) -> &str {
    env.variable("TRACK_NAMESPACE").unwrap_or("cost-tracking")
}

pub fn is_dry_run(env: &Environment) -> bool {
    env.variable("TRACK_DRY_RUN") == Some("1")
}

/// The session that a user names by its transcript's path, its id or the start of its id.
pub fn find_session(env: &Environment, name: &Path) -> Result<Option<Transcript>> {
    if let Ok(transcript) = Transcript::at(name)
        && transcript.metadata.is_file()
    {
        return Ok(Some(transcript));
    }
    let mut found = locate::by_prefix(env, &name.to_string_lossy());
    if found.len() > 1 {
        bail!(ambiguous_session(name));
    }
    Ok(found.pop())
}

pub fn unknown_session(name: &Path) -> UsageError {
    let name = name.display();
    UsageError(format!(
        "could not find the session {name}; give a transcript's path or a session's id"
    ))
}

pub fn ambiguous_session(name: &Path) -> UsageError {
    let name = name.display();
    UsageError(format!(
        "several sessions have an id that starts with {name}; give more of it"
    ))
}

/// Takes in what is new in the session of this main transcript, and gives its record.
pub fn track(
    env: &Environment,
    ledger: &mut Ledger,
    prices: &Prices,
    main: &Transcript,
    progress: Progress,
) -> Result<Record> {
    let skipped = ledger.sync(&locate::session(main), progress)?;
    let session = ledger.session(main)?;
    let summary = summary(ledger, prices, main, &session)?;
    Ok(Record::new(
        session,
        summary,
        skipped,
        prices.basis(),
        env.now,
    ))
}

/// What a session has cost, with its subagents, as of the last sync.
pub fn summary(
    ledger: &mut Ledger,
    prices: &Prices,
    main: &Transcript,
    session: &Session,
) -> Result<Summary> {
    // Lines that name no session are kept under the file's name.
    let by_path = main.session_by_path();
    let mut entries = ledger.entries(Scope::Session(&by_path), prices)?;
    if let Some(id) = session.id.as_ref().filter(|id| **id != by_path) {
        entries.extend(ledger.entries(Scope::Session(id), prices)?);
    }
    Ok(Summary::of(&entries))
}
