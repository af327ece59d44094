//! The groups of keys that describe a Cursor plan.

use jiff::Timestamp;
use serde::Serialize;

use super::percent;
use crate::advice::pace::{Forecast, Meter, share_to_move_to_auto};
use crate::state::reading::{Allowance, Reading};
use crate::units::money::Usd;
use crate::units::period::days_between;
use crate::units::text::Figure;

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

/// The forecast for the meter that runs out first.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pace {
    pub limited_by: Meter,
    pub requests_per_day: Option<Figure>,
    pub projected_requests: Option<Figure>,
    pub pct_per_day: Option<Figure>,
    pub projected_pct_of_limit: Option<Figure>,
    pub projected_to_exceed: Option<bool>,
    pub runs_out_at: Option<Timestamp>,
    /// What can be used each day to end the period at the limit.
    pub allowance_per_day: Figure,
    pub allowance_unit: Unit,
    /// How much of the work on named models must move to Auto for their pool to last.
    pub move_to_auto_pct: Option<Figure>,
    #[serde(skip)]
    pub forecast: Forecast,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Requests,
    Usd,
    Pct,
}

impl Quota {
    pub(super) fn of(reading: &Reading) -> Self {
        let dollars = |amount: Option<Usd>| amount.map(|usd| Figure(usd.dollars()));
        let mut quota = Self {
            unit: "usd",
            used: None,
            limit: None,
            used_pct: reading.used_pct().map(percent),
            shared_with_team: None,
        };
        match reading.allowance {
            Allowance::Requests { used, limit } => {
                quota.unit = "requests";
                quota.used = Some(Figure(used as f64));
                quota.limit = Some(Figure(limit as f64));
            }
            Allowance::Dollars {
                used,
                limit,
                shared,
            } => {
                quota.used = dollars(Some(used));
                quota.limit = dollars(limit);
                quota.shared_with_team = shared.then_some(true);
            }
            Allowance::Pools(pools) => {
                quota.used = dollars(pools.used);
                quota.limit = dollars(pools.limit);
            }
            Allowance::Unlimited => quota.unit = "none",
        }
        quota
    }
}

impl IncludedRequests {
    pub(super) fn of(reading: &Reading) -> Option<Self> {
        let Allowance::Requests { used, limit } = reading.allowance else {
            return None;
        };
        Some(Self {
            used,
            limit,
            remaining: limit.saturating_sub(used),
            pct: Figure::percent(reading.used_pct()?, 1),
        })
    }
}

impl PoolFigures {
    pub(super) fn of(reading: &Reading) -> Option<Self> {
        let Allowance::Pools(pools) = reading.allowance else {
            return None;
        };
        Some(Self {
            auto_percent_used: pools.auto_pct.map(percent),
            api_percent_used: pools.named_pct.map(percent),
            bonus_dollars: pools.bonus,
        })
    }
}

impl Spend {
    pub(super) fn of(reading: &Reading) -> Self {
        let own = reading.on_demand;
        let remaining = own.limit.zip(own.used).map(|(cap, used)| cap - used);
        let caps = own.limit.zip(own.team_default_limit);
        Self {
            enabled: own.enabled,
            used_dollars: own.used,
            limit_dollars: own.limit,
            remaining_dollars: remaining.map(|usd| usd.max(Usd::ZERO)),
            pct_used: reading.used_pct().map(percent),
            per_user_hard_limit_dollars: own.team_default_limit,
            budget_differs_from_team_cap: caps.map(|(own, default)| own != default),
            team_used_dollars: own.team_used,
            team_limit_dollars: own.team_limit,
        }
    }
}

impl BillingCycle {
    pub(super) fn of(reading: &Reading, now: Timestamp) -> Option<Self> {
        let period = reading.period?;
        Some(Self {
            start: period.start,
            end: period.end,
            days_elapsed: Figure::rounded(days_between(period.start, now), 1),
            days_left: Figure::rounded(days_between(now, period.end), 1),
            cycle_length_days: Figure::rounded(period.days(), 0),
        })
    }
}

impl Pace {
    pub fn of(reading: &Reading, now: Timestamp) -> Option<Self> {
        let forecast = Forecast::of_plan(reading)?;
        let allowed_pct = forecast.allowed_pct_per_day(now);
        let projected = forecast.projected_pct();
        let to_move = share_to_move_to_auto(reading);
        let mut pace = Self {
            limited_by: forecast.meter,
            requests_per_day: None,
            projected_requests: None,
            pct_per_day: forecast.pct_per_day().map(|pct| Figure::rounded(pct, 2)),
            projected_pct_of_limit: projected.map(|pct| Figure::rounded(pct, 1)),
            projected_to_exceed: projected.map(|pct| pct > 100.0),
            runs_out_at: forecast.runs_out_at(),
            allowance_per_day: Figure::rounded(allowed_pct, 1),
            allowance_unit: Unit::Pct,
            move_to_auto_pct: to_move.map(|share| Figure((100.0 * share).ceil())),
            forecast,
        };
        match reading.allowance {
            Allowance::Requests { limit, .. } => pace.count_requests(limit as f64, allowed_pct),
            Allowance::Dollars { limit, .. } => {
                pace.allowance_per_day = Figure::rounded(limit?.dollars() * allowed_pct / 100.0, 2);
                pace.allowance_unit = Unit::Usd;
            }
            Allowance::Pools(_) | Allowance::Unlimited => {}
        }
        Some(pace)
    }

    fn count_requests(&mut self, limit: f64, allowed_pct: f64) {
        self.allowance_per_day = Figure::rounded(limit * allowed_pct / 100.0, 1);
        self.allowance_unit = Unit::Requests;
        let Some(pct_per_day) = self.forecast.pct_per_day() else {
            return;
        };
        // Scripts written for cursor-usage-optimizer expect the rate to be rounded first.
        let per_day = Figure::rounded(limit * pct_per_day / 100.0, 1);
        let projected = Figure::rounded(per_day.0 * self.forecast.period.days(), 0);
        self.requests_per_day = Some(per_day);
        self.projected_requests = Some(projected);
        self.projected_pct_of_limit = Some(Figure::rounded(100.0 * projected.0 / limit, 1));
    }

    /// The allowance with its unit, as in `1.7%`, `$4.20` or `10.4 requests`.
    pub fn allowance(&self) -> String {
        let amount = self.allowance_per_day;
        match self.allowance_unit {
            Unit::Requests => format!("{amount} requests"),
            Unit::Usd => Usd::from_dollars(amount.0).to_string(),
            Unit::Pct => format!("{amount}%"),
        }
    }
}
