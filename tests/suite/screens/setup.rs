//! `install`, `uninstall` and `doctor`.
//!
//! Windows gets other hook entries and other shells, so most of these run on Unix only.

use crate::support::screens::*;
#[cfg(unix)]
use crate::support::*;

/// A backup's name holds the time and a hash of the temporary path.
#[cfg(unix)]
const BACKUPS: &[Filter] = &[(r"(backups|receipts)/\S+", "$1/[name]")];

/// A user who already has a hook of their own.
#[cfg(unix)]
fn with_own_hook() -> Cursor {
    let cursor = on_plan("legacy-requests");
    let hooks = r#"{
  "version": 1,
  "hooks": {
    "stop": [{"command": "guard"}]
  }
}
"#;
    cursor.write(".cursor/hooks.json", hooks);
    cursor
}

#[cfg(unix)]
#[test]
fn cursor_from_install_to_uninstall() {
    let cursor = with_own_hook();
    assert_screen!("cursor-dry-run", cursor.screen("install --mcp --dry-run"));
    assert_screen!(
        "cursor-install",
        cursor.screen("install --mcp"),
        BACKUPS,
        DATES
    );
    cursor.fire(PROMPT, "a");
    assert_screen!(
        "cursor-doctor",
        cursor.screens(&["doctor", "doctor --json"])
    );
    let screens = cursor.screens(&["uninstall --dry-run", "uninstall", "uninstall"]);
    assert_screen!("cursor-uninstall", screens, BACKUPS);
}

#[cfg(unix)]
#[test]
fn claude_code_from_install_to_uninstall() {
    let home = Home::new();
    assert_screen!(
        "claude-dry-run",
        home.screen("install --host claude --mcp --dry-run")
    );
    assert_screen!("claude-install", home.screen("install --host claude --mcp"));
    assert_screen!("claude-doctor", home.screen("doctor"));
    assert_screen!(
        "claude-uninstall",
        home.screen("uninstall --host claude"),
        BACKUPS
    );
}

#[cfg(unix)]
#[test]
fn installing_with_no_sign_in() {
    assert_screen!("signed-out", Home::new().screens(&["install", "doctor"]));
}

#[cfg(unix)]
#[test]
fn installing_into_a_project() {
    let cursor = on_plan("pro-bonus");
    cursor.write("shop/README.md", "");
    let screens = cursor.screens(&["install --project shop", "uninstall --project shop"]);
    assert_screen!("project", screens, BACKUPS, DATES);
}

#[test]
fn the_doctor_before_installing() {
    assert_screen!(
        "doctor-not-installed",
        on_plan("session-expired").screen("doctor")
    );
}

#[cfg(unix)]
#[test]
fn both_hosts_with_a_status_line_of_the_users() {
    let cursor = on_plan("pro-bonus");
    let settings = r#"{"statusLine": {"type": "command", "command": "my-line"}}"#;
    cursor.write(".claude/settings.json", settings);
    let screens = cursor.screens(&["install", "doctor", "install --wrap-status-line --dry-run"]);
    assert_screen!("both-hosts", screens, BACKUPS, DATES);
}

#[cfg(unix)]
#[test]
fn purging() {
    let home = Home::new();
    home.config("verbose", "on");
    home.write(".cursor-usage/prices.json", "{}");
    let screens = home.screens(&["uninstall --purge --dry-run", "uninstall --purge"]);
    assert_screen!("purge", screens);
}
