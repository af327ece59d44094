//! Budgets on Cursor's on-demand spend, and what all budgets share.

use serde_json::json;

use crate::hook::ready;
use crate::support::*;

fn spend(cursor: &Cursor, cents: u32) {
    cursor.edit("/api/usage-summary", |body| {
        body["individualUsage"]["onDemand"]["used"] = json!(cents)
    });
    cursor.usage();
}

#[test]
fn a_chat_hears_each_rung_once_and_check_fails_only_at_the_last() {
    let cursor = ready("pro-plus-two-pools");
    cursor
        .run(&[
            "budget", "set", "$10", "--source", "cursor", "--period", "cycle",
        ])
        .ok();
    for (cents, level, told) in [
        (499, "OK", ""),
        (500, "INFO", "$5.00 of $10.00 spent. Avoid waste"),
        (749, "INFO", ""),
        (750, "WARNING", "cheapest correct path"),
        (999, "CRITICAL", "nearly gone"),
        (1000, "HARD_STOP", "start nothing new"),
    ] {
        spend(&cursor, cents);
        let (heard, check) = (
            cursor.told(TOOL, "a"),
            cursor.run(&["budget", "check", "--json"]),
        );
        assert!(
            heard.contains(told) && heard.is_empty() == told.is_empty(),
            "{cents}: {heard}"
        );
        assert_eq!(
            cursor.fire(PROMPT, "a"),
            json!({}),
            "not enforced, and already heard"
        );
        assert_eq!(
            (check.json()["level"].take(), check.code),
            (json!(level), i32::from(cents == 1000))
        );
    }
    let budget = &cursor.run(&["budget", "--json"]).json()["budgets"][0];
    let keys = [
        "period",
        "budget_usd",
        "spent_usd",
        "remaining_usd",
        "utilization_pct",
        "threshold",
    ];
    assert_eq!(
        json!(keys.map(|key| &budget[key])),
        json!(["cycle", 10, 10, 0, 100, 100])
    );
}

#[test]
fn an_enforced_budget_blocks_prompts_and_nothing_else() {
    let cursor = ready("ultra-exhausted");
    cursor
        .run(&["budget", "set", "80", "--source", "cursor", "--enforce"])
        .ok();
    let blocked = || cursor.fire(PROMPT, "a")["continue"] == false;
    assert_has(
        cursor.fire(PROMPT, "a")["user_message"].as_str().unwrap(),
        &[
            "$86.35 of $80.00",
            "budget snooze 1h",
            "--period cycle --enforce",
        ],
    );
    assert!(
        [START, TOOL]
            .iter()
            .all(|event| cursor.fire(event, "a").get("continue").is_none())
    );
    assert_eq!(
        cursor.fire("UserPromptSubmit", "a"),
        json!({}),
        "Cursor's budget is not Claude Code's"
    );

    cursor.run(&["budget", "snooze", "1h"]).ok();
    assert!(!blocked());
    cursor.age(STORE, 3601);
    assert!(blocked());
    cursor.write(".cursor-usage/templates/blocked.txt.j2", "");
    assert_has(
        cursor.fire(PROMPT, "a")["user_message"].as_str().unwrap(),
        &["snooze"],
    );
    cursor.run(&["budget", "clear"]).ok();
    assert!(!blocked());
}

#[test]
fn a_missing_damaged_or_ended_reading_never_blocks() {
    let spoil: [fn(&Cursor); 3] = [
        |cursor| std::fs::remove_file(cursor.path(CACHE)).unwrap(),
        |cursor| drop(cursor.write(CACHE, &cursor.read(CACHE)[..200])),
        |cursor| cursor.age(CACHE, 21 * 86_400),
    ];
    for spoil in spoil {
        let cursor = ready("ultra-exhausted");
        cursor
            .run(&["budget", "set", "80", "--period", "cycle", "--enforce"])
            .ok();
        cursor.reply("/api/usage-summary", 500, json!(""));
        spoil(&cursor);
        assert_eq!(cursor.fire(PROMPT, "a")["continue"], true);
        let check = cursor.run(&["budget", "check", "--json"]);
        assert_eq!(
            json!([
                check.code,
                check.json()["level"],
                check.json()["budgets"][0]["spent_usd"]
            ]),
            json!([0, "UNKNOWN", null])
        );
    }
}

#[test]
fn several_stand_at_once_and_misuse_is_refused() {
    let home = Home::new();
    let budget = |words: &str| {
        home.run(&Vec::from_iter(
            ["budget"].into_iter().chain(words.split(' ')),
        ))
    };
    for words in [
        "set 5 --period day",
        "set 6 --source claude --period DAY",
        "set 50 --period month",
        "set 9 --source cursor",
        "clear --period month",
    ] {
        budget(words).ok();
    }
    for words in [
        "set 0 --period day",
        "set -5 --period day",
        "set 5",
        "set 5 --source cursor --period day",
        "snooze 1",
        "snooze soon",
    ] {
        budget(words).fails(2);
    }
    let stored = &home.read_json(STORE)["budgets"];
    assert_eq!(
        json!([stored[0]["usd"], stored[1]["usd"], stored[2]]),
        json!([6, 9, null])
    );
}

#[test]
fn a_check_in_an_outage_says_how_old_its_figure_is() {
    let cursor = ready("ultra-exhausted");
    cursor
        .run(&["budget", "set", "200", "--period", "cycle"])
        .ok();
    cursor.age(CACHE, 6 * 86_400);
    cursor.reply("/api/usage-summary", 503, json!(""));
    assert_has(
        &cursor.run(&["budget"]).ok(),
        &["$86.35 of $200.00", "may be higher", "6 days ago"],
    );
}
