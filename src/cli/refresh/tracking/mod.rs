//! One Claude Code session: kept in the ledger, and summed as ruflo's cost-track sums it.

pub mod agentdb;
pub mod background;
mod record;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

pub use self::record::Record;
use crate::claude::transcripts::{Transcript, locate};
use crate::cost::Summary;
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Progress, Scope};

pub fn namespace(env: &Environment) -> &str {
    env.variable("TRACK_NAMESPACE").unwrap_or("cost-tracking")
}

pub fn is_dry_run(env: &Environment) -> bool {
    env.variable("TRACK_DRY_RUN") == Some("1")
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
    // Lines that name no session are kept under the file's name.
    let by_path = main.session_by_path();
    let mut entries = ledger.entries(Scope::Session(&by_path), prices)?;
    if let Some(id) = session.id.as_ref().filter(|id| **id != by_path) {
        entries.extend(ledger.entries(Scope::Session(id), prices)?);
    }
    Ok(Record::new(
        session,
        Summary::of(&entries),
        skipped,
        prices.basis(),
        env.now,
    ))
}
