//! Claude Code as a host: installing it, and keeping it apart from Cursor.

use serde_json::json;

use crate::install::hosts_files;
use crate::support::*;

const SETTINGS: &str = ".claude/settings.json";
const SUBMIT: &str = "UserPromptSubmit";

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
        &["--wrap-status-line"],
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
