//! Where calls are read from: the ledger, once it is up to date.

use std::cell::RefCell;
use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use jiff::Timestamp;

use super::{Query, TimeRange};
use crate::claude::transcripts::locate;
use crate::cost::Entry;
use crate::cost::prices::Prices;
use crate::ledger::{Account, Ledger, Scope, Skipped, with_ledger};
use crate::refresh::cursor_history;
use crate::sys::threads::joined;

/// How far the loading has come.
#[derive(Clone, Copy)]
pub enum Progress {
    /// Bytes of Claude Code's transcripts.
    Scanned { done: u64, total: u64 },
    /// Calls that have come from Cursor.
    Fetched { calls: u64 },
}

#[derive(Default)]
pub struct Sources {
    cursor: Option<(RefCell<Ledger>, Account)>,
    claude: Option<RefCell<Ledger>>,
}

/// The sources, and what was learned in opening them.
#[derive(Default)]
pub struct Opened {
    pub sources: Sources,
    pub prices: Prices,
    pub plan: Option<Cache>,
    pub skipped: Skipped,
    pub failures: Vec<Failure>,
}

/// Why a host could not be read at all.
pub struct Failure {
    pub host: Host,
    pub error: anyhow::Error,
}

/// Fetches Cursor's new calls on a second thread while this one reads Claude Code's.
pub fn open(
    env: &Environment,
    query: &Query,
    progress: &mut dyn FnMut(Progress),
) -> Result<Opened> {
    let mut opened = Opened::default();
    let fetched = thread::scope(|scope| {
        let (page_sizes, arrivals) = mpsc::channel();
        let fetch = scope.spawn(move || {
            let arrived = |calls| _ = page_sizes.send(calls);
            cursor_history::update(env, query.source, &query.zone, &arrived)
        });
        if query.wants(Host::Claude)
            && let Err(error) = opened.scan_transcripts(env, progress)
        {
            let host = Host::Claude;
            opened.failures.push(Failure { host, error });
        }
        let mut calls = 0;
        for page_size in arrivals {
            calls += page_size as u64;
            progress(Progress::Fetched { calls });
        }
        joined(fetch)
    });
    match fetched {
        Ok(None) => {}
        Ok(Some(updated)) => {
            opened.sources.cursor = Some((updated.ledger.into(), updated.account));
            opened.plan = updated.plan;
            opened.skipped.warnings.extend(updated.warnings);
            opened.skipped.warnings.dedup();
        }
        Err(error) => {
            let host = Host::Cursor;
            opened.failures.push(Failure { host, error });
        }
    }
    Ok(opened)
}

impl Opened {
    fn scan_transcripts(
        &mut self,
        env: &Environment,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        self.prices = Prices::load(env)?;
        let listing = locate::all(env);
        let mut scanned = |done, total| progress(Progress::Scanned { done, total });
        let (ledger, unsaved) = with_ledger(env, |mut ledger| {
            self.skipped = ledger.sync(&listing, &mut scanned)?;
            Ok(ledger)
        })?;
        self.skipped.warnings.extend(unsaved);
        self.sources.claude = Some(ledger.into());
        Ok(())
    }
}

impl Sources {
    /// Cursor's, then Claude Code's.
    pub fn entries(&self, range: TimeRange, prices: &Prices) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        if let Some((ledger, account)) = &self.cursor {
            entries = ledger.borrow_mut().cursor_entries(*account, scope(range))?;
        }
        if let Some(ledger) = &self.claude {
            entries.extend(ledger.borrow_mut().entries(scope(range), prices)?);
        }
        Ok(entries)
    }
}

fn scope(range: TimeRange) -> Scope<'static> {
    if range == TimeRange::ALL {
        return Scope::All;
    }
    let start = range.start.unwrap_or(Timestamp::MIN);
    Scope::Between(start..range.end.unwrap_or(Timestamp::MAX))
}
