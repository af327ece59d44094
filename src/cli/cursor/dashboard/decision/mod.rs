//! From Cursor's replies to one reading of the plan.
//!
//! The order of the cases matters: several kinds of plan fill the other kinds' fields with zeros,
//! or with figures that mean something else.

use cursor_usage::state::cache::{Failure, Team};
use cursor_usage::state::reading::{Allowance, OnDemand, Payer, Pools, Reading, UNIFIED};
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use jiff::Timestamp;
use serde_json::Value;

use super::unknown_shape;
use crate::sys::fields::{cap, cents, name, number, positive, time};

const REQUESTS_PER_SEAT: f64 = 500.0;
const CENTS_PER_REQUEST: f64 = 4.0;

pub struct Replies<'a> {
    pub summary: &'a Value,
    /// Null where the request failed.
    pub requests: &'a Value,
    /// Only for unified accounts.
    pub weekly: Option<&'a Value>,
    /// `None` for a person, and where the request failed and nothing is remembered.
    pub team: Option<&'a Team>,
}

pub fn payer(summary: &Value) -> Payer {
    let membership = summary["membershipType"].as_str().unwrap_or_default();
    if matches!(membership, "team" | "business" | "enterprise") || summary["limitType"] == "team" {
        Payer::Organisation
    } else {
        Payer::User
    }
}

/// A unified account has a weekly allowance, and its summary holds false zeros.
pub fn is_unified(summary: &Value) -> bool {
    let membership = summary["membershipType"].as_str().unwrap_or_default();
    payer(summary) == Payer::User && membership.starts_with(UNIFIED)
}

pub fn decide(replies: &Replies, now: Timestamp) -> Result<Reading, Failure> {
    let summary = replies.summary;
    let reading = |allowance, on_demand, period| Reading {
        fetched_at: now,
        membership: name(&summary["membershipType"]),
        payer: payer(summary),
        allowance,
        on_demand,
        period,
    };
    if let Some(status) = replies.weekly {
        let week = &status["weeklyIncludedUsage"];
        return Ok(reading(
            weekly_allowance(status).ok_or_else(|| unknown_shape("no weekly budget"))?,
            monthly_on_demand(&status["monthlyUsage"]),
            period(&week["periodStart"], &week["resetsAt"]),
        ));
    }
    let allowance = replies.allowance();
    Ok(reading(
        allowance.ok_or_else(|| unknown_shape("no allowance"))?,
        replies.on_demand(),
        period(&summary["billingCycleStart"], &summary["billingCycleEnd"]),
    ))
}

impl Replies<'_> {
    /// Whether a missing reply could have made this another kind of plan.
    pub fn leave_the_plan_in_doubt(&self, known_to_be_in_dollars: bool) -> bool {
        if self.weekly.is_some() || self.summary["isUnlimited"] == true {
            return false;
        }
        if self.requests.is_null() && !known_to_be_in_dollars && !self.team_bills_tokens() {
            return true;
        }
        let lacks_team = payer(self.summary) == Payer::Organisation && self.team.is_none();
        if self.request_quota().is_some() {
            // A team that bills tokens shows a quota of requests too.
            return lacks_team;
        }
        let overall = self.block("individualUsage", "overall");
        let needs_member_cap = overall.is_object() && cap(&overall["limit"]).is_none();
        needs_member_cap && (lacks_team || self.team.is_some_and(Team::lacks_caps))
    }

    fn allowance(&self) -> Option<Allowance> {
        let plan = self.block("individualUsage", "plan");
        let overall = self.block("individualUsage", "overall");
        let pooled = self.block("teamUsage", "pooled");
        let overall_cap = cap(&overall["limit"]).or_else(|| self.team?.caps?.overall);

        if self.summary["isUnlimited"] == true {
            Some(Allowance::Unlimited)
        } else if let Some(quota) = self.request_quota() {
            self.requests_used(&quota, plan)
        } else if let Some(limit) = cap(&plan["limit"]) {
            pools(plan, Some(limit)).or_else(|| own_dollars(plan, Some(limit)))
        } else if overall.is_object() && overall_cap.is_some() {
            own_dollars(overall, overall_cap)
        } else if let Some(limit) = cap(&pooled["limit"]) {
            Some(Allowance::Dollars {
                used: cents(&pooled["used"])?,
                limit: Some(limit),
                shared: true,
            })
        } else if overall.is_object() {
            own_dollars(overall, None)
        } else {
            pools(plan, None)
        }
    }

    fn on_demand(&self) -> OnDemand {
        let own = &self.summary["individualUsage"]["onDemand"];
        let teams = &self.summary["teamUsage"]["onDemand"];
        let switch = if own.is_object() { own } else { teams };
        let switched_on = switch["enabled"].as_bool();
        OnDemand {
            team_default_limit: self.team.and_then(|team| team.caps?.on_demand),
            team_used: cents(&teams["used"]),
            team_limit: cap(&teams["limit"]),
            ..own_on_demand(switched_on, cents(&own["used"]), &own["limit"])
        }
    }

    /// A part of the summary. One that is switched off counts as absent.
    fn block(&self, whose: &str, name: &str) -> &Value {
        let block = &self.summary[whose][name];
        if block["enabled"] == false {
            &Value::Null
        } else {
            block
        }
    }

    fn team_bills_tokens(&self) -> bool {
        self.team.is_some_and(|team| team.bills_tokens)
    }

    fn request_quota(&self) -> Option<Quota> {
        if self.team_bills_tokens() {
            return None;
        }
        // `gpt-4` stands for all premium requests.
        if let Some(premium) = self.requests.get("gpt-4") {
            return Quota::read(premium);
        }
        let quotas = self.requests.as_object()?.values().filter_map(Quota::read);
        quotas.max_by(|a, b| a.limit.total_cmp(&b.limit))
    }

    /// A team's requests are counted from its cents, as Cursor's dashboard counts them.
    fn requests_used(&self, quota: &Quota, plan: &Value) -> Option<Allowance> {
        let mut used = quota.used;
        let mut limit = quota.limit;
        if let Some(team) = self.team {
            let from_cents = positive(&plan["used"]).map(|cents| cents / CENTS_PER_REQUEST);
            // Where the team is not identified, neither is its seat, so cents cannot exhaust it.
            let trusted = from_cents.filter(|used| *used < limit || team.id.is_some());
            used = trusted.or(used);
            limit = team.seat_quota.map_or(limit, |n| n * REQUESTS_PER_SEAT);
        }
        Some(Allowance::Requests {
            used: used?.ceil() as u64,
            limit: limit.ceil() as u64,
        })
    }
}

