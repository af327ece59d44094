//! What the hook knows about Claude Code: small totals made from the ledger, and the plan's
//! limits as the status line last saw them.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::chat;
use crate::hosts::Host;
use crate::settings::budget::Span;
use crate::sys::environment::Environment;
use crate::sys::files::{self, CacheFile};
use crate::sys::paths::{ChatFile, OwnFile};
use crate::units::money::Usd;
use crate::units::period::Period;

#[derive(Clone, Debug, Default)]
pub struct Claude {
    pub session: Option<SessionCost>,
    /// Claude Code's own figure, which only the status line is given. It is newer than ours, but a
    /// fork inherits its parent's, so it is shown and never budgeted.
    pub reported_cost: Option<Usd>,
    pub totals: Option<Totals>,
    pub limits: Limits,
    pub trouble: Option<TrackingError>,
}

impl Claude {
    pub fn load(env: &Environment, session_id: &str) -> Self {
        let file = |ending| chat::file(env, Host::Claude, session_id, ending);
        let unlimited = || files::read_json(&file(ChatFile::Limits)) == Some(Limits::default());
        Self {
            session: files::read_json(&file(ChatFile::Cost)),
            reported_cost: None,
            totals: Totals::load(env),
            limits: Limits::load(env)
                .filter(|_| !unlimited())
                .unwrap_or_default()
                .current(env.now),
            trouble: TrackingError::load(env),
        }
    }

    /// The spend in a span that is still running, and when that began.
    pub fn spent(&self, span: Span, now: Timestamp) -> Option<(Usd, Option<Timestamp>)> {
        let total = match span {
            Span::Cycle => return None,
            Span::Session => return Some((self.session?.usd, None)),
            Span::Day => self.totals?.day,
            Span::Week => self.totals?.week,
            Span::Month => self.totals?.month,
        };
        total
            .period
            .contains(now)
            .then_some((total.usd, Some(total.period.start)))
    }

    /// Whether any of the figures leaves out a model that has no price.
    pub fn unpriced(&self) -> bool {
        self.session.is_some_and(|cost| cost.unpriced) || self.totals.is_some_and(|t| t.unpriced)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SessionCost {
    pub usd: Usd,
    pub unpriced: bool,
}

impl SessionCost {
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

impl Limits {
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
