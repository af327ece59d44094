//! What `doctor` finds, and the fix that it gives.

use serde_json::json;

use super::{SETTINGS, doctor};
use crate::install::{HOOKS, PLUGIN_RULE};
use crate::support::*;

fn with_claude_code() -> Home {
    let home = Home::new();
    home.run(&["install", "--host", "claude"]).ok();
    doctor(&home, 0);
    home
}

#[cfg(unix)]
#[test]
fn doctor_runs_the_installed_command_and_gives_fixes() {
    let cursor = Cursor::on("legacy-requests");
    let doctor = |code| doctor(&cursor, code);
    assert_has(
        &doctor(1),
        &["no entry of ours; run `cursor-usage install --host cursor`"],
    );
    // A copy in the home has a space, a quote and an accent in its path.
    let copies = [CLI, HOOK].map(|program| cursor.copy_program(program));
    run(cursor.command(&copies[0]).arg("install"), b"").ok();
    assert_has(
        &doctor(0),
        &[
            "stdin and a here-document",
            "postToolUse has never fired",
            "--confirm",
        ],
    );

    let command = cursor.read_json(HOOKS)["hooks"][TOOL][0]["command"]
        .as_str()
        .unwrap()
        .to_owned();
    let reply = run(
        cursor.command("sh").args(["-c", &command]),
        cursor.event(TOOL, "a").to_string().as_bytes(),
    );
    assert_has(&reply.ok(), &["finish in one"]);
    assert_has(
        &doctor(0),
        &[
            "postToolUse last fired within",
            "sessionStart has never fired",
        ],
    );

    std::fs::remove_file(&copies[1]).unwrap();
    assert_has(
        &doctor(1),
        &[
            "does not work through stdin",
            "run `cursor-usage install --host cursor`",
        ],
    );
    cursor.run(&["install"]).ok();
    assert_eq!(cursor.run(&["doctor", "--json"]).json()["ok"], true);
}

#[test]
fn confirmation_codes_reach_a_chat_for_a_while() {
    let cursor = crate::hook::ready("pro-early-cycle");
    let shown = cursor.run(&["doctor", "--confirm"]).ok();
    let codes = [START, PROMPT].map(|event| {
        cursor
            .told(event, "a")
            .replace(|c: char| !c.is_numeric(), "")
    });
    assert_has(
        &shown,
        &[
            &format!("{} shows that text sent when", codes[0]),
            &format!("{} shows that text sent with", codes[1]),
        ],
    );
    assert!(codes[0].len() == 6 && codes[0] != codes[1]);
    cursor.age_stamps(601);
    assert_eq!(cursor.told(PROMPT, "a"), "");
}

#[cfg(debug_assertions)]
#[test]
fn a_crash_of_the_hook_is_shown() {
    let mut home = with_claude_code();
    let mut hook = home.command(HOOK);
    run(hook.env("CURSOR_USAGE_TEST_CRASH", "1"), b"{}").ok();
    assert_has(&doctor(&home, 1), &["✗ hook", "crashed", "fail_open.rs"]);
    std::fs::remove_file(home.path(".cursor-usage/hook-crash.json")).unwrap();
    doctor(&home, 0);

    home.set("CURSOR_USAGE_TEST_CRASH", "1");
    assert_has(
        &doctor(&home, 1),
        &["✗ Claude Code command", "it crashed at"],
    );
}

#[test]
fn hooks_that_a_project_turns_off_are_a_problem() {
    let home = with_claude_code();
    let in_project = || {
        let mut command = home.command(CLI);
        run(command.arg("doctor").current_dir(home.path("shop")), b"")
    };
    home.write(&format!("shop/{SETTINGS}"), r#"{"disableAllHooks": true}"#);
    assert_eq!(in_project().code, 1);
    assert_has(&in_project().stdout, &["shop", "sets disableAllHooks"]);
    home.write(
        "shop/.claude/settings.local.json",
        r#"{"disableAllHooks": false}"#,
    );
    in_project().ok();
}

#[test]
fn a_rule_that_cursor_does_not_send_gets_no_tick() {
    let cursor = Cursor::on("enterprise-pooled");
    assert_has(&cursor.run(&["install"]).ok(), &["local plugins are off"]);
    assert_has(
        &cursor.run(&["doctor"]).stdout,
        &["! Cursor rule", "--project ."],
    );

    // This is where 0.1.0 put it on Enterprise.
    let unsent = cursor.write(".cursor/rules/cursor-usage.mdc", cursor.read(PLUGIN_RULE));
    std::fs::remove_file(cursor.path(PLUGIN_RULE)).unwrap();
    assert_has(&doctor(&cursor, 1), &["✗ Cursor rule", "is not sent"]);
    cursor.run(&["install"]).ok();
    assert!(cursor.path(PLUGIN_RULE).exists() && !unsent.exists());
}

#[test]
fn a_projects_templates_that_are_not_trusted_are_pointed_out() {
    let home = with_claude_code();
    home.write("shop/.cursor/usage-templates/custom.md.j2", "Be brief.");
    let in_project = |arguments: &[&str]| {
        let mut command = home.command(CLI);
        run(command.args(arguments).current_dir(home.path("shop")), b"").ok()
    };
    assert_has(
        &in_project(&["doctor"]),
        &["! project templates", "templates trust"],
    );
    in_project(&["templates", "trust"]);
    assert!(!in_project(&["doctor"]).contains("not trusted"));
}

#[test]
fn a_broken_store_is_a_problem() {
    let home = with_claude_code();
    home.config("verbose", "on");
    home.write(STORE, r#"{"verbose": tru"#);
    assert_has(&doctor(&home, 1), &["✗ settings", "store.json"]);
}

#[test]
fn a_host_that_was_left_out_is_a_problem_once_it_has_a_budget() {
    let home = with_claude_code();
    home.write(HOOKS, "{}");
    assert_has(&doctor(&home, 0), &["! Cursor hooks not installed"]);
    let budget = json!({"source": "cursor", "period": "cycle", "usd": 5});
    home.write(STORE, json!({"budgets": [budget]}).to_string());
    assert_has(&doctor(&home, 1), &["✗ Cursor hooks"]);
}

#[test]
fn a_budget_whose_spend_is_unknown_is_a_problem() {
    let mut home = with_claude_code();
    home.move_to_noon();
    home.run(&["budget", "set", "5", "--period", "day"]).ok();
    assert_has(&doctor(&home, 0), &["✓ day budget"]);

    let usage = json!({"input_tokens": 1000, "output_tokens": 1000});
    let call = json!({
        "type": "assistant",
        "sessionId": "a",
        "timestamp": jiff::Timestamp::now(),
        "message": {"id": "1", "model": "no-such-model", "usage": usage},
    });
    home.write(".claude/projects/p/a.jsonl", format!("{call}\n"));
    assert_has(
        &doctor(&home, 1),
        &["✗ day budget UNKNOWN", "no-such-model"],
    );
}