/// A quota of requests, as `/api/usage` gives it.
struct Quota {
    used: Option<f64>,
    limit: f64,
}

impl Quota {
    fn read(bucket: &Value) -> Option<Self> {
        Some(Self {
            used: number(&bucket["numRequests"]).or(number(&bucket["numRequestsTotal"])),
            limit: positive(&bucket["maxRequestUsage"])?,
        })
    }
}

fn period(start: &Value, end: &Value) -> Option<Period> {
    Period::new(time(start)?, time(end)?)
}

fn own_dollars(block: &Value, limit: Option<Usd>) -> Option<Allowance> {
    Some(Allowance::Dollars {
        used: cents(&block["used"])?,
        limit,
        shared: false,
    })
}

fn pools(plan: &Value, limit: Option<Usd>) -> Option<Allowance> {
    let auto_pct = number(&plan["autoPercentUsed"]);
    let named_pct = number(&plan["apiPercentUsed"]);
    let used = cents(&plan["used"]).filter(|_| limit.is_some());
    let total_pct = match number(&plan["totalPercentUsed"]) {
        Some(pct) => pct,
        None if auto_pct.is_some() || named_pct.is_some() => used?.percent_of(limit?),
        None => return None,
    };
    Some(Allowance::Pools(Pools {
        total_pct,
        auto_pct,
        named_pct,
        used,
        limit,
        bonus: cents(&plan["breakdown"]["bonus"]),
    }))
}

/// A limit of 0 means that on-demand is off.
fn own_on_demand(switched_on: Option<bool>, used: Option<Usd>, limit: &Value) -> OnDemand {
    let is_off = switched_on == Some(false) || number(limit) == Some(0.0);
    OnDemand {
        enabled: if is_off { Some(false) } else { switched_on },
        used,
        limit: if is_off { None } else { cap(limit) },
        ..OnDemand::default()
    }
}

fn weekly_allowance(status: &Value) -> Option<Allowance> {
    if status["availability"] != "available" {
        return None;
    }
    let week = &status["weeklyIncludedUsage"];
    Some(Allowance::Dollars {
        used: used_cents(week)?,
        limit: Some(cap(&week["budgetCents"])?),
        shared: false,
    })
}

fn monthly_on_demand(month: &Value) -> OnDemand {
    if !month.is_object() {
        return OnDemand::default();
    }
    let switched_on = month["additionalUsageOff"] != true;
    own_on_demand(Some(switched_on), used_cents(month), &month["limitCents"])
}

/// The reply for a unified account leaves out whatever is zero.
fn used_cents(block: &Value) -> Option<Usd> {
    match &block["usedCents"] {
        Value::Null => Some(Usd::ZERO),
        given => cents(given),
    }
}

#[cfg(test)]
mod tests;
