//! The requests behind one reading of the plan, made in parallel.

use std::thread;

use cursor_usage::state::cache::{Cache, Cause, Failure, Team};
use cursor_usage::state::reading::{Payer, Reading};
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::decision::{self, Replies};
use super::team::{self, TeamReplies};
use super::{Dashboard, unknown_shape};
use crate::sys::threads::joined;

pub struct Fetched {
    pub reading: Reading,
    pub team: Option<Team>,
    /// A reply was missing, so the kind of plan could be wrong.
    pub partial: bool,
    /// The replies as they came, by name.
    pub raw: Map<String, Value>,
}

/// Everything that Cursor answered.
struct Gathered {
    summary: Value,
    requests: Result<Value, Failure>,
    weekly: Option<Value>,
    team: TeamReplies,
}

/// `known` is what is cached for this same account.
pub fn fetch(dashboard: &Dashboard, known: &Cache, now: Timestamp) -> Result<Fetched, Failure> {
    let Gathered {
        summary,
        requests,
        weekly,
        team,
    } = gather(dashboard, known, now)?;
    let earlier = known.reading_at(now);
    let requests = match requests {
        Ok(reply) => reply,
        // Going on without it would turn a request plan into a dollar plan.
        Err(failure) if earlier.is_some_and(Reading::per_request) => {
            return Err(if failure.needs_login() {
                unknown_shape("the request count was refused")
            } else {
                failure
            });
        }
        Err(_) => Value::Null,
    };

    let replies = Replies {
        summary: &summary,
        requests: &requests,
        weekly: weekly.as_ref(),
        team: team.facts.as_ref(),
    };
    let reading = decision::decide(&replies, now)?;
    if !reading.holds_at(now) {
        return Err(unknown_shape(
            "a billing cycle that has ended by this computer's clock",
        ));
    }
    let known_to_be_in_dollars = earlier.is_some_and(|old| !old.per_request()) && !known.partial;
    let partial = replies.leave_the_plan_in_doubt(known_to_be_in_dollars);

    let mut raw = Map::new();
    raw.insert("usage".into(), requests);
    raw.insert("summary".into(), summary);
    raw.insert("hardLimit".into(), team.caps_reply);
    raw.insert("weekly".into(), weekly.into());
    raw.retain(|_, reply| !reply.is_null());
    Ok(Fetched {
        reading,
        team: team.facts,
        partial,
        raw,
    })
}

fn gather(dashboard: &Dashboard, known: &Cache, now: Timestamp) -> Result<Gathered, Failure> {
    thread::scope(|scope| {
        let user = dashboard.credential.token.user_id.as_str();
        let requests = scope.spawn(move || dashboard.get("/api/usage", &[("user", user)]));
        // Only the summary proves that a team pays. Where that is likely, it is asked at once.
        let ask_team = || scope.spawn(|| team::fetch(dashboard, known.team.as_ref(), now));
        let team_is_likely = dashboard.credential.team_id.is_some() || known.team.is_some();
        let early_team = team_is_likely.then(ask_team);

        let mut site_is_down = false;
        let summary = match dashboard.get("/api/usage-summary", &[]) {
            Err(failure) if !failure.needs_login() && failure.cause != Cause::RateLimited => {
                site_is_down = true;
                let from_api = dashboard.get_from_api("/auth/usage-summary");
                from_api.or(Err(failure))?
            }
            other => other?,
        };
        let weekly = if decision::is_unified(&summary) {
            Some(dashboard.get("/api/dashboard/v2/usage-status", &[("scope", "user")])?)
        } else {
            None
        };
        let team = match decision::payer(&summary) {
            Payer::Organisation => Some(early_team.unwrap_or_else(ask_team)),
            Payer::User => None,
        };
        let requests = match joined(requests) {
            Err(_) if site_is_down => dashboard.get_from_api("/auth/usage"),
            other => other,
        };
        Ok(Gathered {
            summary,
            requests,
            weekly,
            team: team.map(joined).unwrap_or_default(),
        })
    })
}
