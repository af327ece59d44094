//! From Cursor's replies to one reading. The order of the cases matters: several plan kinds fill
//! the other kinds' fields with zeros or with figures that mean something else.

use cursor_usage::state::cache::Team;
use cursor_usage::state::reading::{Allowance, OnDemand, Payer, Pools, Reading};
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use jiff::Timestamp;
use serde_json::Value;

use super::{Answer, unknown_shape};
use crate::sys::fields::{cap, cents, name, number, positive, time};

const REQUESTS_PER_SEAT: f64 = 500.0;
const CENTS_PER_REQUEST: f64 = 4.0;

pub struct Replies<'a> {
    pub summary: &'a Value,
    /// Null where the call failed.
    pub requests: &'a Value,
    /// Only for unified accounts.
    pub weekly: Option<&'a Value>,
    /// `None` where the call failed and nothing is remembered.
    pub team: Option<&'a Team>,
}

pub fn payer(summary: &Value) -> Payer {
    let team_plan = matches!(
        summary["membershipType"].as_str(),
        Some("team" | "business" | "enterprise")
    );
    if team_plan || summary["limitType"] == "team" {
        Payer::Organisation
    } else {
        Payer::User
    }
}

pub fn is_unified(summary: &Value) -> bool {
    payer(summary) == Payer::User
        && summary["membershipType"]
            .as_str()
            .is_some_and(|kind| kind.starts_with("unified_"))
}

pub fn decide(replies: &Replies, now: Timestamp) -> Answer<Reading> {
    let summary = replies.summary;
    let (allowance, on_demand, period) = match replies.weekly {
        Some(status) => weekly(status).ok_or_else(|| unknown_shape("no weekly budget"))?,
        None => (
            allowance(replies).ok_or_else(|| unknown_shape("no allowance"))?,
            on_demand(replies),
            period(&summary["billingCycleStart"], &summary["billingCycleEnd"]),
        ),
    };
    let membership = name(&summary["membershipType"]);
    Ok(Reading {
        fetched_at: now,
        membership,
        payer: payer(summary),
        allowance,
        on_demand,
        period,
    })
}

fn period(start: &Value, end: &Value) -> Option<Period> {
    Period::new(time(start)?, time(end)?)
}

/// This reply leaves out whatever is zero or false.
fn weekly(status: &Value) -> Option<(Allowance, OnDemand, Option<Period>)> {
    let (week, month) = (&status["weeklyIncludedUsage"], &status["monthlyUsage"]);
    let used = |block: &Value| match &block["usedCents"] {
        Value::Null => Some(Usd::ZERO),
        given => cents(given),
    };
    let limit = cap(&week["budgetCents"]).filter(|_| status["availability"] == "available")?;
    let allowance = Allowance::Dollars {
        used: used(week)?,
        limit: Some(limit),
        shared: false,
    };
    let on_demand = month.is_object().then(|| {
        own_on_demand(
            Some(month["additionalUsageOff"] != true),
            used(month),
            &month["limitCents"],
        )
    });
    Some((
        allowance,
        on_demand.unwrap_or_default(),
        period(&week["periodStart"], &week["resetsAt"]),
    ))
}

fn own_on_demand(switched_on: Option<bool>, used: Option<Usd>, limit: &Value) -> OnDemand {
    let enabled = if number(limit) == Some(0.0) {
        Some(false)
    } else {
        switched_on
    };
    let limit = cap(limit).filter(|_| enabled != Some(false));
    OnDemand {
        enabled,
        used,
        limit,
        ..OnDemand::default()
    }
}

fn on_demand(Replies { summary, team, .. }: &Replies) -> OnDemand {
    let (own, teams) = (
        &summary["individualUsage"]["onDemand"],
        &summary["teamUsage"]["onDemand"],
    );
    let switch = if own.is_object() { own } else { teams };
    OnDemand {
        team_default_limit: team.and_then(|team| team.caps?.on_demand),
        team_used: cents(&teams["used"]),
        team_limit: cap(&teams["limit"]),
        ..own_on_demand(
            switch["enabled"].as_bool(),
            cents(&own["used"]),
            &own["limit"],
        )
    }
}

