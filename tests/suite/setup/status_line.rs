//! `install --wrap-status-line`.

use jiff::Timestamp;
use serde_json::json;

use super::{SETTINGS, doctor};
use crate::support::*;

fn with_own_line(command: &str) -> Home {
    let home = Home::new();
    let line = json!({"type": "command", "command": command, "padding": 2});
    home.write(SETTINGS, json!({"statusLine": line}).to_string());
    home
}

/// Runs the line as Claude Code does.
fn shown(home: &Home, input: &str) -> String {
    let line = &home.read_json(SETTINGS)["statusLine"];
    let mut shell = home.command("sh");
    shell.args(["-c", line["command"].as_str().unwrap()]);
    run(&mut shell, input.as_bytes()).ok()
}

#[test]
fn the_line_looks_the_same_gives_us_the_limits_and_comes_back() {
    let limit = json!({"used_percentage": 86, "resets_at": Timestamp::now().as_second() + 3600});
    let input = json!({"session_id": "a", "cwd": "/Zoë", "rate_limits": {"five_hour": limit}});
    let input = format!("{input}\n");
    for theirs in [
        "cat",
        "echo 'ignores its input'",
        r#"input=$(cat); printf '\033[1m%s' "$input" | wc -c # a comment"#,
        "(echo one) && cat\necho two",
    ] {
        let home = with_own_line(theirs);
        let original = home.read(SETTINGS);
        let looked = shown(&home, &input);
        assert_has(&home.run(&["install"]).ok(), &["--wrap-status-line"]);
        assert_has(&doctor(&home, 0), &["! status line", "--wrap-status-line"]);

        home.run(&["install", "--wrap-status-line"]).ok();
        assert_has(
            &home.run(&["install", "--wrap-status-line"]).ok(),
            &["Already"],
        );
        assert!(!doctor(&home, 0).contains("! status line"));
        assert_eq!(shown(&home, &input), looked);
        assert_has(&home.run(&["usage"]).ok(), &["86%"]);
        home.run(&["uninstall"]).ok();
        assert_eq!(home.read(SETTINGS), original);
    }
}

#[test]
fn the_line_comes_back_without_a_receipt_too() {
    let home = with_own_line("a; b");
    let original = home.read_json(SETTINGS);
    home.run(&["install", "--wrap-status-line"]).ok();
    std::fs::remove_dir_all(home.path(".cursor-usage")).unwrap();
    home.run(&["uninstall"]).ok();
    assert_eq!(home.read_json(SETTINGS), original);
}

#[cfg(target_os = "linux")]
#[test]
fn it_is_offered_on_a_terminal() {
    for (reply, is_wrapped) in [("n\n", false), ("\n", true)] {
        let home = with_own_line("my-line");
        let mut terminal = home.command("script");
        terminal.args(["-qec", r#""$CLI" install"#, "/dev/null"]);
        let screen = run(terminal.env("CLI", CLI), reply.as_bytes()).ok();
        assert_has(&screen, &["Read them through yours?"]);
        assert_eq!(home.read(SETTINGS).contains("| my-line"), is_wrapped);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the real Claude Code"]
fn the_real_claude_code_draws_a_wrapped_line() {
    use crate::support::claude_code::{Answer, ClaudeCode};
    let mut home = with_own_line("input=$(cat); echo \"$input\" | grep -q session_id && echo MINE");
    let claude = ClaudeCode::start(&mut home, |_| Answer::text("done"));
    claude.install_us(&home, &["--wrap-status-line"]);
    assert!(home.read(SETTINGS).contains("--pass-on"));
    claude.open_terminal(&home).wait_for("MINE");
}
