//! Keys in the hosts' files are never printed, and no copy of them outlives `uninstall`.

use serde_json::json;

use super::{SETTINGS, install_as_0_1_0};
use crate::install::{HOOKS, SERVERS};
use crate::support::*;

const SECRET: &str = "invented-secret";
const STATE: &str = ".claude.json";

fn copies(home: &Home) -> Vec<String> {
    let mut files = home.files();
    files.retain(|path, bytes| {
        path.starts_with(".cursor-usage/") && String::from_utf8_lossy(bytes).contains(SECRET)
    });
    files.into_keys().collect()
}

#[test]
fn a_dry_run_prints_nothing_of_the_users() {
    for minified in [true, false] {
        let home = Home::new();
        for (file, value) in [
            (HOOKS, json!({"hooks": {START: [{"command": SECRET}]}})),
            (SERVERS, json!({"mcpServers": {"other": {"url": SECRET}}})),
            (SETTINGS, json!({"apiKeyHelper": SECRET})),
            (STATE, json!({"primaryApiKey": SECRET})),
        ] {
            home.write(
                file,
                if minified {
                    format!("{value}")
                } else {
                    format!("{value:#}")
                },
            );
        }
        let adding = home.run(&["install", "--mcp", "--dry-run"]).ok();
        home.run(&["install", "--mcp"]).ok();
        let mut servers = home.read_json(SERVERS);
        servers["mcpServers"]["cursor-usage"]["env"] = json!({"TOKEN": SECRET});
        home.write(SERVERS, servers.to_string());
        let removing = home.run(&["uninstall", "--dry-run"]).ok();
        for shown in [adding, removing] {
            assert_has(&shown, &["sessionStart", "SessionStart", "mcpServers"]);
            assert!(!shown.contains(SECRET), "{shown}");
        }
    }
}

#[test]
fn no_copy_of_a_file_of_servers_outlives_uninstall() {
    let original = json!({"key": SECRET}).to_string();
    for (host, file) in [("claude", STATE), ("cursor", SERVERS)] {
        for removed_by_hand in [false, true] {
            let home = Home::new();
            home.write(file, &original);
            home.run(&["install", "--host", host, "--mcp"]).ok();
            assert!(!copies(&home).is_empty());
            if removed_by_hand {
                home.write(file, &original);
            }
            home.run(&["uninstall"]).ok();
            assert_eq!(copies(&home), [""; 0]);
            assert_eq!(home.read(file), original);
        }
    }
}

#[test]
fn the_copies_that_0_1_0_left_go_too() {
    let home = Home::new();
    install_as_0_1_0(&home);
    home.write(
        ".cursor-usage/backups/.claude.json.20270101.5f0c9a1e.bak",
        SECRET,
    );
    assert_eq!(copies(&home).len(), 2);
    home.run(&["uninstall"]).ok();
    assert_eq!(copies(&home), [""; 0]);
}

#[test]
fn a_huge_state_file_does_not_stop_uninstall() {
    for with_server in [false, true] {
        let home = Home::new();
        let install = ["install", "--host", "claude", "--mcp"];
        home.write(STATE, "{}");
        home.run(&install[..if with_server { 4 } else { 3 }]).ok();
        let mut state = home.read_json(STATE);
        state["projects"] = json!({"/code/cursor-usage": "x".repeat(9 << 20)});
        home.write(STATE, state.to_string());
        home.run(&["uninstall"]).ok();
        assert!(!home.path(SETTINGS).exists());
        let left = home.read_json(STATE);
        assert!(left["projects"] == state["projects"] && left["mcpServers"].is_null());
    }
}

#[test]
fn a_broken_file_does_not_keep_the_hook_installed() {
    let home = Home::new();
    home.run(&["install", "--mcp"]).ok();
    home.write(SERVERS, home.read(SERVERS) + "oops");
    assert_has(
        &home.run(&["uninstall"]).fails(1),
        &["mcp.json is not valid JSON"],
    );
    assert!(!home.path(HOOKS).exists());
}
