//! Totalling a session for `track`, and storing it in the ledger and the project's AgentDB.

use std::path::Path;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

use super::agentdb::{AgentDb, Ruflo};
use super::{Record, track};
use crate::claude::transcripts::Transcript;
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Progress};

pub struct Storing<'a> {
    pub project: &'a Path,
    pub namespace: &'a str,
    pub dry_run: bool,
    /// Claude Code's sandbox lets no command write to our folder. Its hooks run outside it.
    pub sandboxed: bool,
}

/// A session's record, and what became of it.
pub struct Tracked {
    pub record: Record,
    /// `namespace:key`.
    pub address: String,
    pub stored_in: Vec<&'static str>,
    pub failures: Vec<anyhow::Error>,
    pub dry_run: bool,
    pub is_left_to_the_hook: bool,
}

pub fn track_and_store(
    env: &Environment,
    prices: &Prices,
    main: &Transcript,
    storing: &Storing,
    progress: Progress,
) -> Result<Tracked> {
    let ledger = if storing.dry_run {
        Ledger::open_unsaved(env)
    } else {
        Ledger::open(env)
    };
    let mut track_in = |mut ledger| track(env, &mut ledger, prices, main, progress);
    let (record, in_ledger) = match ledger.and_then(&mut track_in) {
        Ok(record) => (record, Ok(())),
        // The transcripts alone still give the figures.
        Err(error) => (track_in(Ledger::blank(env)?)?, Err(error)),
    };
    let mut tracked = Tracked {
        address: format!("{}:{}", storing.namespace, record.key()),
        record,
        stored_in: Vec::new(),
        failures: Vec::new(),
        dry_run: storing.dry_run,
        is_left_to_the_hook: false,
    };
    if storing.dry_run {
        tracked.failures.extend(in_ledger.err());
    } else if storing.sandboxed && in_ledger.is_err() {
        tracked.is_left_to_the_hook = true;
    } else {
        tracked.note("ledger", in_ledger);
        tracked.store_in_agentdb(env, storing);
    }
    Ok(tracked)
}

impl Tracked {
    fn store_in_agentdb(&mut self, env: &Environment, storing: &Storing) {
        let mut folders = vec![storing.project];
        folders.extend(self.record.cwd.as_deref().map(Path::new));
        folders.push(Path::new("."));
        if let Some(agentdb) = AgentDb::find(env, folders) {
            let stored = Ruflo::on_path_or_npx(env)
                .and_then(|ruflo| agentdb.store(env, &ruflo, storing.namespace, &self.record));
            self.note("AgentDB", stored);
        }
    }

    fn note(&mut self, place: &'static str, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.stored_in.push(place),
            Err(error) => self.failures.push(error),
        }
    }
}
