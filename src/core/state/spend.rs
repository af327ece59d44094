//! What has been spent, in small files that the background makes from the ledger.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::account::Account;
use super::chat;
use crate::hosts::Host;
use crate::settings::budget::Span;
use crate::sys::environment::Environment;
use crate::sys::files::{self, CacheFile};
use crate::sys::paths::{ChatFile, OwnFile};
use crate::units::money::Usd;
use crate::units::period::Period;

/// One account's spend in the present day, week and month.
#[derive(Clone, Debug, Default)]
pub struct Spend {
    pub totals: Option<Totals>,
    pub tracking_error: Option<TrackingError>,
}

impl Spend {
    pub fn load(env: &Environment, account: &Account) -> Self {
        match account {
            Account::Cursor => Self::default(),
            Account::Claude(_) => Self {
                totals: Totals::load(env),
                tracking_error: TrackingError::load(env),
            },
        }
    }

    /// The spend in a day, week or month that is still running.
    pub fn total(&self, span: Span, now: Timestamp) -> Option<Total> {
        let total = match span {
            Span::Cycle | Span::Session => return None,
            Span::Day => self.totals?.day,
            Span::Week => self.totals?.week,
            Span::Month => self.totals?.month,
        };
        Some(total).filter(|total| total.period.contains(now))
    }
}

/// What one chat has cost, with its subagents, and what it costs to go on.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChatCost {
    pub usd: Usd,
    /// Whether `usd` leaves out calls that have no price.
    pub unpriced: bool,
    /// The context of its latest call. Cursor does not show this.
    pub context_tokens: Option<u64>,
    /// What one more step costs. In Cursor a step is a whole request.
    pub step_usd: Option<Usd>,
    /// What a step cost when the chat was new.
    pub fresh_step_usd: Option<Usd>,
    /// Whether its latest request was in Cursor's Max Mode.
    pub max_mode: bool,
}

impl ChatCost {
    pub fn load(env: &Environment, account: &Account, chat_id: &str) -> Option<Self> {
        files::read_json(&chat::file(env, account.host(), chat_id, ChatFile::Cost))
    }

    pub fn save(self, env: &Environment, session_id: &str) -> Result<()> {
        files::write_json(
            &chat::file(env, Host::Claude, session_id, ChatFile::Cost),
            &self,
        )
    }

    pub fn discard(env: &Environment, session_id: &str) -> Result<bool> {
        files::remove(&chat::file(env, Host::Claude, session_id, ChatFile::Cost))
    }
}

/// Spend in the local calendar's present day, week and month.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Totals {
    pub day: Total,
    pub week: Total,
    pub month: Total,
    pub unpriced: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Total {
    pub period: Period,
    pub usd: Usd,
}

impl CacheFile for Totals {
    const FILE: OwnFile = OwnFile::ClaudeTotals;
}

/// Why the last tracking in the background failed, which no one would otherwise see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrackingError {
    pub message: String,
}

impl CacheFile for TrackingError {
    const FILE: OwnFile = OwnFile::ClaudeTrackingError;
}
