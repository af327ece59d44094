//! The server for someone who uses only Claude Code.

use serde_json::json;

use crate::forecast::{assert_no_word_of_cursor, only_claude_code};
use crate::support::*;

#[test]
fn no_tool_fails_or_speaks_of_cursor() {
    let home = only_claude_code();
    // A server that was added by hand may not name its host.
    for host in [&[][..], &["--host", "claude"]] {
        let mut client = Client::connect(&home, host);
        assert_no_word_of_cursor(&client.greeting.to_string());
        assert_no_word_of_cursor(&client.ask("tools/list", json!({})).to_string());
        for (tool, arguments) in [
            ("get_usage", json!({"refresh": true})),
            ("usage_breakdown", json!({})),
            ("report", json!({})),
            ("report", json!({"why": true})),
            ("optimize", json!({})),
            ("set_budget", json!({"usd": 900, "period": "chat"})),
            ("set_verbose", json!({"verbose": true})),
            ("set_threshold", json!({"activationThresholdPct": 50})),
            ("status", json!({})),
            ("logout", json!({})),
        ] {
            let reply = client.call(tool, arguments);
            assert_ne!(reply["ok"], false, "{tool}");
            assert_no_word_of_cursor(&reply.to_string());
        }
    }
}

#[test]
fn get_usage_gives_the_limits_and_their_resets() {
    let home = only_claude_code();
    let usage = Client::connect(&home, &["--host", "claude"]).call("get_usage", json!({}));
    assert!(usage["claude"]["sevenDayResetsAt"].is_string());
    assert_has(
        usage["summary"].as_str().unwrap(),
        &["42% of the 5-hour limit, resets in 2h"],
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Claude Code from npm"]
fn our_sentences_reach_the_model() {
    use crate::support::claude_code::{Answer, ClaudeCode};

    const TOOL: &str = "mcp__cursor-usage__set_budget";
    let mut home = Home::new();
    let claude = ClaudeCode::start(&mut home, |request| match request.tool_results() {
        0 => Answer::tool(TOOL, json!({"usd": 900, "period": "day"})),
        _ => Answer::text("done"),
    });
    claude.install_us(&home, &["--mcp"]);
    claude.prompt(&home, "Set a budget", &["--allowedTools", TOOL]);
    let requests = claude.take_requests();
    let last = requests.last().unwrap();
    assert!(last.mentions("Only the user can raise it"));
}
