//! Cursor beside Claude Code: accounts, workspaces, and one failing without the other.

use std::time::{Duration, SystemTime};

use unicode_width::UnicodeWidthStr;

use super::service::*;
use super::*;
use crate::support::{Cursor, PROMPT, START, assert_has, scenario};

const NEW_YEAR_2025: i64 = 1_735_689_600_000;

/// $3 of Claude Code, and $7 of Cursor of which $5 is on-demand.
fn both() -> (Cursor, Shared) {
    let extra = event(NEW_YEAR_2025, 5).with("kind", "USAGE_EVENT_KIND_USAGE_BASED");
    let started = Service::of([extra, event(NEW_YEAR_2025, 2)]).start();
    append(&started.0, "s1", jsonl([call(1)]));
    started
}

/// Chats that the hook saw in `~/shop`, under a fresh reading so that it starts nothing.
fn chats_in_shop() -> Cursor {
    let chat = |id: Value, dollars| event(ago(DAY), dollars).with("conversationId", id);
    let calls = [
        (json!("c1"), 1),
        (json!("c2"), 2),
        (json!("unseen"), 4),
        (Value::Null, 8),
    ];
    let (cursor, _) = Service::of(calls.map(|(id, dollars)| chat(id, dollars))).start();
    cursor.usage();
    cursor.fire(PROMPT, "c1");
    cursor.fire(START, "c2");
    cursor
}

fn chat_files(home: &Home) -> Vec<PathBuf> {
    let files = fs::read_dir(home.path(".cursor-usage/chats")).unwrap();
    files.map(|file| file.unwrap().path()).collect()
}

fn prune_a_month_later(home: &Home) -> crate::support::Outcome {
    for path in chat_files(home) {
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(30 * 86_400))
            .unwrap();
    }
    home.run(&["refresh"])
}

#[track_caller]
fn assert_attributed(home: &Home) {
    let shop = home.path("shop");
    assert_eq!(
        cost_by(home, "project"),
        json!({shop.to_str().unwrap(): 3, "unattributed": 12})
    );
}

#[test]
fn both_sources_appear_labelled_with_the_on_demand_part() {
    let (mut cursor, _) = both();
    let report = cursor.run(&["report", "--json"]).json();
    let brief = |row: &Value| json!([row["source"], row["cost_usd"], row["on_demand_usd"]]);
    for list in ["rows", "sources"] {
        let rows: Value = report[list].as_array().unwrap().iter().map(brief).collect();
        assert_eq!(rows, json!([["cursor", 7, 5], ["claude", 3, null]]));
    }
    assert_eq!(brief(&report["totals"]), json!([null, 10, 5]));
    let csv = cursor.run(&["report", "--csv"]).ok();
    assert_has(
        &csv,
        &[
            "cost_usd,on_demand_usd",
            "2025-01-01,cursor,2,20,40,0,0,0,7,5,",
        ],
    );
    for width in [40, 60, 80] {
        let table = cursor
            .set("COLUMNS", width.to_string())
            .run(&["report"])
            .ok();
        assert!(table.lines().all(|line| line.width() <= width), "{table}");
        assert_has(
            &table,
            &["Cursor cost by day", "$7.00 $5.00", "What Cursor debited"],
        );
        assert_has(&table, &["Claude Code cost by day", "$3.00", "list prices"]);
    }
    assert_eq!(
        cursor.requests(EVENTS).len(),
        1,
        "a fetch is fresh for a while"
    );
    let later = fetch(&cursor, &["--json", "--since", "2025-01-02"]).json();
    assert_eq!(brief(&later["totals"]), json!([null, 0, 0]));
}

