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
        "budget snooze 1h",
        "budget check",
        "budget snooze 0",
        "budget clear",
    ]);
    assert_screen!("cursor", screens, DATES);
}

/// A home with one call of 200,000 tokens out to each of these models.
fn home_with_calls_to(models: &[&str]) -> Home {
    let mut home = Home::new();
    home.move_to_noon();
    let line = |model: &&str| {
        let usage = json!({"output_tokens": 200_000});
        let call = json!({
            "type": "assistant",
            "sessionId": "s1",
            "cwd": "/home/dev/shop",
            "timestamp": Timestamp::now(),
            "message": {"id": model, "model": model, "stop_reason": "end_turn", "usage": usage},
        });
        format!("{call}\n")
    };
    let transcript: String = models.iter().map(line).collect();
    home.write(".claude/projects/-home-dev-shop/s1.jsonl", transcript);
    home
}

#[test]
fn budgets_whose_spend_cannot_be_read_or_priced() {
    let screens = home_with_calls_to(&["claude-sonnet-4-6", "mystery-1"]).screens(&[
        "budget set 20 --source cursor",
        "budget set 20 --source claude --period day",
        "budget check --json",
    ]);
    assert_screen!("unknown", screens);
}

#[test]
fn claude_budgets_for_each_period() {
    let screens = home_with_calls_to(&["claude-sonnet-4-6", "claude-haiku-9"]).screens(&[
        "budget set 3 --period day --enforce",
        "budget set 4 --period week",
        "budget set 100 --period month",
        "budget set 5 --period chat",
        "budget check --session s1 --json",
        "budget clear --period day",
    ]);
    assert_screen!("claude", screens);
}
