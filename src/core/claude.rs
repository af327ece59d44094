//! What the hook knows about Claude Code: small totals made from the ledger, and the plan's
//! limits as the status line last saw them.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::budget::Span;
use crate::chat;
use crate::environment::Environment;
use crate::files::{self, Disposable, Kind};
use crate::money::Usd;
use crate::period::{MINUTE, Period};

#[derive(Clone, Debug, Default)]
pub struct Claude {
    pub session: Option<Usd>,
    pub totals: Option<Totals>,
    pub limits: Limits,
}

impl Claude {
    pub fn load(env: &Environment, session_id: &str) -> Self {
        let session = files::read_bytes(&session_cost_file(env, session_id), 64);
        Self {
            session: session.ok().flatten().and_then(|json| serde_json::from_slice(&json).ok()),
            totals: Totals::load(env),
            limits: Limits::load(env).unwrap_or_default().current(env.now),
        }
    }

    /// The spend in a span that is still running, and when that began.
    pub fn spent(&self, span: Span, now: Timestamp) -> Option<(Usd, Option<Timestamp>)> {
        let total = match span {
            Span::Cycle => return None,
            Span::Session => return Some((self.session?, None)),
            Span::Day => self.totals?.day,
            Span::Week => self.totals?.week,
            Span::Month => self.totals?.month,
        };
        total.period.contains(now).then_some((total.usd, Some(total.period.start)))
    }
}

pub fn save_session_cost(env: &Environment, session_id: &str, cost: Usd) -> Result<()> {
    files::replace(
        &session_cost_file(env, session_id),
        &serde_json::to_vec(&cost)?,
        Kind::Disposable,
    )
}

fn session_cost_file(env: &Environment, session_id: &str) -> PathBuf {
    chat::file(env, session_id, "cost")
}

/// Spend in the local calendar's present day, week and month.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Totals {
    pub day: Total,
    pub week: Total,
    pub month: Total,
    /// Whether the day leaves out models that have no price.
    pub unpriced: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Total {
    pub period: Period,
    pub usd: Usd,
}

impl Disposable for Totals {
    const FILE: &str = "claude-totals.json";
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

impl Disposable for Limits {
    const FILE: &str = "claude-limits.json";
}

impl Limits {
    pub fn each(self) -> impl Iterator<Item = Limit> {
        self.five_hour.into_iter().chain(self.seven_day)
    }

    /// Without the windows that have since been reset.
    pub fn current(self, now: Timestamp) -> Self {
        let running = |limit: Option<Limit>| limit.filter(|limit| now < limit.period.end);
        Self { five_hour: running(self.five_hour), seven_day: running(self.seven_day) }
    }

    /// Takes in what one session reports. An idle session keeps repeating old figures, so within
    /// one window the higher stands.
    pub fn merged(self, reported: Self) -> Self {
        let merge = |old: Option<Limit>, new: Option<Limit>| match old.zip(new) {
            Some((old, new)) if crate::period::within(old.period.end, new.period.end, MINUTE) => {
                Some(Limit { used_pct: old.used_pct.max(new.used_pct), ..old })
            }
            _ => new.or(old),
        };
        Self {
            five_hour: merge(self.five_hour, reported.five_hour),
            seven_day: merge(self.seven_day, reported.seven_day),
        }
    }
}
