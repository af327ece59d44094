//! Setting, checking, snoozing and clearing budgets.

use jiff::Timestamp;
use serde_json::json;

use crate::support::screens::*;
use crate::support::*;

#[test]
fn no_budget() {
    assert_screen!(
        "none",
        Home::new().screens(&["budget", "budget check --json"])
    );
}

#[test]
fn a_cursor_budget_at_each_level() {
    let screens = on_plan("ultra-exhausted").screens(&[
        "budget set 200 --source cursor",
        "budget set 150 --source cursor",
        "budget set 110 --source cursor",
        "budget set 90 --source cursor",
        "budget set 80 --source cursor --enforce",
        "budget check",
        "budget check --json",
        "",
        "budget snooze 1h",
        "budget check",
        "budget snooze 0",
        "budget clear",
    ]);
    assert_screen!("cursor", screens, DATES);
}

#[test]
fn a_budget_whose_spend_is_unknown() {
    let screens = Home::new().screens(&["budget set 20 --source cursor", "budget check --json"]);
    assert_screen!("unknown", screens);
}

#[test]
fn claude_budgets_for_each_period() {
    let mut home = Home::new();
    home.move_to_noon();
    let call = |model: &str| {
        let usage = json!({"output_tokens": 200_000});
        json!({
            "type": "assistant",
            "sessionId": "s1",
            "cwd": "/home/dev/shop",
            "timestamp": Timestamp::now(),
            "message": {"id": model, "model": model, "stop_reason": "end_turn", "usage": usage},
        })
    };
    let transcript = format!("{}\n{}\n", call("claude-sonnet-4-6"), call("claude-future"));
    home.write(".claude/projects/-home-dev-shop/s1.jsonl", transcript);
    let screens = home.screens(&[
        "budget set 3 --source claude --period day --enforce",
        "budget set 4 --source claude --period week",
        "budget set 100 --source claude --period month",
        "budget set 5 --source claude --period session",
        "budget check --session s1",
        "budget check --session s1 --json",
        "budget clear --period day",
    ]);
    assert_screen!("claude", screens);
}
