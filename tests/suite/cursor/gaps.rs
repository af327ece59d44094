//! Replies that lack calls, or parts of calls, lose no history and make up no figure.

use serde_json::{Value, json};

use super::event_with;
use crate::costs::service::*;
use crate::support::{Cursor, assert_has};

fn reply_with(cursor: &Cursor, rows: &[Value]) {
    let reply = json!({"totalUsageEventsCount": rows.len(), "usageEventsDisplay": rows});
    cursor.reply(EVENTS, 200, reply);
}

#[test]
fn one_blank_reply_leaves_no_hole_in_a_first_fetch() {
    let small = |n: i64| json!({"timestamp": ago(n * DAY / 8).to_string(), "chargedCents": 100});
    // The first request is for everything, and the second for its earlier half.
    let service = Service {
        blank_replies: vec![2],
        ..Service::of((1..=10_001).map(small))
    };
    assert_eq!(totals(&service.start().0), (10_001, 10_001.0));

    let service = Service {
        blank_replies: vec![1],
        ..Service::of([event(ago(DAY), 1)])
    };
    assert_eq!(totals(&service.start().0), (1, 1.0));
}

#[test]
fn one_blank_reply_leaves_no_hole_in_billing_v2() {
    // The list of calls is asked twice, and then the oldest window of Billing V2.
    let service = Service {
        items: Some(vec![item(1, ago(350 * DAY), "1"), item(2, ago(DAY), "2")]),
        blank_replies: vec![3],
        ..Service::default()
    };
    assert_eq!(totals(&service.start().0), (2, 3.0));
}

#[test]
fn a_reply_that_lacks_calls_drops_none() {
    let calls = (1..=5).map(|n| event(ago(n * 9000), 1));
    let (cursor, service) = Service::of(calls).start();
    assert_eq!(totals(&cursor), (5, 5.0));
    service.lock().unwrap().events.drain(1..4);
    service.lock().unwrap().events.push(event(ago(5000), 10));
    assert_eq!(totals(&cursor), (6, 15.0));
    let refetched = fetch(&cursor, &["--json", "--refetch"]).json();
    assert_eq!(refetched["totals"]["cost_usd"], 15);
}

#[test]
fn a_call_that_is_weeks_late_is_found_and_an_older_one_by_refetching() {
    let calls = [event(ago(9000), 1), event(ago(9 * DAY), 2)];
    let (cursor, service) = Service::of(calls).start();
    assert_eq!(totals(&cursor), (2, 3.0));
    assert_eq!(totals(&cursor), (2, 3.0));
    let asked = cursor.requests(EVENTS);
    assert_eq!(asked.last().unwrap().body["pageSize"], 1, "only a count");

    let late = [event(ago(20 * DAY), 4), event(ago(200 * DAY), 8)];
    service.lock().unwrap().events.extend(late);
    assert_eq!(totals(&cursor), (3, 7.0));
    fetch(&cursor, &["--refetch"]).ok();
    assert_eq!(totals(&cursor), (4, 15.0));
}

#[test]
fn a_bare_row_is_left_out_with_a_warning() {
    let cursor = Cursor::on("pro-bonus");
    let bare = json!({"kind": "USAGE_EVENT_KIND_ERRORED_NOT_CHARGED"});
    reply_with(&cursor, &[event(ago(9000), 2), bare, event(ago(DAY), 3)]);
    let outcome = fetch(&cursor, &["--json"]);
    assert_eq!(outcome.code, 0);
    assert_eq!(outcome.json()["totals"]["calls"], 2);
    assert_eq!(outcome.json()["totals"]["cost_usd"], 5);
    assert_has(&outcome.stderr, &["1 row", "no time, model or cost"]);

    let changed = Cursor::on("pro-bonus");
    reply_with(&changed, &[json!({"at": 1}), json!({"at": 2})]);
    assert_has(&fetch(&changed, &[]).fails(1), &["shape that is not known"]);
}

#[test]
fn tokens_at_zero_cents_are_never_a_known_zero() {
    let at_zero = |model: &str| event_with(ago(DAY), 0, "model", model);
    let mut listed = at_zero("listed");
    listed["tokenUsage"]["totalCents"] = 150.into();
    let mut own_key = at_zero("own-key");
    own_key["kind"] = "USAGE_EVENT_KIND_USER_API_KEY".into();
    let (cursor, _) = Service::of([at_zero("silent"), listed, own_key]).start();
    let totals = &fetch(&cursor, &["--json"]).json()["totals"];
    assert_eq!(totals["cost_usd"], 1.5);
    assert_eq!(totals["unpriced_models"], json!(["silent"]));

    let models = json!({"aggregations": [{"modelIntent": "default", "inputTokens": "9"}]});
    cursor.reply("/api/dashboard/get-aggregated-usage-events", 200, models);
    let breakdown = cursor.run(&["breakdown"]).ok();
    assert_has(&breakdown, &["Auto", "unknown"]);
    assert!(!breakdown.contains("$0.00"), "{breakdown}");
}

#[test]
fn cursor_is_left_alone_for_as_long_as_it_asks() {
    let (cursor, _) = Service::of([event(ago(DAY), 1)]).start();
    totals(&cursor);
    cursor.handle(
        EVENTS,
        |_| json!({"status": 429, "body": {}, "headers": {"retry-after": "600"}}),
    );
    for _ in 0..3 {
        assert_has(&fetch(&cursor, &[]).stderr, &["rate limit"]);
    }
    assert_eq!(cursor.requests(EVENTS).len(), 2);
}
