//! An account is a user within a team, and format 1's history counts until it is known whose it is.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::costs::LEDGER;
use crate::costs::service::*;
use crate::support::{Cursor, Home, STORE, assert_has, fixture, scenario};

const PERSONAL: &str = "pro-plus-two-pools";

/// The same login as the personal plan's, now in a team.
fn join_team(cursor: &Cursor) {
    let mut team = scenario("team-requests");
    team["sub"] = scenario(PERSONAL)["sub"].clone();
    cursor.sign_in(&team);
}

fn list(service: &Shared, calls: &[Value]) {
    service.lock().unwrap().events = calls.to_vec();
}

/// The Cursor calls in the format 1 ledger, as Cursor would list them.
fn old_calls() -> Vec<Value> {
    let home = Home::new();
    let db = rusqlite::Connection::open(copy_old_ledger(&home)).unwrap();
    let query = "SELECT time, cost, (SELECT name FROM names WHERE id = chat) AS chat FROM events";
    let mut select = db.prepare(query).unwrap();
    let calls = select.query_map([], |row| {
        Ok(json!({
            "timestamp": row.get::<_, i64>("time")?.to_string(),
            "chargedCents": row.get::<_, i64>("cost")? as f64 / 1e7,
            "conversationId": row.get::<_, Option<String>>("chat")?,
        }))
    });
    calls.unwrap().map(Result::unwrap).collect()
}

fn copy_old_ledger(home: &Home) -> PathBuf {
    home.write(LEDGER, fs::read(fixture("format-1/ledger.db")).unwrap())
}

#[test]
fn a_change_of_team_keeps_both_histories_whole_and_apart() {
    let personal = Vec::from_iter((1..=100).map(|n| event(ago(n * DAY / 25), 1)));
    let in_team = Vec::from_iter((1..=20).map(|n| event(ago(n * DAY / 2 + 7), 2)));
    let (cursor, service) = Service::of(personal).start();
    assert_eq!(totals(&cursor), (100, 100.0));

    join_team(&cursor);
    list(&service, &in_team);
    assert_eq!(totals(&cursor), (20, 40.0));

    cursor.sign_in(&scenario(PERSONAL));
    list(&service, &[]);
    assert_eq!(totals(&cursor), (100, 100.0));

    join_team(&cursor);
    cursor.reply("/api/usage-summary", 500, json!({}));
    let offline = fetch(&cursor, &["--json"]);
    assert_eq!(offline.json()["totals"]["cost_usd"], 40);
    assert_has(&offline.stderr, &["may lack calls since"]);
}

#[test]
fn old_history_counts_once_until_a_fetch_shows_whose_it_is() {
    let old = old_calls();
    assert_eq!(old.len(), 7);
    let (cursor, service) = Service::of([event(ago(9000), 2)]).start();
    copy_old_ledger(&cursor);
    let calls = || totals(&cursor).0;

    join_team(&cursor);
    assert_eq!(calls(), 7 + 1);

    cursor.sign_in(&scenario(PERSONAL));
    list(&service, &old[..4]);
    assert_eq!([calls(), calls()], [7, 7]);

    join_team(&cursor);
    list(&service, &[]);
    assert_eq!(calls(), 3 + 1);
}

#[test]
fn ledgers_of_two_machines_count_a_call_once_in_either_order() {
    let mut calls = old_calls();
    calls.push(event(ago(9000), 2));
    let (laptop, _) = Service::of(calls).start();
    let expected = totals(&laptop);
    let desktop = Home::new();
    let new = laptop.path(LEDGER).into_os_string().into_string().unwrap();
    let old = copy_old_ledger(&desktop)
        .into_os_string()
        .into_string()
        .unwrap();

    for [first, second] in [[&new, &old], [&old, &new], [&new, &new]] {
        let from = ["--json", "--from", first, "--from", second];
        let totals = &fetch(&Home::new(), &from).json()["totals"];
        assert_eq!(totals["calls"], expected.0);
        assert_eq!(totals["cost_usd"].as_f64(), Some(expected.1));
    }
}

#[test]
fn a_budget_is_kept_up_with_one_small_request() {
    let (mut cursor, service) = Service::of([event(ago(90 * DAY), 50)]).start();
    cursor.move_to_noon();
    join_team(&cursor);
    let budget = json!({"budgets": [{"source": "cursor", "period": "day", "usd": 5}]});
    cursor.write(STORE, budget.to_string());
    cursor.run(&["budget", "check"]).ok();
    let count = || [EVENTS, ITEMS, "/api/auth/me"].map(|path| cursor.requests(path).len());
    let [events, items, me] = count();

    service.lock().unwrap().events.push(event(ago(9000), 6));
    cursor.run(&["budget", "check"]).fails(1);
    assert_eq!(count(), [events + 1, items, me]);
    let start = cursor.requests(EVENTS)[events].body["startDate"].clone();
    assert!(start.as_str().unwrap().parse::<i64>().unwrap() > ago(DAY / 8));
}
