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
    /// A reply was missing, so the kind of plan could be wrong.
    pub partial: bool,
    /// The meters that the user is saving for because of their pace.
    #[serde(default)]
    pub over_pace: OverPace,
    pub failure: Option<Failure>,
    /// Failed attempts in a row.
    pub failures: u32,
    pub team: Option<Team>,
    /// Kept so that the hook can print local times without looking up the zone.
    pub utc_offset_seconds: i32,
    /// A fingerprint of the places in which the hook's refresh looks for a sign-in.
    pub hooks_places: Option<String>,
}

impl CacheFile for Cache {
    const FILE: OwnFile = OwnFile::CursorPlan;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OverPace {
    pub total: bool,
    pub named: bool,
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

impl Team {
    /// Whether the team is known, but not yet what it allows each member.
    pub fn lacks_caps(&self) -> bool {
        self.id.is_some() && self.caps.is_none()
    }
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
    #[serde(default)]
    pub timed_out: bool,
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
            timed_out: false,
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

    /// Whether the hook should start a refresh. While waiting after a failure, that refresh only
    /// looks at who is signed in.
    pub fn check_due(&self, now: Timestamp) -> bool {
        let looked_lately =
            within(self.attempted_at, now, FRESH_FOR) || within(self.checked_at, now, FRESH_FOR);
        self.refresh_due(now) || !looked_lately
    }

    /// Whether it is time to ask Cursor again.
    pub fn refresh_due(&self, now: Timestamp) -> bool {
        let wait = match &self.failure {
            Some(failure) => self.seconds_to_wait_after(failure),
            None if self.reading_at(now).is_some() => FRESH_FOR,
            None => return true,
        };
        !within(self.attempted_at, now, wait)
    }

    fn seconds_to_wait_after(&self, failure: &Failure) -> i64 {
        if let Some(seconds) = failure.retry_after_seconds {
            return seconds.max(FRESH_FOR);
        }
        if failure.needs_login() {
            return FRESH_FOR;
        }
        // Five minutes, doubling to forty.
        let doublings = self.failures.clamp(1, 4) - 1;
        5 * MINUTE * 2_i64.pow(doublings)
    }
}
