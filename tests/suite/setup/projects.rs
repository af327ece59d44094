//! `install --project`: entries that a whole team shares.

use serde_json::json;

use super::SETTINGS;
use crate::install::HOOKS;
use crate::support::*;

fn with_project(host: &str, home: &Home) {
    home.write("shop/README", "");
    home.run(&["install", "--host", host, "--project", "shop", "--mcp"])
        .ok();
}

#[test]
fn a_project_names_no_path_and_is_given_back() {
    let home = Home::new();
    with_project("cursor", &home);
    let server = &home.read_json("shop/.cursor/mcp.json")["mcpServers"]["cursor-usage"];
    assert_eq!(server["command"], "cursor-usage");
    assert!(home.path("shop/.cursor/rules/cursor-usage.mdc").exists());
    assert!(!home.path(".cursor").exists());
    home.run(&["uninstall", "--project", "shop"]).ok();
    assert!(!home.path("shop/.cursor").exists());
    home.run(&["install", "--project", "nowhere"]).fails(2);
}

#[test]
fn the_entry_is_silent_without_the_program_and_works_with_it() {
    let mut cursor = Cursor::on("legacy-requests");
    // As 0.1.0 wrote it.
    let bare = json!({"hooks": {PROMPT: [{"command": "cursor-usage-hook"}]}});
    cursor.write(&format!("shop/{HOOKS}"), bare.to_string());
    with_project("cursor", &cursor);
    let hooks = cursor.read_json(&format!("shop/{HOOKS}"));
    let command = hooks["hooks"][PROMPT][0]["command"].as_str().unwrap();
    let as_cursor_runs_it = |home: &Home| {
        let payload = |chat| home.event(PROMPT, chat).to_string();
        let here_document = format!("{command} <<'END'\n{}\nEND", payload("a"));
        [
            run(home.command("sh").args(["-c", &here_document]), b""),
            run(
                home.command("sh").args(["-c", command]),
                payload("b").as_bytes(),
            ),
        ]
    };
    for outcome in as_cursor_runs_it(&cursor) {
        assert_eq!(outcome.stderr, "");
        assert_eq!(outcome.ok(), "{}\n");
    }
    let check = |home: &Home| home.run(&["doctor", "--project", "shop"]);
    assert_has(
        &check(&cursor).stdout,
        &["put cursor-usage-hook on your PATH"],
    );

    cursor.copy_program(CLI);
    let folder = cursor.copy_program(HOOK).with_file_name("");
    cursor.set("PATH", format!("{}:/usr/bin:/bin", folder.display()));
    for outcome in as_cursor_runs_it(&cursor) {
        assert_has(&outcome.ok(), &["[cursor-usage]"]);
    }
    check(&cursor).ok();
}

#[test]
fn doctor_runs_no_other_command_from_a_project() {
    let home = Home::new();
    let entry = json!({"type": "command", "command": "cursor-usage-hook ; touch ran"});
    let settings = json!({"hooks": {"Stop": [{"hooks": [entry]}]}});
    home.write(&format!("shop/{SETTINGS}"), settings.to_string());
    assert_has(
        &home.run(&["doctor", "--project", "shop"]).stdout,
        &["was not run"],
    );
    assert!(!home.path("ran").exists());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the real Claude Code"]
fn the_real_claude_code_shows_no_error_to_a_teammate_without_the_program() {
    use crate::support::claude_code::{Answer, ClaudeCode};
    let mut home = Home::new();
    let claude = ClaudeCode::start(&mut home, |request| match request.tool_results() {
        0 => Answer::bash("echo hi"),
        _ => Answer::text("done"),
    });
    with_project("claude", &home);
    let hook_errors = |home: &Home| {
        claude.prompt(home, "hello", &[]);
        let mut transcripts = home.files();
        transcripts.retain(|path, _| path.ends_with(".jsonl"));
        let text = transcripts.into_values().flatten().collect();
        String::from_utf8(text)
            .unwrap()
            .matches("hook_non_blocking_error")
            .count()
    };
    assert_eq!(hook_errors(&home), 0);

    let bare = json!({"type": "command", "command": "cursor-usage-hook"});
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [bare]}]}});
    home.write(&format!("shop/{SETTINGS}"), settings.to_string());
    assert!(hook_errors(&home) > 0);
}

#[test]
#[ignore = "needs PowerShell on the PATH"]
fn cursors_entry_works_in_powershell_with_no_sh_on_the_path() {
    let mut cursor = Cursor::on("legacy-requests");
    with_project("cursor", &cursor);
    let hooks = cursor.read_json(&format!("shop/{HOOKS}"));
    let command = hooks["hooks"][PROMPT][0]["command"].as_str().unwrap();
    cursor.write("payload", cursor.event(PROMPT, "a").to_string());
    let folder = cursor.copy_program(CLI).with_file_name("");
    for tool in ["git", "cat"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), folder.join(tool)).unwrap();
    }
    cursor.set("OUR_PATH", &folder);
    cursor.set("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let as_cursor_runs_it = || {
        let piped = format!("$env:PATH = $env:OUR_PATH; Get-Content -Raw payload | {command}");
        let mut shell = cursor.command(which::which("pwsh").unwrap());
        run(shell.args(["-NoProfile", "-Command", &piped]), b"")
    };
    let without = as_cursor_runs_it();
    assert_eq!(without.stderr, "");
    assert_eq!(without.ok(), "{}\n");
    cursor.copy_program(HOOK);
    assert_has(&as_cursor_runs_it().ok(), &["[cursor-usage]"]);
}