#[test]
fn one_source_failing_does_not_hide_the_other() {
    let (cursor, service) = both();
    service.lock().unwrap().replies_left = Some(0);
    let outcome = cursor.run(&["report", "--json"]);
    assert_eq!(
        (outcome.code, &outcome.json()["totals"]["cost_usd"]),
        (0, &json!(3))
    );
    assert_has(&outcome.stderr, &["Cursor is left out", "503"]);
    assert_has(&fetch(&cursor, &[]).fails(1), &["503"]);

    service.lock().unwrap().replies_left = None;
    cursor.write(".cursor-usage/prices.json", "{");
    let outcome = cursor.run(&["report", "--json"]);
    assert_eq!(
        (outcome.code, &outcome.json()["totals"]["cost_usd"]),
        (0, &json!(7))
    );
    assert_has(&outcome.stderr, &["Claude Code is left out", "prices.json"]);
}

#[test]
fn a_tool_that_is_not_in_use_is_not_mentioned() {
    let (claude_only, cursor_only) = (home_with([call(1)]), Cursor::on("team-requests"));
    for (home, unused) in [(&claude_only, "Cursor"), (&*cursor_only, "Claude")] {
        let outcome = home.run(&["report"]);
        assert_eq!(outcome.stderr, "");
        assert!(!outcome.ok().contains(unused));
    }
    assert_has(
        &fetch(&claude_only, &[]).fails(1),
        &["no Cursor sign-in", "login"],
    );
}

#[test]
fn accounts_stay_apart_and_outlast_an_outage_or_a_sign_out() {
    let (cursor, service) = both();
    assert_eq!(totals(&cursor), (2, 7.0));
    cursor.sign_in(&scenario("pro-bonus"));
    *service.lock().unwrap() = Service {
        replies_left: Some(0),
        ..Service::of([event(ago(DAY), 1)])
    };
    assert_has(&fetch(&cursor, &[]).fails(1), &["503"]);
    service.lock().unwrap().replies_left = None;
    assert_eq!(totals(&cursor), (1, 1.0));

    let shows = |dollars: u32, cause: &str| {
        let outcome = fetch(&cursor, &["--json"]);
        assert_eq!(
            (outcome.code, &outcome.json()["totals"]["cost_usd"]),
            (0, &json!(dollars))
        );
        assert_has(&outcome.stderr, &["may lack calls since", cause]);
    };
    cursor.sign_in(&scenario("pro-plus-two-pools"));
    cursor.reply("/api/usage-summary", 500, json!({}));
    shows(7, "500");
    fs::remove_file(cursor.database_path()).unwrap();
    shows(1, "no Cursor sign-in");
    assert!(!String::from_utf8_lossy(&fs::read(cursor.path(LEDGER)).unwrap()).contains("user_01"));
}

#[test]
fn any_report_saves_where_each_chat_took_place() {
    let cursor = chats_in_shop();
    report(&cursor, &[]);
    fs::remove_dir_all(cursor.path(".cursor-usage/chats")).unwrap();
    assert_attributed(&cursor);
    let chats = json!({"c1": 1, "c2": 2, "unseen": 4, "unattributed": 8});
    assert_eq!(cost_by(&cursor, "session"), chats);
    assert_has(
        &fetch(&cursor, &["--by", "session"]).ok(),
        &["c2 shop", "unseen unattributed"],
    );
    assert_attributed(&chats_in_shop());
}

#[test]
fn pruning_keeps_a_chat_until_the_ledger_has_its_workspace() {
    let cursor = chats_in_shop();
    cursor.write(LEDGER, "not a database, but long enough to be one");
    cursor.write(".cursor-usage/chats/0123456789abcdef.json", "{}");
    let before = chat_files(&cursor);
    assert_has(&prune_a_month_later(&cursor).fails(1), &["ledger.db"]);
    assert!(before.iter().all(|file| file.exists()));
    fs::remove_file(cursor.path(LEDGER)).unwrap();
    prune_a_month_later(&cursor).ok();
    assert_eq!(chat_files(&cursor).len(), 0);
    assert_attributed(&cursor);
}

#[test]
fn reports_at_once_agree() {
    let (cursor, _) = both();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let report = cursor.run(&["report", "--json"]).json();
                assert_eq!(
                    json!([report["totals"]["cost_usd"], report["warnings"]]),
                    json!([10, []])
                );
            });
        }
    });
}
