//! Which kind of plan each mix of replies gives.

use cursor_usage::state::cache::MemberCaps;
use serde_json::json;

use super::*;

fn summary(limit_type: &str, own: Value) -> Value {
    json!({"limitType": limit_type, "individualUsage": own})
}

fn seat(limit_type: &str) -> Value {
    summary(limit_type, json!({"plan": {"used": 1740, "limit": 2000}}))
}

fn quota() -> Value {
    json!({"gpt-4": {"numRequests": 312, "maxRequestUsage": 500}})
}

fn no_quota() -> Value {
    json!({"gpt-4": {"numRequests": 0, "maxRequestUsage": null}})
}

fn team() -> Team {
    Team {
        id: Some(7),
        caps: Some(MemberCaps::default()),
        ..Team::default()
    }
}

fn replies<'a>(summary: &'a Value, requests: &'a Value, team: Option<&'a Team>) -> Replies<'a> {
    Replies {
        summary,
        requests,
        weekly: None,
        team,
    }
}

fn dollars(used: f64, limit: Option<f64>) -> Option<Allowance> {
    Some(Allowance::Dollars {
        used: Usd::from_dollars(used),
        limit: limit.map(Usd::from_dollars),
        shared: false,
    })
}

#[test]
fn a_quota_of_requests_comes_before_dollars_unless_the_team_bills_tokens() {
    let requests = |used, limit| Some(Allowance::Requests { used, limit });
    let personal = replies(&seat("user"), &quota(), None).allowance();
    assert_eq!(personal, requests(312, 500));

    let mut team = team();
    team.seat_quota = Some(2.0);
    let double_seat = replies(&seat("team"), &quota(), Some(&team)).allowance();
    assert_eq!(double_seat, requests(435, 1000));

    team.bills_tokens = true;
    let by_token = replies(&seat("team"), &quota(), Some(&team)).allowance();
    assert_eq!(by_token, dollars(17.4, Some(20.0)));
}

#[test]
fn a_members_cap_may_come_from_the_team() {
    let summary = summary("team", json!({"overall": {"used": 500}}));
    let mut team = team();
    let uncapped = replies(&summary, &no_quota(), Some(&team)).allowance();
    assert_eq!(uncapped, dollars(5.0, None));

    team.caps.as_mut().unwrap().overall = Some(Usd::from_dollars(80.0));
    let capped = replies(&summary, &no_quota(), Some(&team)).allowance();
    assert_eq!(capped, dollars(5.0, Some(80.0)));
}

#[test]
fn an_unknown_shape_is_never_zero() {
    for own in [
        json!({}),
        json!({"plan": {"limit": 2000}}),
        json!({"plan": {"enabled": false, "used": 1, "limit": 2000}}),
    ] {
        let summary = summary("user", own);
        assert_eq!(replies(&summary, &no_quota(), None).allowance(), None);
    }
}

#[test]
fn only_a_reply_that_could_change_the_plan_leaves_it_in_doubt() {
    let in_doubt = |summary: Value, requests: Value, team: Option<&Team>| {
        replies(&summary, &requests, team).leave_the_plan_in_doubt(false)
    };
    let without_caps = Team {
        caps: None,
        ..team()
    };
    let by_token = Team {
        bills_tokens: true,
        ..team()
    };
    let overall = summary("team", json!({"overall": {"used": 500}}));

    assert!(in_doubt(seat("user"), Value::Null, None));
    assert!(in_doubt(seat("team"), quota(), None));
    assert!(in_doubt(overall, no_quota(), Some(&without_caps)));

    assert!(!in_doubt(seat("team"), no_quota(), None));
    assert!(!in_doubt(seat("team"), quota(), Some(&without_caps)));
    assert!(!in_doubt(seat("team"), Value::Null, Some(&by_token)));
    assert!(!in_doubt(json!({"isUnlimited": true}), Value::Null, None));
    assert!(!replies(&seat("user"), &Value::Null, None).leave_the_plan_in_doubt(true));
}
