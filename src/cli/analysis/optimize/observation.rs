//! What has happened since a setting was applied.
//!
//! The figures before and since are only an observation: the work was different too. Whether the
//! setting still pays is worked out otherwise, by replaying the latest calls without it.

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::clock::{DAY, after};
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use serde::Serialize;

use super::chains::Chain;
use super::{HostSetting, USUAL_DAYS, cache, compact, is_worth_it, scaled};
use crate::analysis::history::{History, TimeRange};
use crate::cost::Call;

const LOOK_BACK: i64 = USUAL_DAYS as i64 * DAY;

/// A setting that `optimize apply` made, and that is still there.
#[derive(Clone, Copy)]
pub struct Applied {
    pub setting: HostSetting,
    pub since: Timestamp,
}

#[derive(Serialize)]
pub struct Observation {
    pub name: HostSetting,
    pub applied_at: Timestamp,
    /// The 30 days before. `None` without calls.
    pub before: Option<Observed>,
    pub since: Option<Observed>,
    pub verdict: Verdict,
    /// What the setting saved in the latest 30 days, by a replay without it. A loss is negative.
    pub replayed_saving_usd: Usd,
}

#[derive(Serialize)]
pub struct Observed {
    pub calls: u64,
    pub largest_context_tokens: u64,
    pub cost_per_call_usd: Option<Usd>,
    pub compactions: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pays,
    NoLongerPays,
    /// The difference is too small to act on.
    LittleDifference,
    /// Claude Code's latest chat behaved as if the setting were not there.
    NotInEffect,
}

/// Nothing is observed in a history that came from elsewhere.
pub fn observe(
    env: &Environment,
    history: &History,
    applied: &[Applied],
) -> Result<Vec<Observation>> {
    // Both settings are Claude Code's.
    let host = Host::Claude;
    let is_ours = history.query.is_local() && history.query.wants(host);
    let earliest = applied.iter().map(|applied| applied.since).min();
    let Some(earliest) = earliest.filter(|_| is_ours) else {
        return Ok(Vec::new());
    };
    let mut calls = history.calls_in(TimeRange {
        start: Some(after(earliest, -LOOK_BACK)),
        end: None,
    })?;
    calls.retain(|call| call.origin.source == host);
    let observe = |applied: &Applied| Observation::of(*applied, &calls, env.now);
    Ok(applied.iter().map(observe).collect())
}

impl Observation {
    fn of(applied: Applied, calls: &[Call], now: Timestamp) -> Self {
        let between = |start: Timestamp, end: Timestamp| {
            let is_within = |call: &&Call| call.time.is_some_and(|t| (start..end).contains(&t));
            Vec::from_iter(calls.iter().filter(is_within))
        };
        let before = between(after(applied.since, -LOOK_BACK), applied.since);
        let since = between(applied.since, Timestamp::MAX);
        let latest = between(applied.since.max(after(now, -LOOK_BACK)), Timestamp::MAX);

        let chains = Chain::all(&latest);
        let saving = match applied.setting {
            HostSetting::Compact => chains.iter().map(compact::saving_so_far).sum(),
            HostSetting::Cache => chains.iter().map(cache::saving_so_far).sum(),
        };
        let cost = latest.iter().map(|call| call.cost).sum();
        let verdict = if is_ignored(applied, &chains) {
            Verdict::NotInEffect
        } else if is_worth_it(saving, cost) {
            Verdict::Pays
        } else if is_worth_it(Usd::ZERO - saving, cost) {
            Verdict::NoLongerPays
        } else {
            Verdict::LittleDifference
        };
        Self {
            name: applied.setting,
            applied_at: applied.since,
            before: Observed::of(&before),
            since: Observed::of(&since),
            verdict,
            replayed_saving_usd: saving,
        }
    }
}

/// Looks at the newest chat that began after the change. An older one may have kept the old value.
fn is_ignored(applied: Applied, chains: &[Chain]) -> bool {
    let is_new = |chain: &&Chain| {
        let started = chain.calls[0].origin.started;
        started.is_some_and(|started| started >= applied.since)
    };
    let Some(newest) = chains.iter().rfind(is_new) else {
        return false;
    };
    match applied.setting {
        HostSetting::Compact => compact::ran_past_the_limit(newest),
        HostSetting::Cache => cache::has_only_the_short_cache(newest),
    }
}

impl Observed {
    fn of(calls: &[&Call]) -> Option<Self> {
        let contexts = calls.iter().map(|call| call.tokens.context());
        let largest_context_tokens = contexts.max()?;
        let priced = calls.iter().filter(|call| call.is_priced()).count();
        let cost = calls.iter().map(|call| call.cost).sum();
        let chains = Chain::all(calls);
        let steps = chains.iter().flat_map(Chain::steps);
        Some(Self {
            calls: calls.len() as u64,
            largest_context_tokens,
            cost_per_call_usd: (priced > 0).then(|| scaled(cost, 1.0 / priced as f64)),
            compactions: steps.filter(|step| step.follows_compaction()).count() as u64,
        })
    }
}
