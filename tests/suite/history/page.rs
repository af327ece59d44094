//! A filtered page can be sent, and no report changes what the hook decides on.

use super::*;
use crate::costs::service::{Service, ago, event};

fn body(home: &Home, words: &str) -> String {
    run(home, &format!("--html page.html {words}")).ok();
    let page = home.read("page.html");
    page.split_once("<body>").unwrap().1.to_owned()
}

#[test]
fn a_clients_page_shows_nothing_of_other_projects_the_plan_or_budgets() {
    let (cursor, _) = Service::of([event(ago(60_000), 77)]).start();
    add_two_clients(&cursor);
    append(&cursor, "bbbb3333-0000", "{\"usage\": damaged\n");
    let budget = ["budget", "set", "444", "--period", "month"];
    cursor.run(&budget).ok();
    let private = ["blog", "globex", "merger", "$77", "$444", "plan", "Skipped"];
    assert_has(&body(&cursor, ""), &private);

    let page = body(&cursor, "2026-12 --project shop");
    assert_lacks(&page, &private);
    let in_cursor = body(&cursor, "--model composer");
    assert_has(&in_cursor, &["$77.00"]);
    assert_lacks(&in_cursor, &["plan", "on-demand", "$444"]);
    assert_lacks(&page, &["launch", "opus", "/work", "optimize"]);
    assert_has(
        &page,
        &["project shop", "$18.00", "By branch", "Add product search"],
    );
}

#[test]
fn the_page_ends_with_the_best_suggestion() {
    let home = two_clients();
    for number in 0..100 {
        let chat = &format!("chat-{number}");
        Work { chat, ..WORK }.add_to(&home);
    }
    let best = &home.run(&["optimize", "2026-12", "--json"]).json()["suggestions"][0];
    let page = body(&home, "2026-12");
    let (_, ending) = page.split_once("Spend less").unwrap();
    let saving = best["saving_usd"].as_f64().unwrap();
    assert_has(ending, &[&format!("${saving:.2}"), "What it costs you"]);
    assert_lacks(ending, &["<section"]);
}

#[test]
fn a_clients_page_lists_every_chat() {
    let home = Home::new();
    for number in 1..=9 {
        let work = Work {
            chat: &format!("chat-{number}"),
            millions_of_tokens: number,
            ..WORK
        };
        work.add_to(&home);
    }
    assert_has(&body(&home, ""), &["3 others", "$18.00"]);
    assert_has(&body(&home, "--project shop"), &["chat-1"]);
    assert_has(&body(&home, "--project shop --top 2"), &["7 others"]);
}

#[test]
fn no_report_changes_what_the_hook_decides_on() {
    let mut home = Home::new();
    home.move_to_noon();
    let just_now = Work {
        time: &jiff::Timestamp::now().to_string(),
        ..WORK
    };
    just_now.add_to(&home);
    for period in ["day", "session"] {
        let budget = ["budget", "set", "10", "--period", period, "--enforce"];
        home.run(&budget).ok();
    }
    // The ledger holds counts, which are the same at any price and in any zone.
    let without_ledger = |home: &Home| {
        let mut files = contents(home);
        files.retain(|path, _| path.starts_with(home.path(".cursor-usage")));
        files.retain(|path, _| {
            !path
                .file_name()
                .unwrap()
                .to_string_lossy()
                .contains("ledger")
        });
        files
    };
    let before = without_ledger(&home);

    let what_if = json!({"models": [{"id": WORK.model, "input": 900}]});
    let prices = home.write("what-if.json", what_if.to_string());
    home.set("COST_PRICES", prices);
    assert_has(&body(&home, ""), &["$900.00"]);
    home.set("TZ", "Pacific/Kiritimati");
    body(&home, "");
    let other = two_clients();
    home.set("CLAUDE_CONFIG_DIR", other.path(".claude"));
    assert_has(&body(&home, ""), &["Announce the merger"]);
    assert_eq!(without_ledger(&home), before);
}
