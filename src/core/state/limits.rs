//! Claude Code's limits, as the status line last saw them.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::chat;
use crate::hosts::Host;
use crate::sys::environment::Environment;
use crate::sys::files::{self, CacheFile};
use crate::sys::paths::{ChatFile, OwnFile};
use crate::units::period::Period;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub five_hour: Option<Limit>,
    pub seven_day: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limit {
    pub used_pct: f64,
    pub period: Period,
}

impl CacheFile for Limits {
    const FILE: OwnFile = OwnFile::ClaudeLimits;
}

impl Limit {
    pub fn new(used_pct: f64, period: Period) -> Self {
        Self { used_pct, period }
    }
}

impl Limits {
    /// A subscriber's two limits.
    pub fn of_subscriber(five_hour: Limit, seven_day: Limit) -> Self {
        Self {
            five_hour: Some(five_hour),
            seven_day: Some(seven_day),
        }
    }

    /// What the account last reported, with the limits that have since been reset.
    pub fn last_seen(env: &Environment, _account: &std::path::Path) -> Self {
        Self::load(env).unwrap_or_default()
    }

    /// The account's limits now.
    pub fn of_account(env: &Environment, account: &std::path::Path) -> Self {
        Self::last_seen(env, account).current(env.now)
    }

    /// Whether the account pays by subscription, and not for each token.
    pub fn is_subscriber(env: &Environment, account: &std::path::Path) -> bool {
        Self::last_seen(env, account) != Self::default()
    }

    /// The limits that bind a chat now.
    pub fn of_chat(env: &Environment, _account: &std::path::Path, chat_id: &str) -> Self {
        let file = chat::file(env, Host::Claude, chat_id, ChatFile::Limits);
        if files::read_json(&file) == Some(Self::default()) {
            return Self::default();
        }
        Self::load(env).unwrap_or_default().current(env.now)
    }

    pub fn each(self) -> impl Iterator<Item = Limit> {
        self.five_hour.into_iter().chain(self.seven_day)
    }

    /// Without the windows that have since been reset.
    pub fn current(self, now: Timestamp) -> Self {
        let running = |limit: Option<Limit>| limit.filter(|limit| now < limit.period.end);
        Self {
            five_hour: running(self.five_hour),
            seven_day: running(self.seven_day),
        }
    }

    /// Records what a session reports after a reply. An idle session keeps repeating old figures,
    /// so only a report that has changed is news. One that has never had limits, as with an API
    /// key, is not bound by the others'.
    pub fn record(self, env: &Environment, session_id: &str) -> Result<()> {
        let file = chat::file(env, Host::Claude, session_id, ChatFile::Limits);
        let last: Option<Self> = files::read_json(&file);
        if last == Some(self) || (last.is_some() && self == Self::default()) {
            return Ok(());
        }
        let (known, new) = (Self::load(env).unwrap_or_default(), self.current(env.now));
        let five_hour = new.five_hour.or(known.five_hour);
        Self {
            five_hour,
            seven_day: new.seven_day.or(known.seven_day),
        }
        .save(env)?;
        files::write_json(&file, &self)
    }
}
