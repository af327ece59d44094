//! The figures that `usage --json` and `get_usage` give and that templates see. Scripts depend on
//! these keys: add to them, but rename and remove none.

mod claude;
mod cursor;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;

pub use self::claude::ClaudeFigures;
pub use self::cursor::Pace;
use self::cursor::{BillingCycle, IncludedRequests, PoolFigures, Quota, Spend};
use super::pace::Meter;
use super::{Advice, budgets};
use crate::settings::budget::BudgetStatus;
use crate::state::cache::{Cache, Cause, FRESH_FOR, Failure};
use crate::state::reading::{Allowance, Payer};
use crate::state::situation::{Plan, Situation};
use crate::sys::clock::within;
use crate::sys::programs::VERSION;
use crate::units::money::Usd;
use crate::units::text::Figure;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub ok: bool,
    pub needs_login: bool,
    pub error: Option<String>,
    pub error_kind: Option<Cause>,
    pub conserve: bool,
    pub exhausted: bool,
    pub reason: String,
    pub membership_type: Option<String>,
    pub is_unlimited: Option<bool>,
    pub payer: Option<Payer>,
    pub quota: Option<Quota>,
    pub included_requests: Option<IncludedRequests>,
    pub pools: Option<PoolFigures>,
    pub spend: Option<Spend>,
    pub billing_cycle: Option<BillingCycle>,
    pub pace: Option<Pace>,
    pub budgets: Vec<BudgetStatus>,
    pub claude: Option<ClaudeFigures>,
    pub stale: bool,
    /// Present when a reply that could have changed the reading was missing.
    pub partial: Option<bool>,
    pub fetched_at: Option<Timestamp>,
    pub age_minutes: Option<i64>,
    /// The reading's local time, with its date unless that is today.
    pub as_of: Option<String>,
    /// Absent when Cursor has just been asked.
    pub cached: Option<bool>,
    pub sources: Vec<String>,
    pub auth_source: Option<String>,
    pub activation_threshold_pct: Figure,
    pub verbose: bool,
    pub followup: bool,
    pub update: Update,
}

/// The keys above that hold an object when they are known.
pub const GROUPS: [&str; 7] = [
    "quota",
    "includedRequests",
    "pools",
    "spend",
    "billingCycle",
    "pace",
    "claude",
];

#[derive(Serialize)]
pub struct Update {
    pub available: bool,
    pub local: Option<&'static str>,
    pub latest: Option<String>,
}

impl Usage {
    pub fn new(situation: &Situation, advice: &Advice) -> Self {
        let now = situation.now;
        let no_cache = Cache::default();
        let cache = situation.cache().unwrap_or(&no_cache);
        let reading = situation.reading();
        let failure = cache.failure.as_ref();
        let fetched_at = reading.map(|reading| reading.fetched_at);
        Self {
            ok: reading.is_some(),
            needs_login: failure.is_some_and(Failure::needs_login),
            error: failure.map(|failure| failure.message.clone()),
            error_kind: failure.map(|failure| failure.cause),
            conserve: advice.conserve(),
            exhausted: advice.exhausted(),
            reason: advice.reason.to_string(),
            membership_type: reading.and_then(|reading| reading.membership.clone()),
            is_unlimited: reading.map(|reading| reading.allowance == Allowance::Unlimited),
            payer: reading.map(|reading| reading.payer),
            quota: reading.map(Quota::of),
            included_requests: reading.and_then(IncludedRequests::of),
            pools: reading.and_then(PoolFigures::of),
            spend: reading.map(Spend::of),
            billing_cycle: reading.and_then(|reading| BillingCycle::of(reading, now)),
            pace: situation
                .trusted_reading()
                .and_then(|reading| Pace::of(reading, now)),
            budgets: budgets::statuses(situation),
            claude: match situation.plan {
                Plan::Cursor(_) => None,
                Plan::Claude(limits) => Some(ClaudeFigures::new(situation, limits)),
            },
            stale: fetched_at.is_some_and(|at| failure.is_some() || !within(at, now, FRESH_FOR)),
            partial: reading.and(cache.partial.then_some(true)),
            fetched_at,
            age_minutes: reading.map(|reading| reading.age_minutes(now)),
            as_of: fetched_at.map(|at| local_time(at, now, cache.utc_offset_seconds)),
            cached: reading.map(|_| true),
            sources: cache.sources.clone(),
            auth_source: cache.auth_source.clone(),
            activation_threshold_pct: Figure(advice.threshold),
            verbose: situation.settings.verbose,
            followup: situation.settings.followup,
            update: Update {
                available: situation.update.is_some(),
                local: situation.update.as_ref().map(|_| VERSION),
                latest: situation.update.clone(),
            },
        }
    }

    /// The figures in one line.
    pub fn summary(&self) -> String {
        match (&self.quota, &self.error, &self.claude) {
            (Some(quota), ..) => self.summary_of_plan(quota),
            (None, Some(error), _) => error.clone(),
            (None, None, Some(claude)) => claude.summary(),
            (None, None, None) => "no reading".into(),
        }
    }

    fn summary_of_plan(&self, quota: &Quota) -> String {
        let mut parts = vec![
            match (&self.included_requests, quota.used_pct, quota.used) {
                (Some(requests), ..) => format!("{}/{} requests", requests.used, requests.limit),
                (_, Some(pct), _) => format!("{pct}% of included usage"),
                (_, None, Some(used)) => format!("{} used, no cap", Usd::from_dollars(used.0)),
                (_, None, None) => "unlimited".into(),
            },
        ];
        if let Some(spend) = &self.spend {
            match (spend.used_dollars, spend.limit_dollars) {
                (Some(used), Some(cap)) => parts.push(format!("on-demand {used}/{cap}")),
                (Some(used), None) => parts.push(format!("on-demand {used}")),
                (None, _) => {}
            }
        }
        if let Some(cycle) = &self.billing_cycle {
            parts.push(format!("resets in {} days", cycle.days_left));
        }
        if let Some(pace) = &self.pace {
            let subject = match pace.limited_by {
                Meter::Named => "named models ",
                _ => "",
            };
            if let Some(pct) = pace.projected_pct_of_limit {
                parts.push(format!("{subject}on pace for {pct}%"));
            }
            if let Some(lasting) = pace.forecast.pace_that_lasts() {
                parts.push(format!("to last: {} a day, {lasting}", pace.allowance()));
            }
        }
        parts.join(" | ")
    }
}

fn percent(value: f64) -> Figure {
    Figure::percent(value, 2)
}

/// The hook looks up no time zone, so the offset is the one that was saved with the reading.
fn local_time(moment: Timestamp, now: Timestamp, utc_offset_seconds: i32) -> String {
    let offset = Offset::from_seconds(utc_offset_seconds).unwrap_or(Offset::UTC);
    let local = offset.to_datetime(moment);
    let clock = format!("{:02}:{:02}", local.hour(), local.minute());
    if local.date() == offset.to_datetime(now).date() {
        clock
    } else {
        format!("{} {clock}", local.date())
    }
}
