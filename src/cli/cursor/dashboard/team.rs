//! The user's team: which one it is, what it allows, and how to ask for one member's usage.

use std::thread;

use cursor_usage::state::cache::{Cache, Cause, Failure, MemberCaps, Team};
use cursor_usage::state::reading::Payer;
use cursor_usage::sys::clock::{HOUR, within};
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Dashboard, unknown_shape};
use crate::cursor::credentials::Credential;
use crate::sys::fields::{id, list, positive};
use crate::sys::threads::joined;

/// How Cursor writes "no limit" in dollars.
const NO_LIMIT: f64 = i32::MAX as f64;

/// Whose usage to ask for.
#[derive(Clone, Copy)]
pub enum Whose {
    Person,
    /// Without the member's id, an admin could be given the whole team's usage.
    Member {
        team_id: u64,
        member_id: u64,
    },
}

impl Whose {
    /// Asks Cursor for the member's id, unless it is given.
    pub fn find(
        dashboard: &Dashboard,
        plan: &Cache,
        known_member_id: Option<u64>,
    ) -> Result<Self, Failure> {
        let Some(team_id) = paying_team(plan, dashboard.credential)? else {
            return Ok(Self::Person);
        };
        let member_id = match known_member_id {
            Some(member_id) => member_id,
            None => ask_member_id(dashboard)?,
        };
        Ok(Self::Member { team_id, member_id })
    }

    pub fn member_id(self) -> Option<u64> {
        match self {
            Self::Person => None,
            Self::Member { member_id, .. } => Some(member_id),
        }
    }

    pub fn team_id(self) -> Option<u64> {
        match self {
            Self::Person => None,
            Self::Member { team_id, .. } => Some(team_id),
        }
    }
}

/// The team that pays for a plan, or `None` for a personal plan.
pub fn paying_team(plan: &Cache, credential: &Credential) -> Result<Option<u64>, Failure> {
    match plan.reading.as_ref().map(|reading| reading.payer) {
        None | Some(Payer::User) => Ok(None),
        Some(Payer::Organisation) => {
            let listed = plan.team.as_ref().and_then(|team| team.id);
            let team_id = listed.or(credential.team_id).ok_or_else(|| {
                let message = "you are in several teams and it is not known which one counts; \
                               choose it in the Cursor editor";
                Failure::new(Cause::UnknownShape, message)
            })?;
            Ok(Some(team_id))
        }
    }
}

fn ask_member_id(dashboard: &Dashboard) -> Result<u64, Failure> {
    id(&dashboard.get("/api/auth/me", &[])?["id"]).ok_or_else(|| unknown_shape("no user id"))
}

#[derive(Default)]
pub(super) struct TeamReplies {
    /// `None` where the request failed and nothing is remembered.
    pub facts: Option<Team>,
    /// Null where Cursor was not asked, or did not answer.
    pub caps_reply: Value,
}

/// What is `known` lasts an hour, and after that still stands in for a request that fails.
pub(super) fn fetch(dashboard: &Dashboard, known: Option<&Team>, now: Timestamp) -> TeamReplies {
    if known.is_some_and(|team| within(team.fetched_at, now, HOUR) && !team.lacks_caps()) {
        return TeamReplies {
            facts: known.cloned(),
            caps_reply: Value::Null,
        };
    }
    let ask_caps = |id: u64| {
        let reply = dashboard.post("/api/dashboard/get-hard-limit", &json!({"teamId": id}));
        reply.ok()
    };
    thread::scope(|scope| {
        let chosen = dashboard.credential.team_id;
        let early_caps = chosen.map(|id| scope.spawn(move || ask_caps(id)));
        let mut facts = match dashboard.post("/api/dashboard/teams", &json!({"activeOnly": false}))
        {
            Ok(reply) => Some(own_team(&reply, dashboard.credential, now)),
            Err(_) => known.cloned(),
        };
        let caps_reply = match early_caps {
            Some(request) => joined(request),
            None => facts.as_ref().and_then(|team| ask_caps(team.id?)),
        };
        if let Some(team) = &mut facts {
            let remembered = known
                .filter(|old| old.id == team.id)
                .and_then(|old| old.caps);
            team.caps = caps_reply.as_ref().map(member_caps).or(remembered);
        }
        TeamReplies {
            facts,
            caps_reply: caps_reply.into(),
        }
    })
}

/// One person can be in several teams, so it is never simply the first.
fn own_team(reply: &Value, credential: &Credential, now: Timestamp) -> Team {
    let entry = match list(&reply["teams"]) {
        [only] if credential.team_id.is_none() => Some(only),
        teams => credential
            .chosen_team()
            .and_then(|chosen| teams.iter().find(|team| id(&team["id"]) == Some(chosen))),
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
    let cap = |name: &str| {
        let dollars = positive(&reply[name]).filter(|dollars| *dollars < NO_LIMIT);
        dollars.map(Usd::from_dollars)
    };
    MemberCaps {
        on_demand: cap("hardLimitPerUser"),
        overall: cap("perUserMonthlyLimitDollars"),
    }
}
