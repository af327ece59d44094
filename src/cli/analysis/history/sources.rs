//! Where calls are read from, once they are up to date.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::Cache;
use jiff::Timestamp;

use super::{ChatId, TimeRange};
use crate::cost::prices::Prices;
use crate::cost::{Call, Entry};
use crate::ledger::{CursorAccount, Ledger, Scope, Skipped};

/// How far the loading has come.
#[derive(Clone, Copy)]
pub enum Progress {
    /// Bytes of Claude Code's transcripts.
    Scanned { done: u64, total: u64 },
    /// Calls that have come from Cursor.
    Fetched { calls: u64 },
}

/// With `--from`, one ledger holds both hosts' calls.
pub type SharedLedger = Rc<RefCell<Ledger>>;

/// `None` is a host that is not wanted, not in use or could not be read.
#[derive(Default)]
pub struct Sources {
    pub cursor: Option<CursorLedger>,
    pub claude: Option<SharedLedger>,
    /// Cursor's calls from CSV exports.
    pub exported: Vec<Call>,
}

pub struct CursorLedger {
    pub ledger: SharedLedger,
    pub account: CursorAccount,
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

impl Sources {
    pub fn claude(&self) -> Option<RefMut<'_, Ledger>> {
        Some(self.claude.as_ref()?.borrow_mut())
    }

    /// Cursor's, then Claude Code's.
    pub fn entries(&self, range: TimeRange, prices: &Prices) -> Result<Vec<Entry>> {
        let exported = self.exported.iter();
        let mut entries = Entry::sum_up(exported.filter(|call| range.contains(call.time)));
        if let Some(CursorLedger { ledger, account }) = &self.cursor {
            let found = ledger.borrow_mut().cursor_entries(*account, scope(range))?;
            append(&mut entries, found);
        }
        if let Some(mut ledger) = self.claude() {
            append(&mut entries, ledger.entries(scope(range), prices)?);
        }
        Ok(entries)
    }

    /// Cursor's, then Claude Code's. Where `chat` is given, the others are not even read.
    pub fn calls(
        &self,
        range: TimeRange,
        chat: Option<&ChatId>,
        prices: &Prices,
    ) -> Result<Vec<Call>> {
        let scope = || chat.map_or(scope(range), |chat| Scope::Session(&chat.id));
        let mut calls = self.exported.clone();
        if let Some(CursorLedger { ledger, account }) = &self.cursor {
            let found = ledger.borrow_mut().cursor_calls(*account, scope())?;
            append(&mut calls, found);
        }
        if let Some(mut ledger) = self.claude() {
            append(&mut calls, ledger.calls(scope(), prices)?);
        }
        calls.retain(|call| range.contains(call.time));
        Ok(calls)
    }
}

fn scope<'a>(range: TimeRange) -> Scope<'a> {
    if range == TimeRange::ALL {
        return Scope::All;
    }
    let start = range.start.unwrap_or(Timestamp::MIN);
    Scope::Between(start..range.end.unwrap_or(Timestamp::MAX))
}

/// Most users have one host, and its long list is then moved, not copied.
fn append<T>(list: &mut Vec<T>, more: Vec<T>) {
    if list.is_empty() {
        *list = more;
    } else {
        list.extend(more);
    }
}
