//! Claude Code as a host: installing, tracking, budgets, limits and the status line.

use std::path::PathBuf;

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::install::hosts_files;
use crate::support::*;

const SETTINGS: &str = ".claude/settings.json";
const SUBMIT: &str = "UserPromptSubmit";

/// Appends a call that costs $3 to a session's transcript.
fn call(home: &Home, session: &str, time: Timestamp) -> PathBuf {
    let file = format!(".claude/projects/-shop/{session}.jsonl");
    let before = std::fs::read_to_string(home.path(&file)).unwrap_or_default();
    let message = json!({"id": format!("{session}{}", before.len()), "model": "claude-sonnet-4-6", "stop_reason": "end_turn", "usage": {"output_tokens": 200_000}});
    let line = json!({"type": "assistant", "sessionId": session, "cwd": "/shop", "timestamp": time, "message": message});
    home.write(&file, format!("{before}{line}\n"))
}

/// Ends a turn, and waits until the background has brought the day's total to `dollars`.
fn stop(home: &Home, session: &str, dollars: u32) {
    let mut event = home.event("Stop", session);
    event["transcript_path"] = json!(call(home, session, Timestamp::now()));
    assert_eq!(
        home.send(event.to_string().as_bytes()),
        json!({}),
        "anything else would start a turn"
    );
    eventually("the turn is tracked", || {
        line(home, json!({"cost": {}})).contains(&format!("${dollars}.00 today"))
    });
}

fn line(home: &Home, payload: Value) -> String {
    run(
        home.command(HOOK).arg("statusline"),
        payload.to_string().as_bytes(),
    )
    .ok()
    .trim_end()
    .into()
}

#[test]
fn install_keeps_strict_json_and_everything_else() {
    let home = Home::new();
    let theirs = "{\n  \"permissions\": {\"allow\": []},\n  \"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say\"}]}]}\n}\n";
    home.write(SETTINGS, theirs);
    home.write(".claude.json", "{\"numStartups\": 3}");
    let before = hosts_files(&home);
    home.run(&["install", "--host", "claude", "--mcp"]).ok();
    let settings = home.read_json(SETTINGS);
    assert_eq!(settings["hooks"]["Stop"][0]["hooks"][0]["command"], "say");
    assert_has(
        &settings["hooks"]["Stop"][1].to_string(),
        &["cursor-usage-hook"],
    );
    assert_has(
        &settings["statusLine"].to_string(),
        &["cursor-usage-hook", "statusline"],
    );
    assert_eq!(
        home.read_json(".claude.json")["mcpServers"]["cursor-usage"]["args"],
        json!(["mcp", "--host", "claude"])
    );
    assert_has(
        &home.read(".claude/skills/cost-track/SKILL.md"),
        &["name: cost-track", "/cursor-usage"],
    );
    assert_has(
        &home.run(&["doctor"]).ok(),
        &["✓ Claude Code command", "✓ /cost-track skill"],
    );
    assert_has(
        &home.run(&["install", "--host", "claude"]).ok(),
        &["Already installed"],
    );
    home.run(&["uninstall", "--host", "claude"]).ok();
    assert_eq!(hosts_files(&home), before);

    home.write(SETTINGS, "{ // no\n}");
    assert_has(
        &home.run(&["install", "--host", "claude"]).fails(1),
        &["settings.json", "line 1"],
    );
}

