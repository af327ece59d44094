//! Cursor's calls are each counted once, however they arrive.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::service::*;
use super::*;
use crate::support::{Cursor, assert_has, scenario, seeded};

#[test]
fn a_server_that_ignores_dates_still_gives_the_breakdown() {
    for name in ["team-requests", "pro-plus-two-pools"] {
        let cursor = Cursor::on(name);
        for _ in 0..2 {
            let costs = cost_by(&cursor, "model");
            let cents = |usd: &Value| (usd.as_f64().unwrap() * 100.0).round() / 100.0;
            let rounded = costs
                .as_object()
                .unwrap()
                .iter()
                .map(|(key, usd)| (key, cents(usd)));
            assert_eq!(
                rounded.collect::<Value>(),
                scenario(name)["expect_breakdown"]
            );
            assert_eq!(totals(&cursor).0, 7);
        }
    }
}

#[test]
fn a_team_member_asks_for_their_own_rows_or_for_none() {
    let cursor = Cursor::on("team-requests");
    totals(&cursor);
    let [asked] = &cursor.requests(EVENTS)[..] else {
        panic!("one page is enough")
    };
    assert_eq!(
        json!([asked.body["teamId"], asked.body["userId"]]),
        json!([4410277, 217676371])
    );
    cursor.reply("/api/auth/me", 200, json!({}));
    assert_has(&fetch(&cursor, &[]).stderr, &["no user id"]);
    assert_eq!(cursor.requests(EVENTS).len(), 1);
}

#[test]
fn later_runs_ask_only_for_the_last_days_and_take_revisions() {
    let (cursor, service) = Service::of([event(ago(900 * DAY), 1), event(ago(9000), 2)]).start();
    assert_eq!(totals(&cursor), (2, 3.0));
    service.lock().unwrap().events[1]["chargedCents"] = 400.into();
    service.lock().unwrap().events.push(event(ago(DAY), 8));
    assert_eq!(totals(&cursor), (3, 13.0));
    let start = cursor.requests(EVENTS)[1].body["startDate"].clone();
    assert!(start.as_str().unwrap().parse::<i64>().unwrap() > ago(3 * DAY));
    service.lock().unwrap().events[2]["kind"] = "USAGE_EVENT_KIND_ERRORED_NOT_CHARGED".into();
    assert_eq!(totals(&cursor), (2, 5.0));
    service.lock().unwrap().events.clear();
    assert_eq!(totals(&cursor), (2, 5.0));
}

#[test]
fn a_call_that_arrives_between_pages_shifts_nothing() {
    let events = (1..=6).map(|n| event(ago(n * 9000), 1));
    let late = Some(event(ago(5000), 10));
    let (cursor, _) = Service {
        largest_page: Some(4),
        late,
        ..Service::of(events)
    }
    .start();
    assert_eq!(totals(&cursor), (7, 16.0));
    let asked = cursor.requests(EVENTS);
    assert!(
        asked
            .iter()
            .all(|request| request.body["endDate"] == asked[0].body["endDate"])
    );
}

#[test]
fn a_long_history_keeps_the_windows_before_a_failure() {
    let small = |n: i64| json!({"timestamp": ago(n * DAY / 8).to_string(), "chargedCents": 100});
    let service = Service {
        replies_left: Some(9),
        ..Service::of((1..=10_001).map(small))
    };
    let (cursor, service) = service.start();
    let cut = fetch(&cursor, &["--json"]);
    assert_has(&cut.stderr, &["Cursor's history is incomplete", "503"]);
    assert!((4000..10_001).contains(&cut.json()["totals"]["calls"].as_u64().unwrap()));
    service.lock().unwrap().replies_left = None;
    assert_eq!(totals(&cursor), (10_001, 10_001.0));
    assert_ne!(
        cursor.requests(EVENTS)[10].body["startDate"],
        cursor.requests(EVENTS)[0].body["startDate"]
    );
}

