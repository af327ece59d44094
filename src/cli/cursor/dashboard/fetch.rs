//! The calls behind one reading, made in parallel.

use std::thread;

use cursor_usage::state::cache::{Cache, Cause, MemberCaps, Team};
use cursor_usage::state::reading::{Payer, Reading};
use cursor_usage::sys::clock::{HOUR, within};
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::decision::{self, Replies};
use super::{Answer, Dashboard, unknown_shape};
use crate::cursor::credentials::Credential;
use crate::sys::fields::{id, list, positive};
use crate::sys::threads::joined;

/// How Cursor writes "no limit" in dollars.
const NO_LIMIT: f64 = i32::MAX as f64;

pub struct Fetched {
    pub reading: Reading,
    pub team: Option<Team>,
    pub partial: bool,
    /// The replies as they came, by name.
    pub raw: Map<String, Value>,
}

/// `known` is what is cached for this same account.
pub fn reading(dashboard: &Dashboard, known: &Cache, now: Timestamp) -> Answer<Fetched> {
    thread::scope(|scope| {
        let user = dashboard.credential.token.user_id.as_str();
        let requests = scope.spawn(move || dashboard.get("/api/usage", &[("user", user)]));
        let ask_team = || scope.spawn(|| team(dashboard, known.team.as_ref(), now));
        let team_expected = dashboard.credential.team_id.is_some() || known.team.is_some();
        let early_team = team_expected.then(ask_team);

        let mut through_twin = false;
        let summary = dashboard
            .get("/api/usage-summary", &[])
            .or_else(|failure| {
                through_twin = !failure.needs_login() && failure.cause != Cause::RateLimited;
                through_twin
                    .then(|| dashboard.get_twin("/auth/usage-summary").ok())
                    .flatten()
                    .ok_or(failure)
            })?;
        let team_call = (decision::payer(&summary) == Payer::Organisation)
            .then(|| early_team.unwrap_or_else(ask_team));
        let weekly = decision::is_unified(&summary)
            .then(|| dashboard.get("/api/dashboard/v2/usage-status", &[("scope", "user")]))
            .transpose()?;
        let requests = match joined(requests) {
            Err(_) if through_twin => dashboard.get_twin("/auth/usage"),
            other => other,
        };
        let requests = match requests {
            // Going on without it would turn a request plan into a dollar plan.
            Err(mut failure) if known.reading_at(now).is_some_and(Reading::per_request) => {
                if failure.needs_login() {
                    failure = unknown_shape("the request count was refused");
                }
                return Err(failure);
            }
            other => other.unwrap_or_default(),
        };
        let in_team = team_call.is_some();
        let (team, caps) = team_call.map(joined).unwrap_or_default();
        let partial = weekly.is_none()
            && (requests.is_null() || (in_team && !team.as_ref().is_some_and(is_complete)));

        let replies = Replies {
            summary: &summary,
            requests: &requests,
            weekly: weekly.as_ref(),
            team: team.as_ref(),
        };
        let reading = decision::decide(&replies, now)?;
        if !reading.holds_at(now) {
            return Err(unknown_shape(
                "a billing cycle that has ended by this computer's clock",
            ));
        }
        let raw = [
            ("usage", requests),
            ("summary", summary),
            ("hardLimit", caps),
            ("weekly", weekly.into()),
        ];
        let raw = raw.into_iter().filter(|(_, reply)| !reply.is_null());
        Ok(Fetched {
            reading,
            team,
            partial,
            raw: raw.map(|(name, reply)| (name.into(), reply)).collect(),
        })
    })
}

/// The team's facts and the raw reply about caps. What is known lasts an hour and outlives a failure.
fn team(dashboard: &Dashboard, known: Option<&Team>, now: Timestamp) -> (Option<Team>, Value) {
    if let Some(team) = known.filter(|team| within(team.fetched_at, now, HOUR) && is_complete(team))
    {
        return (Some(team.clone()), Value::Null);
    }
    let ask_caps = |id: u64| {
        dashboard
            .post("/api/dashboard/get-hard-limit", &json!({"teamId": id}))
            .ok()
    };
    thread::scope(|scope| {
        let chosen = dashboard.credential.team_id;
        let early_caps = chosen.map(|id| scope.spawn(move || ask_caps(id)));
        let listed = dashboard.post("/api/dashboard/teams", &json!({"activeOnly": false}));
        let mut team = listed
            .ok()
            .map(|reply| own_team(&reply, dashboard.credential, now))
            .or(known.cloned());
        let caps = match early_caps {
            Some(call) => joined(call),
            None => team.as_ref().and_then(|team| ask_caps(team.id?)),
        };
        if let Some(team) = &mut team {
            let same_team = known.filter(|known| known.id == team.id);
            team.caps = caps.as_ref().map(member_caps).or_else(|| same_team?.caps);
        }
        (team, caps.into())
    })
}

fn is_complete(team: &Team) -> bool {
    team.id.is_none() || team.caps.is_some()
}

/// One person can be in several teams, so never just the first.
fn own_team(reply: &Value, credential: &Credential, now: Timestamp) -> Team {
    let entry = match (list(&reply["teams"]), credential.team_id) {
        ([only], None) => Some(only),
        (teams, chosen) => {
            let wanted = chosen.or(credential.likely_team_id);
            teams
                .iter()
                .find(|team| wanted.is_some() && id(&team["id"]) == wanted)
        }
    };
    let entry = entry.unwrap_or(&Value::Null);
    Team {
        fetched_at: now,
        id: id(&entry["id"]),
        seat_quota: positive(&entry["requestQuotaPerSeat"])
            .or(positive(&entry["request_quota_per_seat"])),
        bills_tokens: entry["pricingStrategy"] == "tokens",
        enterprise: entry["isEnterprise"] == true,
        caps: None,
    }
}

fn member_caps(reply: &Value) -> MemberCaps {
    let dollars = |name: &str| {
        positive(&reply[name])
            .filter(|cap| *cap < NO_LIMIT)
            .map(Usd::from_dollars)
    };
    MemberCaps {
        on_demand: dollars("hardLimitPerUser"),
        overall: dollars("perUserMonthlyLimitDollars"),
    }
}
