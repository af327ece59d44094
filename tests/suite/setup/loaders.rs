//! Files that a host drops whole are pointed out by `install` and fail `doctor`.

use serde_json::{Value, json};

use super::{SETTINGS, doctor};
use crate::install::HOOKS;
use crate::support::*;

#[test]
fn a_file_that_cursor_would_not_load_is_pointed_out() {
    let with = |entry: &str| format!(r#"{{"hooks": {{"stop": [{entry}]}}}}"#);
    let with_member = |member: &str| with(&format!(r#"{{"command": "x", {member}}}"#));
    for (theirs, flaw) in [
        (r#"{"hooks": {"stop": [],},}"#.into(), "trailing comma"),
        (r#"{"version": 0}"#.into(), "version must be"),
        (
            r#"{"hooks": {"notification": []}}"#.into(),
            "\"notification\" is not",
        ),
        (
            with(r#"{"command": "curl http://localhost"}"#),
            "inside a string",
        ),
        (with(r#"{"prompt": "check"}"#), "hooks.stop[0].type must be"),
        (with("7"), "hooks.stop[0] must be"),
        (with_member(r#""loop_limit": 0"#), "loop_limit must be"),
        (with_member(r#""failClosed": "true""#), "failClosed must be"),
        (
            with_member(r#""matcher": "*.ts""#),
            "matcher must be a regular",
        ),
    ] {
        let cursor = Cursor::on("pro-bonus");
        cursor.write(HOOKS, theirs);
        assert_has(&cursor.run(&["install"]).ok(), &["may load no hook", flaw]);
        assert_has(&doctor(&cursor, 1), &["✗ Cursor hooks", flaw]);
    }
}

#[test]
fn what_cursor_accepts_is_not_called_a_flaw() {
    let home = Home::new();
    let entries = json!([
        {"command": "x", "matcher": "*", "loop_limit": null, "failClosed": true, "note": 1},
        {"command": "x", "matcher": "^(?!Read)[^]*$", "timeout": 0.5},
        {"type": "prompt", "prompt": "check"},
    ]);
    home.write(HOOKS, json!({"hooks": {"stop": entries}}).to_string());
    assert!(!home.run(&["install"]).ok().contains("may load no hook"));
}

/// Settings, each with the place that makes Claude Code drop them, if any does.
fn claude_settings() -> Vec<(Value, Option<&'static str>)> {
    let guard = |group: Value| json!({"hooks": {"PreToolUse": [group]}});
    let handler = json!({"type": "command", "command": "true"});
    let with = |key: &str, value: Value| {
        let mut handler = handler.clone();
        handler[key] = value;
        guard(json!({"hooks": [handler]}))
    };
    vec![
        (
            guard(json!({"matcher": {}, "hooks": [handler]})),
            Some("PreToolUse[0].matcher"),
        ),
        (guard(handler.clone()), Some("PreToolUse[0].hooks")),
        (with("timeout", json!("5")), Some("hooks[0].timeout")),
        (with("type", json!("script")), Some("hooks[0].type")),
        (json!({"statusLine": "true"}), Some("statusLine must be")),
        (
            json!({"statusLine": {"command": "true"}}),
            Some("statusLine.type"),
        ),
        (
            json!({"permissions": {"allow": "Bash"}}),
            Some("permissions.allow"),
        ),
        (json!({"cleanupPeriodDays": 0}), Some("cleanupPeriodDays")),
        (
            json!({"enabledPlugins": {"a@b": "true"}}),
            Some("enabledPlugins.a@b"),
        ),
        (json!({"verbose": "true"}), Some("verbose must be")),
        (
            json!({"hooks": {"NoSuchEvent": 5, "Notification": [handler]}}),
            None,
        ),
        (
            json!({"env": {"A": 1}, "noSuchKey": [], "statusLine": null}),
            None,
        ),
    ]
}

#[test]
fn a_file_that_claude_code_would_not_load_is_pointed_out() {
    for (settings, flaw) in claude_settings() {
        let home = Home::new();
        home.write(SETTINGS, settings.to_string());
        let shown = home.run(&["install"]).ok();
        assert_eq!(
            shown.contains("may load no hook"),
            flaw.is_some(),
            "{shown}"
        );
        let checked = doctor(&home, flaw.is_some().into());
        assert_has(&checked, flaw.as_slice());
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the real Claude Code"]
fn the_real_claude_code_drops_just_those_files() {
    use crate::support::claude_code::{Answer, ClaudeCode};
    for (mut settings, flaw) in claude_settings() {
        let mut home = Home::new();
        let claude = ClaudeCode::start(&mut home, |_| Answer::text("done"));
        let witness = json!({"type": "command", "command": "touch \"$HOME/ran\""});
        settings["hooks"]["SessionStart"] = json!([{"hooks": [witness]}]);
        home.write(SETTINGS, settings.to_string());
        claude.install_us(&home, &[]);
        claude.prompt(&home, "hello", &[]);
        assert_eq!(home.path("ran").exists(), flaw.is_none(), "{settings}");
    }
}
