//! Budgets on Cursor's on-demand spend.

use super::*;
use crate::costs::service::{EVENTS, ago, event};
use crate::hook::ready;

fn spend(cursor: &Cursor, cents: u32) {
    cursor.edit("/api/usage-summary", |body| {
        body["individualUsage"]["onDemand"]["used"] = json!(cents)
    });
    cursor.usage();
}

#[test]
fn a_chat_hears_each_level_once_and_check_fails_only_at_the_last() {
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
fn an_enforced_budget_blocks_prompts_and_tools_until_a_snooze() {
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

    assert_eq!(cursor.fire("preToolUse", "a")["permission"], "deny");
    assert_eq!(cursor.fire(TOOL, "a").get("permission"), None);

    cursor.run(&["budget", "snooze", "1h"]).ok();
    assert!(!blocked());
    assert_eq!(cursor.fire("preToolUse", "a"), json!({}));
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
            json!([1, "UNKNOWN", null])
        );
    }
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

#[test]
fn a_spent_budget_does_not_stop_auto_while_auto_has_room() {
    let cursor = Cursor::on("pro-plus-two-pools");
    let set_pools = |named: u32, total: u32| {
        cursor.edit("/api/usage-summary", |body| {
            body["individualUsage"]["plan"]["apiPercentUsed"] = json!(named);
            body["individualUsage"]["plan"]["totalPercentUsed"] = json!(total);
        });
        spend(&cursor, 2000);
    };
    let is_stopped = |model: &str| {
        let mut prompt = cursor.event(PROMPT, "a");
        prompt["model"] = json!(model);
        cursor.send(prompt.to_string().as_bytes())["continue"] == false
    };
    set_pools(100, 60);
    budget(&cursor, "set 10 --period cycle --enforce").ok();
    assert!(is_stopped("claude-4.6-opus-high"));
    let mut on_auto = cursor.event(PROMPT, "new");
    on_auto["model"] = json!("default");
    assert!(!text_of(&cursor.send(on_auto.to_string().as_bytes())).contains("start nothing"));
    assert!(!is_stopped("default"));
    assert!(!is_stopped("composer-2.5"));
    set_pools(80, 60);
    assert!(!is_stopped("claude-4.6-opus-high"));
    set_pools(100, 100);
    assert!(is_stopped("default"));
}

#[test]
fn where_the_summary_and_the_calls_disagree_the_larger_counts() {
    let cursor = Cursor::on("ultra-exhausted");
    let mut billed = event(ago(60_000), 120);
    billed["kind"] = json!("USAGE_EVENT_KIND_USAGE_BASED");
    let calls =
        json!({"totalUsageEventsCount": 2, "usageEventsDisplay": [billed, event(ago(90_000), 7)]});
    cursor.reply(EVENTS, 200, calls);
    budget(&cursor, "set 100 --source cursor --enforce").ok();
    let check = budget(&cursor, "check --json");
    assert_eq!(check.json()["budgets"][0]["spent_usd"], 120);
    check.fails(1);
    assert_has(
        &cursor.fire(PROMPT, "a").to_string(),
        &["$120.00 of $100.00"],
    );

    spend(&cursor, 13_000);
    assert_has(
        &cursor.fire(PROMPT, "a").to_string(),
        &["$130.00 of $100.00"],
    );
}

#[test]
fn the_status_line_of_cursors_cli_shows_the_budget() {
    let cursor = ready("ultra-exhausted");
    budget(&cursor, "set 200 --source cursor").ok();
    let input = json!({"session_id": "a", "render_width_chars": 120, "model": {"id": "default"}});
    assert_has(
        &status_line(&cursor, input),
        &["$86.35 on-demand", "cycle budget 43% of $200.00"],
    );
}