#[test]
fn a_list_that_is_short_or_endless_is_said_to_be() {
    let (row, cursor) = (event(ago(DAY), 1), Cursor::on("pro-bonus"));
    cursor.reply(EVENTS, 200, json!({"totalUsageEventsCount": 2}));
    assert_has(
        &fetch(&cursor, &[]).fails(1),
        &["counted 2 calls but sent 0"],
    );
    cursor.reply(EVENTS, 200, json!({"events": []}));
    assert_has(&fetch(&cursor, &[]).fails(1), &["no list of calls"]);
    cursor.reply(
        EVENTS,
        200,
        json!({"totalUsageEventsCount": 2, "usageEventsDisplay": [row]}),
    );
    let endless = fetch(&cursor, &["--json"]);
    assert_has(&endless.stderr, &["incomplete", "does not end"]);
    assert_eq!(endless.json()["totals"]["calls"], 1);
}

#[test]
fn a_cost_falls_back_to_the_list_price_and_is_never_made_up() {
    let bare = |model: &str| {
        event(ago(DAY), 0)
            .with("chargedCents", ())
            .with("model", model)
    };
    let (cursor, _) = Service::of([
        bare("listed")
            .with("tokenUsage.totalCents", 150)
            .with("cursorTokenFee", "50"),
        bare("shown").with("usageBasedCosts", "$1,000.50"),
        bare("silent"),
        event(0, 3).with("timestamp", ()),
    ])
    .start();
    let costs = json!({"listed": 2, "shown": 1000.5, "silent": null, "composer-2.5": 3});
    assert_eq!(cost_by(&cursor, "model"), costs);
    assert_eq!(cost_by(&cursor, "day")["unknown"], 3);
    assert_has(
        &fetch(&cursor, &["--by", "model"]).ok(),
        &["unpriced", "≥$1,005.50", "to silent"],
    );
}

#[test]
fn billing_v2_is_read_in_windows_and_pages() {
    let mut items = Vec::from_iter((0..250).map(|id| item(id, ago(DAY), "0.50")));
    items.extend([
        item(300, ago(200 * DAY), "5"),
        item(301, ago(40 * DAY), "0.000"),
    ]);
    let (cursor, service) = Service {
        items: Some(items),
        repeats: 2,
        ..Service::of([])
    }
    .start();
    assert_eq!([totals(&cursor), totals(&cursor)], [(252, 130.0); 2]);
    let all = &fetch(&cursor, &["--json"]).json()["totals"];
    assert_eq!(
        json!(COUNTS.map(|key| &all[key])),
        json!([252, 504, 756, 1008])
    );
    assert_eq!(
        json!([all["on_demand_usd"], all["unpriced_models"]]),
        json!([130, ["gpt-5.5"]])
    );
    service.lock().unwrap().items = None;
    assert_has(
        &fetch(&cursor, &[]).stderr,
        &["may lack calls since", "404"],
    );
}

#[test]
fn an_account_that_is_moved_to_billing_v2_keeps_both_parts() {
    let moved = ago(DAY);
    let (cursor, service) = Service::of([event(moved, 1)]).start();
    assert_eq!(totals(&cursor), (1, 1.0));
    service.lock().unwrap().items = Some(vec![item(1, moved + 5, "1"), item(2, ago(9000), "2")]);
    assert_eq!([totals(&cursor), totals(&cursor)], [(2, 3.0); 2]);
    service.lock().unwrap().events.clear();
    assert_eq!(totals(&cursor), (2, 3.0));
}

#[test]
fn an_outage_of_billing_v2_is_not_taken_for_no_spend() {
    let (cursor, _) = Service::of([event(ago(60 * DAY), 1)]).start();
    cursor.handle(
        "/api/dashboard/v2/query-billing-items",
        |_| json!({"status": 503, "body": ""}),
    );
    assert_has(&fetch(&cursor, &[]).stderr, &["is incomplete", "503"]);
}

