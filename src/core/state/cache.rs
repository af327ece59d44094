//! `cache.json`: the last reading of one account, and how the last attempt at another went.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::reading::Reading;
use crate::sys::clock::{MINUTE, within};
use crate::sys::files::CacheFile;
use crate::sys::paths::OwnFile;
use crate::units::money::Usd;

pub const FRESH_FOR: i64 = 2 * MINUTE;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cache {
    /// A fingerprint of whose reading this is. Absent when no one is signed in.
    pub account: Option<String>,
    pub auth_source: Option<String>,
    pub attempted_at: Timestamp,
    /// When the account was last confirmed without asking Cursor.
    pub checked_at: Timestamp,
    pub reading: Option<Reading>,
    /// The names of the replies that the reading was made from.
    pub sources: Vec<String>,
    /// Whether a reply that could have changed it was missing.
    pub partial: bool,
    pub failure: Option<Failure>,
    /// Failed attempts in a row.
    pub failures: u32,
    pub team: Option<Team>,
    /// Kept so that the hook can print local times without looking up the zone.
    pub utc_offset_seconds: i32,
}

impl CacheFile for Cache {
    const FILE: OwnFile = OwnFile::CursorPlan;
}

/// Facts about the user's team that seldom change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Team {
    pub fetched_at: Timestamp,
    /// `None` where Cursor lists no team that is surely the user's.
    pub id: Option<u64>,
    pub seat_quota: Option<f64>,
    pub bills_tokens: bool,
    pub enterprise: bool,
    /// `None` until Cursor has answered the call for them.
    pub caps: Option<MemberCaps>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberCaps {
    pub on_demand: Option<Usd>,
    pub overall: Option<Usd>,
}

/// Why there is no new reading. The message never holds a credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    /// The HTTP status, where there was a reply.
    pub status: Option<u16>,
    pub retry_after_seconds: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    SignedOut,
    EncryptedToken,
    SessionExpired,
    UnreadableCredentials,
    BotWall,
    RateLimited,
    Outage,
    UnknownShape,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self {
            cause,
            message: message.into(),
            status: None,
            retry_after_seconds: None,
        }
    }

    pub fn needs_login(&self) -> bool {
        matches!(
            self.cause,
            Cause::SignedOut | Cause::EncryptedToken | Cause::SessionExpired
        )
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl Cache {
    pub fn reading_at(&self, now: Timestamp) -> Option<&Reading> {
        self.reading
            .as_ref()
            .filter(|reading| reading.holds_at(now))
    }

    /// Whether the hook should start a refresh. While backing off, that only looks at who is signed in.
    pub fn check_due(&self, now: Timestamp) -> bool {
        self.refresh_due(now)
            || ![self.attempted_at, self.checked_at]
                .iter()
                .any(|at| within(*at, now, FRESH_FOR))
    }

    /// Whether it is time to ask Cursor again.
    pub fn refresh_due(&self, now: Timestamp) -> bool {
        let wait = match &self.failure {
            None if self.reading_at(now).is_none() => 0,
            Some(Failure {
                retry_after_seconds: Some(seconds),
                ..
            }) => FRESH_FOR.max(*seconds),
            // Five minutes, doubling to forty.
            Some(failure) if !failure.needs_login() => {
                (5 * MINUTE) << (self.failures.clamp(1, 4) - 1)
            }
            _ => FRESH_FOR,
        };
        !within(self.attempted_at, now, wait)
    }
}