#[test]
fn a_status_line_goes_only_into_an_empty_slot() {
    let mut home = Home::new();
    let theirs = json!({"type": "command", "command": "starship prompt"});
    home.write(
        "moved/settings.json",
        json!({"statusLine": theirs}).to_string(),
    );
    home.set("CLAUDE_CONFIG_DIR", "~/moved");
    assert_has(
        &home.run(&["install", "--host", "claude"]).ok(),
        &["You have a status line"],
    );
    assert_eq!(home.read_json("moved/settings.json")["statusLine"], theirs);

    home.write(".cursor/cli-config.json", r#"{"version": 1}"#);
    home.run(&["install"]).ok();
    assert_has(&home.read(".cursor/cli-config.json"), &["statusline"]);
    home.run(&["uninstall"]).ok();
    assert_eq!(home.read(".cursor/cli-config.json"), r#"{"version": 1}"#);
}

#[cfg(unix)]
#[test]
fn both_hosts_get_one_command_so_that_cursor_drops_the_copy() {
    let home = Home::new();
    home.run(&["install"]).ok();
    home.run(&["install", "--host", "claude"]).ok();
    let claude = &home.read_json(SETTINGS)["hooks"][SUBMIT][0]["hooks"][0];
    assert_eq!(
        claude["command"],
        home.read_json(".cursor/hooks.json")["hooks"][PROMPT][0]["command"]
    );
}

#[test]
fn the_cursor_plan_gives_no_advice_here() {
    let cursor = crate::hook::ready("legacy-requests");
    for event in [
        "SessionStart",
        SUBMIT,
        "PostToolUse",
        "PreCompact",
        "Stop",
        "SessionEnd",
    ] {
        assert_eq!(cursor.fire(event, "a"), json!({}), "{event}");
    }
}

#[test]
fn turns_are_tracked_and_budgets_warn_then_block() {
    let mut home = Home::new();
    home.move_to_noon();
    call(&home, "a", Timestamp::now() - (40 * 24).hours());
    home.run(&[
        "budget",
        "set",
        "6",
        "--source",
        "claude",
        "--period",
        "day",
        "--enforce",
    ])
    .ok();
    home.run(&[
        "budget", "set", "100", "--source", "claude", "--period", "session",
    ])
    .ok();
    assert_eq!(
        home.fire(SUBMIT, "a"),
        json!({}),
        "an old call counts on its own day"
    );

    stop(&home, "a", 3);
    let reply = home.fire("PostToolUse", "a");
    assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "PostToolUse");
    assert_has(&text_of(&reply), &["day budget: $3.00 of $6.00"]);
    home.config("verbose", "on");
    let footer = "Claude Usage: $6.00 this session · $3.00 today (list prices)";
    assert_eq!(home.fire(SUBMIT, "a"), json!({"systemMessage": footer}));

    stop(&home, "b", 6);
    let reply = home.fire(SUBMIT, "a");
    assert_eq!(reply["decision"], "block");
    assert_has(
        reply["reason"].as_str().unwrap(),
        &["$6.00 of $6.00", "budget snooze 1h"],
    );
    assert_eq!(home.fire("PostToolUse", "a").get("decision"), None);
    let check = home
        .run(&["budget", "check", "--json", "--session", "a"])
        .json();
    assert_eq!(
        json!([
            check["level"],
            check["budgets"][0]["sessionCount"],
            check["budgets"][1]["spent_usd"]
        ]),
        json!(["HARD_STOP", 2, 6])
    );

    home.age(".cursor-usage/claude-totals.json", 86_400);
    assert_eq!(
        home.fire(SUBMIT, "a").get("decision"),
        None,
        "that day has ended"
    );
}

#[test]
fn a_day_is_the_local_calendars() {
    let mut home = Home::new();
    let zone = home.move_to_noon();
    let midnight = Timestamp::now()
        .to_zoned_datetime(zone)
        .start_of_day()
        .unwrap()
        .timestamp();
    call(&home, "a", midnight - 1.second());
    call(&home, "a", midnight);
    let set = home.run(&["budget", "set", "9", "--period", "day", "--json"]);
    assert_eq!(set.json()["budgets"][0]["spent_usd"], 3);
}

#[test]
fn in_cursors_cli_the_status_line_shows_the_plan() {
    let cursor = crate::hook::ready("ultra-exhausted");
    cursor
        .run(&["budget", "set", "200", "--source", "cursor"])
        .ok();
    let shown = line(
        &cursor,
        json!({"session_id": "a", "render_width_chars": 120, "model": {"id": "default"}}),
    );
    assert_eq!(
        shown,
        "▰▰▰▰▰ 100% · named ▰▰▰▰▰ 100% · $86.35 on-demand · cycle budget 43% of $200.00"
    );
    assert_eq!(
        run(cursor.command(HOOK).arg("statusline"), b"garbage").ok(),
        "\n"
    );
}

#[test]
fn tracking_that_fails_in_the_background_is_brought_up_and_loses_no_call() {
    let mut home = Home::new();
    home.move_to_noon();
    home.run(&["install", "--host", "claude"]).ok();
    stop(&home, "a", 3);
    home.write(".cursor-usage/prices.json", "{");
    let (transcript, trouble) = (
        call(&home, "a", Timestamp::now()),
        home.path(".cursor-usage/claude-trouble.json"),
    );
    let track = || {
        home.run(&[
            "refresh",
            "--session",
            "a",
            "--transcript",
            transcript.to_str().unwrap(),
        ])
    };
    track().fails(1);
    assert!(!line(&home, json!({"cost": {}})).contains("today"));
    eventually("the notice", || {
        _ = trouble.exists() || track().code == 1;
        home.told(SUBMIT, "a").contains("cost tracking is failing")
    });
    assert_has(
        &home.run(&["doctor"]).stdout,
        &["✗ cost tracking", "prices.json"],
    );

    std::fs::remove_file(&transcript).unwrap();
    std::fs::remove_file(home.path(".cursor-usage/prices.json")).unwrap();
    track().ok();
    assert!(!trouble.exists() && line(&home, json!({"cost": {}})).contains("$6.00 today"));
}

#[cfg(unix)]
#[test]
fn a_slow_ruflo_holds_up_no_total() {
    let mut home = Home::new();
    home.move_to_noon();
    home.write("shop/.swarm/memory.db", "");
    home.program("ruflo", r#"echo "$@" >> "$HOME/calls"; for _ in $(seq 600); do [ -e "$HOME/calls" ] && sleep 0.1; done"#);
    let project = home.path("shop");
    home.set("CLAUDE_PROJECT_DIR", project)
        .set("TRACK_NAMESPACE", "mine");
    stop(&home, "a", 3);
    eventually("ruflo is called", || {
        std::fs::read_to_string(home.path("calls")).is_ok_and(|calls| calls.contains("mine"))
    });
    stop(&home, "a", 6);
}

#[test]
fn a_session_is_budgeted_by_our_figure_and_marked_if_unpriced() {
    let mut home = Home::new();
    home.move_to_noon();
    let transcript = call(&home, "a", Timestamp::now() - (40 * 24).hours());
    home.run(&["budget", "set", "5", "--period", "session", "--enforce"])
        .ok();
    let shown = || {
        line(
            &home,
            json!({"session_id": "a", "cost": {"total_cost_usd": 21}}),
        )
    };
    assert_eq!(
        shown(),
        "$21.00 session · $0.00 today · session budget 60% of $5.00"
    );
    let text = std::fs::read_to_string(&transcript).unwrap();
    std::fs::write(
        &transcript,
        text.clone() + &text.replace("sonnet-4-6", "future").replace("a0", "a1"),
    )
    .unwrap();
    let set = home.run(&["budget", "set", "6", "--period", "session"]);
    assert_has(&set.stderr, &["no longer blocks"]);
    assert_has(&shown(), &["+ unpriced"]);
}