fn allowance(replies: &Replies) -> Option<Allowance> {
    let summary = replies.summary;
    let block = |scope: &str, name: &str| match &summary[scope][name] {
        block if block["enabled"] == false => &Value::Null,
        block => block,
    };
    let (plan, overall) = (
        block("individualUsage", "plan"),
        block("individualUsage", "overall"),
    );
    let pooled = block("teamUsage", "pooled");
    let dollars = |block: &Value, limit, shared| {
        Some(Allowance::Dollars {
            used: cents(&block["used"])?,
            limit,
            shared,
        })
    };
    let overall_cap = cap(&overall["limit"]).or_else(|| replies.team?.caps?.overall);
    let token_team = replies.team.is_some_and(|team| team.bills_tokens);

    if summary["isUnlimited"] == true {
        Some(Allowance::Unlimited)
    } else if let Some((bucket, limit)) = request_bucket(replies.requests).filter(|_| !token_team) {
        requests(bucket, limit, plan, replies.team)
    } else if let Some(limit) = cap(&plan["limit"]) {
        pools(plan, Some(limit)).or_else(|| dollars(plan, Some(limit), false))
    } else if overall.is_object() && overall_cap.is_some() {
        dollars(overall, overall_cap, false)
    } else if let Some(limit) = cap(&pooled["limit"]) {
        dollars(pooled, Some(limit), true)
    } else if overall.is_object() {
        dollars(overall, None, false)
    } else {
        pools(plan, None)
    }
}

/// `gpt-4` stands for all premium requests.
fn request_bucket(reply: &Value) -> Option<(&Value, f64)> {
    let with_limit = |bucket| Some((bucket, positive(Value::get(bucket, "maxRequestUsage")?)?));
    match reply.get("gpt-4") {
        Some(bucket) => with_limit(bucket),
        None => reply
            .as_object()?
            .values()
            .filter_map(with_limit)
            .max_by(|a, b| a.1.total_cmp(&b.1)),
    }
}

/// A team's seats are counted in cents, as Cursor's dashboard counts them. Without the team's facts
/// the seat's size is a guess, and cents against a guess could read as exhausted.
fn requests(bucket: &Value, limit: f64, plan: &Value, team: Option<&Team>) -> Option<Allowance> {
    let from_cents = team
        .and(positive(&plan["used"]))
        .map(|cents| cents / CENTS_PER_REQUEST);
    // Where the team is not identified, neither is its seat, so cents alone cannot exhaust it.
    let from_cents =
        from_cents.filter(|used| *used < limit || team.is_some_and(|team| team.id.is_some()));
    let used = from_cents
        .or(number(&bucket["numRequests"]))
        .or(number(&bucket["numRequestsTotal"]))?;
    let limit = team
        .and_then(|team| team.seat_quota)
        .map_or(limit, |seats| seats * REQUESTS_PER_SEAT);
    Some(Allowance::Requests {
        used: used.ceil() as u64,
        limit: limit.ceil() as u64,
    })
}

fn pools(plan: &Value, limit: Option<Usd>) -> Option<Allowance> {
    let (auto_pct, named_pct) = (
        number(&plan["autoPercentUsed"]),
        number(&plan["apiPercentUsed"]),
    );
    let used = limit.and(cents(&plan["used"]));
    let ratio = || named_pct.or(auto_pct).and(Some(used?.percent_of(limit?)));
    let total_pct = number(&plan["totalPercentUsed"]).or_else(ratio)?;
    let bonus = cents(&plan["breakdown"]["bonus"]);
    Some(Allowance::Pools(Pools {
        total_pct,
        auto_pct,
        named_pct,
        used,
        limit,
        bonus,
    }))
}
