//! Opens this machine's history, and brings it up to date.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use super::Query;
use super::sources::{CursorLedger, Failure, Opened, Progress};
use crate::claude::transcripts::locate;
use crate::cost::prices::Prices;
use crate::ledger::with_ledger;
use crate::refresh::cursor_history::{self, Updated};
use crate::sys::threads::joined;

/// Fetches Cursor's new calls on a second thread while this one reads Claude Code's.
pub fn open(env: &Environment, query: &Query, progress: &mut dyn FnMut(Progress)) -> Opened {
    let mut opened = Opened::default();
    let fetched = thread::scope(|scope| {
        let (page_sizes, arrivals) = mpsc::channel();
        let fetching = scope.spawn(move || fetch(env, query, &|size| _ = page_sizes.send(size)));
        if query.wants(Host::Claude)
            && let Err(error) = scan(env, &mut opened, progress)
        {
            let host = Host::Claude;
            opened.failures.push(Failure { host, error });
        }
        // This loop ends when the fetch does.
        let mut calls = 0;
        for page_size in arrivals {
            calls += page_size as u64;
            progress(Progress::Fetched { calls });
        }
        joined(fetching)
    });
    match fetched {
        Ok(None) => {}
        Ok(Some(updated)) => {
            opened.sources.cursor = Some(CursorLedger {
                ledger: Rc::new(RefCell::new(updated.ledger)),
                account: updated.account,
            });
            opened.plan = updated.plan;
            opened.skipped.warnings.extend(updated.warnings);
            // Both hosts warn when the ledger cannot be saved.
            opened.skipped.warnings.dedup();
        }
        Err(error) => {
            let host = Host::Cursor;
            opened.failures.push(Failure { host, error });
        }
    }
    opened
}

fn fetch(env: &Environment, query: &Query, arrived: &dyn Fn(usize)) -> Result<Option<Updated>> {
    if query.stored_only && query.wants(Host::Cursor) {
        return cursor_history::stored(env);
    }
    if query.refetch {
        return cursor_history::refetch(env, &query.zone, arrived);
    }
    cursor_history::update(env, query.source, &query.zone, arrived)
}

fn scan(env: &Environment, opened: &mut Opened, progress: &mut dyn FnMut(Progress)) -> Result<()> {
    opened.prices = Prices::load(env)?;
    let listing = locate::all(env);
    let mut scanned = |done, total| progress(Progress::Scanned { done, total });
    let (ledger, unsaved) = with_ledger(env, |mut ledger| {
        opened.skipped = ledger.sync(&listing, &mut scanned)?;
        Ok(ledger)
    })?;
    opened.skipped.warnings.extend(unsaved);
    opened.sources.claude = Some(Rc::new(RefCell::new(ledger)));
    Ok(())
}
