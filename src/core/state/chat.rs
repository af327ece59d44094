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
    /// When advice was last due. Cleared by compaction.
    pub heard_at: Option<Timestamp>,
    /// Remembered, because not every event shows it.
    pub max_mode: bool,
    /// The last start or prompt answered, to know it when a second copy of the hook fires.
    pub last_turn: Option<(String, Timestamp)>,
    pub rungs: BTreeMap<String, Level>,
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

    /// A budget that has climbed a rung since this chat last heard. Each rung is given once.
    pub fn next_rung(&mut self, standings: &[BudgetStatus]) -> Option<BudgetStatus> {
        // A new amount or a new period starts the ladder again.
        let key = |standing: &BudgetStatus| {
            let since = standing.since.map_or(0, Timestamp::as_second);
            format!(
                "{} {} {since}",
                standing.period.key(),
                standing.budget_usd.nanos()
            )
        };
        let heard = |standing| self.rungs.get(&key(standing)).copied().unwrap_or(Level::Ok);
        let climbed = standings
            .iter()
            .find(|standing| standing.level > heard(standing))?;
        let period = climbed.period.key();
        self.rungs.retain(|old, _| !old.starts_with(period));
        self.rungs.insert(key(climbed), climbed.level);
        Some(*climbed)
    }
}

/// Ids come from the host, so they are hashed before they become file names.
pub fn stem(host: Host, id: &str) -> String {
    fingerprint(&[host.key(), id].concat())
}

pub fn file(env: &Environment, host: Host, id: &str, file: ChatFile) -> PathBuf {
    env.chat_file(&[host.key(), id].concat(), file)
}

pub enum Claim {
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

/// Never waits.
pub fn claim(path: &Path) -> Claim {
    let Ok(file) = files::open_private(path) else {
        return Claim::Unwritable;
    };
    // Some network drives cannot lock at all, and a rare double reminder beats none.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Claim::Busy;
    }
    let mut json = Vec::with_capacity(512);
    let read = (&file).take(STATE_LIMIT).read_to_end(&mut json);
    let chat = read
        .ok()
        .and_then(|_| serde_json::from_slice(&json).ok())
        .unwrap_or_default();
    Claim::Held(Held { file, chat })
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