#[test]
fn a_call_that_both_services_list_counts_once_whichever_is_first() {
    let time = ago(DAY);
    let items = Some(vec![item(1, time + 5, "1")]);
    let (cursor, service) = Service {
        items,
        ..Service::of([])
    }
    .start();
    assert_eq!(totals(&cursor), (1, 1.0));
    service.lock().unwrap().events.push(event(time, 1));
    assert_eq!(cost_by(&cursor, "session"), json!({"c1": 1}));
}

/// Fetches some of the calls, then all of them from a service with faults, then all of them again.
fn assert_faults_change_no_total(mut calls: Vec<Value>, known: Index, faulty: Service) {
    calls.sort_by_key(|call| call["timestamp"].to_string());
    let dollars = |call: &Value| call["chargedCents"].as_f64().unwrap() / 100.0;
    let full_cost: f64 = calls.iter().map(dollars).sum();
    let expected = (calls.len() as u64, full_cost);
    let (cursor, service) = Service::of(calls[..known.index(calls.len())].to_vec()).start();
    let (_, cost_before) = totals(&cursor);

    *service.lock().unwrap() = Service {
        events: calls,
        ..faulty
    };
    let cut = fetch(&cursor, &["--json"]).json();
    let cost = cut["totals"]["cost_usd"].as_f64().unwrap();
    assert!((cost_before..=full_cost).contains(&cost));
    assert!(cost == full_cost || cut["warnings"] != json!([]));

    service.lock().unwrap().replies_left = None;
    assert_eq!([totals(&cursor), totals(&cursor)], [expected; 2]);
}

/// Puts odd values in some places of two good replies.
fn assert_no_panic(changes: Vec<(Index, Index)>) {
    let numbers = json!([-1, 1, 9e15, 1e300, "9999999999999999", "NaN"]);
    let others = json!([null, "", [], {}, [[]], true]);
    let odd = [numbers, others].map(|list| list.as_array().unwrap().clone());
    let odd = odd.concat();
    let calls = [event(ago(DAY), 1), event(ago(2 * DAY), 2)];
    let mut replies = json!([
        {"totalUsageEventsCount": 2, "usageEventsDisplay": calls},
        {"data": [item(1, ago(9000), "1")], "pagination": {}},
    ]);
    for (place, value) in changes {
        let places = pointers(&replies, "");
        *replies.pointer_mut(place.get::<String>(&places)).unwrap() = value.get(&odd).clone();
    }
    let cursor = Cursor::on("pro-bonus");
    cursor.reply(EVENTS, 200, replies[0].clone());
    cursor.reply(ITEMS, 200, replies[1].clone());
    for args in [&["--breakdown"][..], &["--html", "page.html"]] {
        let outcome = fetch(&cursor, args);
        let names_cursor = outcome.stderr.starts_with("error: Cursor");
        assert!(outcome.code == 0 || names_cursor, "{outcome:?}");
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    /// Drawn from so few values that calls which are alike keep meeting at the ends of pages.
    #[test]
    fn paging_outages_and_fetching_again_change_no_total(
        calls in vec((select(&[9000, DAY, 70 * DAY][..]), 1..3u32), 1..30),
        page_size in 5..9usize,
        repeats in 0..3usize,
        replies in 0..4usize,
        known: Index,
    ) {
        let now = ago(0);
        let calls = calls.iter().map(|(age, dollars)| event(now - age, *dollars));
        let faulty = Service {
            largest_page: Some(page_size),
            repeats,
            replies_left: Some(replies),
            ..Service::default()
        };
        assert_faults_change_no_total(calls.collect(), known, faulty);
    }

    #[test]
    fn no_reply_makes_it_panic(changes in vec((any::<Index>(), any::<Index>()), 1..12)) {
        assert_no_panic(changes);
    }
}

/// The path of every value that holds no other.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Object(members) => members.iter().map(|(key, v)| (key.clone(), v)).collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(n, v)| (n.to_string(), v))
            .collect(),
        _ => vec![],
    };
    let deeper = inner
        .iter()
        .flat_map(|(key, value)| pointers(value, &format!("{at}/{key}")));
    deeper.chain(inner.is_empty().then(|| at.into())).collect()
}
