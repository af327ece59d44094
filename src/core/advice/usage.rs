//! The figures that `usage --json` and `get_usage` give and that templates see. Scripts depend on
//! these keys: add to them, but rename and remove none.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;

use super::Advice;
use super::pace::Pace;
use crate::settings::budget::{BudgetStatus, Span};
use crate::state::cache::{Cause, FRESH_FOR};
use crate::state::limits::Limits;
use crate::state::reading::{Allowance, Payer, Reading};
use crate::state::situation::Plan;
use crate::state::situation::Situation;
use crate::sys::clock::within;
use crate::sys::programs::VERSION;
use crate::units::money::Usd;
use crate::units::period::days_between;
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
#[serde(rename_all = "camelCase")]
pub struct Quota {
    pub unit: &'static str,
    pub used: Option<Figure>,
    pub limit: Option<Figure>,
    pub used_pct: Option<Figure>,
    pub shared_with_team: Option<bool>,
}

#[derive(Serialize)]
pub struct IncludedRequests {
    pub used: u64,
    pub limit: u64,
    pub remaining: u64,
    pub pct: Figure,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolFigures {
    pub auto_percent_used: Option<Figure>,
    pub api_percent_used: Option<Figure>,
    pub bonus_dollars: Option<Usd>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Spend {
    pub enabled: Option<bool>,
    pub used_dollars: Option<Usd>,
    pub limit_dollars: Option<Usd>,
    pub remaining_dollars: Option<Usd>,
    /// Of the included plan, as in cursor-usage-optimizer.
    pub pct_used: Option<Figure>,
    pub per_user_hard_limit_dollars: Option<Usd>,
    pub budget_differs_from_team_cap: Option<bool>,
    pub team_used_dollars: Option<Usd>,
    pub team_limit_dollars: Option<Usd>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BillingCycle {
    pub start: Timestamp,
    pub end: Timestamp,
    pub days_elapsed: Figure,
    pub days_left: Figure,
    pub cycle_length_days: Figure,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClaudeFigures {
    pub session_dollars: Option<Usd>,
    pub day_dollars: Option<Usd>,
    pub week_dollars: Option<Usd>,
    pub month_dollars: Option<Usd>,
    pub unpriced: bool,
    pub five_hour_pct: Option<Figure>,
    pub seven_day_pct: Option<Figure>,
}

#[derive(Serialize)]
pub struct Update {
    pub available: bool,
    pub local: Option<&'static str>,
    pub latest: Option<String>,
}

impl Usage {
    pub fn new(situation: &Situation, advice: &Advice) -> Self {
        let Situation { now, settings, .. } = situation;
        let no_cache = Default::default();
        let cache = situation.cache().unwrap_or(&no_cache);
        let (reading, failure) = (situation.reading(), cache.failure.as_ref());
        let fetched_at = reading.map(|reading| reading.fetched_at);
        Self {
            ok: reading.is_some(),
            needs_login: failure.is_some_and(|failure| failure.needs_login()),
            error: failure.map(|failure| failure.message.clone()),
            error_kind: failure.map(|failure| failure.cause),
            conserve: advice.conserve(),
            exhausted: advice.exhausted(),
            reason: advice.reason.to_string(),
            membership_type: reading.and_then(|reading| reading.membership.clone()),
            is_unlimited: reading.map(|reading| reading.allowance == Allowance::Unlimited),
            payer: reading.map(|reading| reading.payer),
            quota: reading.map(quota),
            included_requests: reading.and_then(included_requests),
            pools: reading.and_then(pools),
            spend: reading.map(spend),
            billing_cycle: reading
                .and_then(|reading| reading.period)
                .map(|period| BillingCycle {
                    start: period.start,
                    end: period.end,
                    days_elapsed: Figure::rounded(days_between(period.start, *now), 1),
                    days_left: Figure::rounded(days_between(*now, period.end), 1),
                    cycle_length_days: Figure::rounded(period.days(), 0),
                }),
            pace: reading.and_then(|reading| Pace::of(reading, *now)),
            budgets: super::budgets::statuses(situation),
            claude: match situation.plan {
                Plan::Cursor(_) => None,
                Plan::Claude(limits) => Some(claude(situation, limits)),
            },
            stale: fetched_at.is_some_and(|at| failure.is_some() || !within(at, *now, FRESH_FOR)),
            partial: reading.and(cache.partial.then_some(true)),
            fetched_at,
            age_minutes: reading.map(|reading| reading.age_minutes(*now)),
            as_of: fetched_at.map(|at| local_time(at, *now, cache.utc_offset_seconds)),
            cached: reading.map(|_| true),
            sources: cache.sources.clone(),
            auth_source: cache.auth_source.clone(),
            activation_threshold_pct: Figure(advice.threshold),
            verbose: settings.verbose,
            followup: settings.followup,
            update: Update {
                available: situation.update.is_some(),
                local: situation.update.as_ref().map(|_| VERSION),
                latest: situation.update.clone(),
            },
        }
    }

    /// The reading in one line.
    pub fn summary(&self) -> String {
        let Some(quota) = &self.quota else {
            return self.error.clone().unwrap_or_else(|| "no reading".into());
        };
        let dollars = |figure: Figure| Usd::from_dollars(figure.0);
        let mut parts = vec![
            match (&self.included_requests, quota.used_pct, quota.used) {
                (Some(requests), ..) => format!("{}/{} requests", requests.used, requests.limit),
                (_, Some(pct), _) => format!("{pct}% of included usage"),
                (_, None, Some(used)) => format!("{} used, no cap", dollars(used)),
                (_, None, None) => "unlimited".into(),
            },
        ];
        if let Some(Spend {
            used_dollars: Some(used),
            limit_dollars,
            ..
        }) = self.spend
        {
            let cap = limit_dollars
                .map(|cap| format!("/{cap}"))
                .unwrap_or_default();
            parts.push(format!("on-demand {used}{cap}"));
        }
        parts.extend(
            self.billing_cycle
                .as_ref()
                .map(|c| format!("resets in {} days", c.days_left)),
        );
        let projected = self
            .pace
            .as_ref()
            .and_then(|pace| pace.projected_pct_of_limit);
        parts.extend(projected.map(|pct| format!("on pace for {pct}%")));
        parts.join(" | ")
    }
}

fn percent(value: f64) -> Figure {
    Figure::percent(value, 2)
}

fn quota(reading: &Reading) -> Quota {
    let dollars = |amount: Option<Usd>| amount.map(Usd::dollars);
    let (unit, used, limit) = match reading.allowance {
        Allowance::Requests { used, limit } => ("requests", Some(used as f64), Some(limit as f64)),
        Allowance::Dollars { used, limit, .. } => ("usd", Some(used.dollars()), dollars(limit)),
        Allowance::Pools(pools) => ("usd", dollars(pools.used), dollars(pools.limit)),
        Allowance::Unlimited => ("none", None, None),
    };
    let shared = matches!(reading.allowance, Allowance::Dollars { shared: true, .. });
    Quota {
        unit,
        used: used.map(Figure),
        limit: limit.map(Figure),
        used_pct: reading.used_pct().map(percent),
        shared_with_team: shared.then_some(true),
    }
}

fn included_requests(reading: &Reading) -> Option<IncludedRequests> {
    let Allowance::Requests { used, limit } = reading.allowance else {
        return None;
    };
    let pct = Figure::percent(reading.used_pct()?, 1);
    Some(IncludedRequests {
        used,
        limit,
        remaining: limit.saturating_sub(used),
        pct,
    })
}

fn pools(reading: &Reading) -> Option<PoolFigures> {
    let Allowance::Pools(pools) = reading.allowance else {
        return None;
    };
    Some(PoolFigures {
        auto_percent_used: pools.auto_pct.map(percent),
        api_percent_used: pools.named_pct.map(percent),
        bonus_dollars: pools.bonus,
    })
}

fn spend(reading: &Reading) -> Spend {
    let own = reading.on_demand;
    Spend {
        enabled: own.enabled,
        used_dollars: own.used,
        limit_dollars: own.limit,
        remaining_dollars: own
            .limit
            .zip(own.used)
            .map(|(cap, used)| (cap - used).max(Usd::ZERO)),
        pct_used: reading.used_pct().map(percent),
        per_user_hard_limit_dollars: own.team_default_limit,
        budget_differs_from_team_cap: own.limit.zip(own.team_default_limit).map(|(a, b)| a != b),
        team_used_dollars: own.team_used,
        team_limit_dollars: own.team_limit,
    }
}

fn claude(situation: &Situation, limits: Limits) -> ClaudeFigures {
    let Situation {
        spend, chat, now, ..
    } = situation;
    let spent = |span| spend.total(span, *now).map(|total| total.usd);
    ClaudeFigures {
        session_dollars: chat.reported_usd.or(chat.cost.map(|cost| cost.usd)),
        day_dollars: spent(Span::Day),
        week_dollars: spent(Span::Week),
        month_dollars: spent(Span::Month),
        unpriced: chat.cost.is_some_and(|cost| cost.unpriced)
            || spend.totals.is_some_and(|totals| totals.unpriced),
        five_hour_pct: limits.five_hour.map(|limit| percent(limit.used_pct)),
        seven_day_pct: limits.seven_day.map(|limit| percent(limit.used_pct)),
    }
}

fn local_time(moment: Timestamp, now: Timestamp, utc_offset_seconds: i32) -> String {
    let offset = Offset::from_seconds(utc_offset_seconds).unwrap_or(Offset::UTC);
    let (local, today) = (offset.to_datetime(moment), offset.to_datetime(now).date());
    let clock = format!("{:02}:{:02}", local.hour(), local.minute());
    if local.date() == today {
        clock
    } else {
        format!("{} {clock}", local.date())
    }
}
