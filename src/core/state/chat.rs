//! What each chat has been told, in one small file per chat.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::told::Modes;
use crate::hosts::Host;
use crate::settings::budget::{BudgetStatus, Level};
use crate::sys::environment::Environment;
use crate::sys::files;
use crate::sys::fingerprint::fingerprint;
use crate::sys::paths::ChatFile;

const STATE_LIMIT: u64 = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Chat {
    pub place: Option<Place>,
    pub told: Modes,
    /// When advice was last due.
    pub heard_at: Option<Timestamp>,
    /// The model last named. It is remembered because not every event names one.
    pub model: Option<String>,
    pub is_subagent: bool,
    /// It has started or resumed, and has been sent nothing since.
    pub awaits_first_prompt: bool,
    /// The last start or prompt that was answered, to know it when a second copy of the hook fires.
    pub last_answered: Option<Answered>,
    /// The highest level that the chat has heard of, for each budget.
    #[serde(alias = "rungs")]
    pub budget_levels: BTreeMap<String, Level>,
    /// The size of context that the user was last told the chat has passed.
    pub context_told: u64,
    /// Whether the user was told that the chat's requests have become expensive.
    pub expense_told: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    /// A fingerprint of the event and of the advice.
    pub mark: String,
    pub at: Timestamp,
}

/// Which workspace a Cursor chat belongs to, for attributing its cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub id: String,
    pub workspace: String,
}

impl Chat {
    /// A chat's state without taking its lock. Damaged state counts as none.
    pub fn peek(path: &Path) -> Option<Self> {
        files::read_json(path)
    }

    /// Makes the advice and the budget warnings due again, as when the chat has lost them.
    pub fn forget(&mut self) {
        self.heard_at = None;
        self.budget_levels.clear();
    }

    /// A budget that has reached a level which this chat has not heard of. It now counts as heard.
    pub fn next_budget_warning(&mut self, statuses: &[BudgetStatus]) -> Option<BudgetStatus> {
        let status = statuses.iter().find(|status| {
            let heard = self.budget_levels.get(&budget_key(status));
            status.level > *heard.unwrap_or(&Level::Ok)
        })?;
        let period = status.period.key();
        self.budget_levels.retain(|old, _| !old.starts_with(period));
        self.budget_levels.insert(budget_key(status), status.level);
        Some(*status)
    }
}

/// A new amount or a new period gives a new key, so its warnings start again.
fn budget_key(status: &BudgetStatus) -> String {
    let since = status.since.map_or(0, Timestamp::as_second);
    let amount = status.budget_usd.nanos();
    format!("{} {amount} {since}", status.period.key())
}

/// Ids come from the host, so they are hashed before they become file names.
pub fn stem(host: Host, id: &str) -> String {
    fingerprint(&[host.key(), id].concat())
}

pub fn file(env: &Environment, host: Host, id: &str, file: ChatFile) -> PathBuf {
    env.chat_file(&[host.key(), id].concat(), file)
}

pub enum LockedChat {
    Held(Held),
    /// A parallel run is answering for this chat.
    Busy,
    /// Nothing can be remembered, as on a read-only disk.
    Unwritable,
}

/// A chat's state, locked until dropped.
pub struct Held {
    file: File,
    pub chat: Chat,
}

/// Locks a chat's state and reads it. This never waits.
pub fn lock(path: &Path) -> LockedChat {
    let Ok(file) = files::open_private(path) else {
        return LockedChat::Unwritable;
    };
    // Some network drives cannot lock at all, and a rare double reminder beats none.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return LockedChat::Busy;
    }
    let mut json = Vec::with_capacity(512);
    let read = (&file).take(STATE_LIMIT).read_to_end(&mut json);
    let chat = read
        .ok()
        .and_then(|_| serde_json::from_slice(&json).ok())
        .unwrap_or_default();
    LockedChat::Held(Held { file, chat })
}

impl Held {
    /// Writes in place, and only on a change.
    pub fn store(mut self, chat: &Chat) -> io::Result<()> {
        if *chat == self.chat {
            return Ok(());
        }
        let json = serde_json::to_vec(chat)?;
        let old_length = self.file.stream_position()?;
        self.file.rewind()?;
        self.file.write_all(&json)?;
        if old_length > json.len() as u64 {
            self.file.set_len(json.len() as u64)
        } else {
            Ok(())
        }
    }
}
