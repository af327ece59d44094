//! What has been spent, in small files that the hook can read quickly.
//!
//! `refresh::spend` makes them from the ledger. Nothing else writes them.

pub mod request;

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::account::Account;
use super::chat;
use crate::hosts::{Host, claude};
use crate::settings::budget::Span;
use crate::sys::environment::Environment;
use crate::sys::files;
use crate::sys::paths::{AccountFile, ChatFile, OwnFile, OwnFolder};
use crate::units::money::Usd;
use crate::units::period::Period;

/// One account's spend in the periods that are running.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spend {
    pub totals: Option<Totals>,
    /// Cursor's on-demand spend in this cycle, summed from its calls.
    pub on_demand: Option<Total>,
    /// The periods whose totals leave out calls that could not be priced or read.
    pub partial_spans: Vec<Span>,
    /// Which Cursor account this is for, as the cached plan names it.
    pub cursor_account: Option<String>,
    /// The reading of the Cursor plan that this goes with. The calls are fetched once for each.
    pub plan_attempted_at: Option<Timestamp>,
    pub tracking_error: Option<TrackingError>,
}

impl Spend {
    pub fn load(env: &Environment, account: &Account) -> Self {
        files::read_json(&Self::path(env, account)).unwrap_or_default()
    }

    pub fn save(&self, env: &Environment, account: &Account) -> Result<()> {
        files::write_json(&Self::path(env, account), self)
    }

    fn path(env: &Environment, account: &Account) -> PathBuf {
        env.account_file(&key_of(account), AccountFile::Spend)
    }

    /// The spend in a period that is still running.
    pub fn total(&self, span: Span, now: Timestamp) -> Option<Total> {
        let total = match span {
            Span::Session => return None,
            Span::Cycle => self.on_demand?,
            Span::Day => self.totals?.day,
            Span::Week => self.totals?.week,
            Span::Month => self.totals?.month,
        };
        Some(total).filter(|total| total.period.contains(now))
    }
}

/// Spend in the local calendar's present day, week and month.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Totals {
    pub day: Total,
    pub week: Total,
    pub month: Total,
    /// Whether any of them leaves out calls that have no price.
    pub unpriced: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Total {
    pub period: Period,
    pub usd: Usd,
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
    /// Whether Cursor billed its latest request on top of the plan.
    pub is_on_demand: bool,
}

impl ChatCost {
    pub fn load(env: &Environment, account: &Account, chat_id: &str) -> Option<Self> {
        files::read_json(&Self::path(env, account.host(), chat_id))
    }

    pub fn save(&self, env: &Environment, host: Host, chat_id: &str) -> Result<()> {
        files::write_json(&Self::path(env, host, chat_id), self)
    }

    pub fn discard(env: &Environment, host: Host, chat_id: &str) -> Result<bool> {
        files::remove(&Self::path(env, host, chat_id))
    }

    fn path(env: &Environment, host: Host, chat_id: &str) -> PathBuf {
        chat::file(env, host, chat_id, ChatFile::Cost)
    }
}

/// Why the background could not bring the figures up to date. No one would see it otherwise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrackingError {
    pub message: String,
}

impl From<&anyhow::Error> for TrackingError {
    fn from(error: &anyhow::Error) -> Self {
        let message = format!("{error:#}");
        Self { message }
    }
}

impl TrackingError {
    /// The error of the first Claude Code account in force that has one.
    pub fn load(env: &Environment) -> Option<Self> {
        let mut accounts = claude::config_folders(env).into_iter().map(Account::Claude);
        accounts.find_map(|account| Spend::load(env, &account).tracking_error)
    }
}

/// Deletes every figure that a budget can be judged by.
pub fn discard_all(env: &Environment) -> Result<()> {
    let mut paths = vec![env.file(OwnFile::CursorPlan)];
    for (folder, ending) in [
        (OwnFolder::Accounts, <&str>::from(AccountFile::Spend)),
        (OwnFolder::Chats, <&str>::from(ChatFile::Cost)),
    ] {
        let is_figure = |name: &str| folder.has_our_name(name) && name.ends_with(ending);
        paths.extend(files::list(&env.subfolder(folder), is_figure));
    }
    for path in paths {
        files::remove(&path)?;
    }
    Ok(())
}

/// The text that an account's files are named after.
fn key_of(account: &Account) -> Cow<'_, str> {
    match account {
        Account::Cursor => Host::Cursor.key().into(),
        Account::Claude(folder) => folder.to_string_lossy(),
    }
}
