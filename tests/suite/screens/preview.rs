//! What the agent is told: `preview`, `templates` and the status line.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::screens::*;
use crate::support::*;

fn status_line(home: &Home, payload: &Value) -> String {
    run(
        home.command(HOOK).arg("statusline"),
        payload.to_string().as_bytes(),
    )
    .ok()
}

#[test]
fn every_sample_state() {
    assert_screen!("all", Home::new().screen("preview --all"), DATES);
}

#[test]
fn the_present_state() {
    let commands = ["preview", "preview --json", "preview --host claude"];
    assert_screen!("now", on_plan("team-requests").screens(&commands));
}

#[test]
fn the_templates() {
    let screens = Home::new().screens(&[
        "templates list",
        "templates eject conserve",
        "templates list",
        "templates check",
    ]);
    assert_screen!("templates", screens);
}

#[test]
fn the_status_line_in_cursor() {
    let payload = json!({"session_id": "a", "render_width_chars": 120, "model": {"id": "default"}});
    let mut lines = String::new();
    for scenario in [
        "legacy-requests",
        "pro-plus-two-pools",
        "enterprise-pooled",
        "ultra-exhausted",
        "unlimited",
        "session-expired",
    ] {
        let cursor = on_plan(scenario);
        cursor.usage();
        lines += &format!("{scenario}:\n{}\n", status_line(&cursor, &payload));
    }
    assert_screen!("status-line-cursor", lines);
}

#[test]
fn the_status_line_in_claude_code() {
    let mut home = Home::new();
    home.move_to_noon();
    let mut payload = json!({"session_id": "a", "cost": {"total_cost_usd": 3.42}});
    let mut lines = format!("cost only:\n{}\n", status_line(&home, &payload));

    let now = Timestamp::now().as_second();
    payload["rate_limits"] = json!({
        "five_hour": {"used_percentage": 86, "resets_at": now + 2 * 3600},
        "seven_day": {"used_percentage": 31, "resets_at": now + 3 * 86_400},
    });
    lines += &format!("with limits:\n{}\n", status_line(&home, &payload));

    home.run(&[
        "budget", "set", "15", "--source", "claude", "--period", "day",
    ])
    .ok();
    lines += &format!("with a budget:\n{}", status_line(&home, &payload));
    assert_screen!("status-line-claude", lines);
}
