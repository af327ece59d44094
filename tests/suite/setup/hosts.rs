//! Which hosts are set up, in which folders, and with which events.

use cursor_usage::hosts::{Host, Installed};
use serde_json::{Value, json};

use super::{SETTINGS, doctor, events, install_as_0_1_0};
use crate::install::{HOOKS, hosts_files};
use crate::support::*;

#[test]
fn one_command_covers_each_host_in_use() {
    let cursor = Cursor::on("pro-bonus");
    cursor.write(SETTINGS, "{}");
    let before = hosts_files(&cursor);
    let shown = cursor.run(&["install"]).ok();
    assert_has(
        &shown,
        &["Installed for Cursor", "Installed for Claude Code"],
    );
    let checked = cursor.run(&["doctor"]).stdout;
    assert_has(&checked, &["✓ Cursor hooks", "✓ Claude Code hooks"]);
    cursor.run(&["uninstall"]).ok();
    assert_eq!(hosts_files(&cursor), before);
}

#[test]
fn someone_with_only_claude_code_reads_no_word_of_cursor() {
    let home = Home::new();
    home.write(SETTINGS, "{}");
    for command in ["install", "doctor", "uninstall"] {
        let shown = home.run(&[command]).ok();
        assert!(!shown.contains("Cursor"), "{shown}");
    }
    assert!(!home.path(".cursor").exists());
}

#[test]
fn only_an_agent_is_asked_to_offer_the_settings() {
    let mut home = Home::new();
    assert!(!home.run(&["install"]).ok().contains("offer"));
    home.set("CURSOR_AGENT", "1");
    assert_has(&home.run(&["install"]).ok(), &["offer to change them"]);
}

#[test]
fn each_folder_in_a_list_with_commas_is_set_up() {
    let mut home = Home::new();
    let files = [SETTINGS, "work/settings.json"];
    let folders = files.map(|file| {
        home.write(file, "{}")
            .parent()
            .unwrap()
            .display()
            .to_string()
    });
    home.set("CLAUDE_CONFIG_DIR", folders.join(","));
    let before = hosts_files(&home);
    home.run(&["install", "--mcp"]).ok();
    for file in files
        .into_iter()
        .chain([".claude.json", "work/.claude.json"])
    {
        assert!(home.read(file).contains("cursor-usage"), "{file}");
    }
    assert!(home.files().keys().all(|path| !path.contains(',')));
    home.run(&["uninstall"]).ok();
    assert_eq!(hosts_files(&home), before);
}

#[test]
fn the_status_line_goes_where_cursors_cli_keeps_its_settings() {
    for (variable, file) in [
        ("XDG_CONFIG_HOME", "moved/cursor/cli-config.json"),
        ("CURSOR_CONFIG_DIR", "moved/cli-config.json"),
    ] {
        let mut home = Home::new();
        home.set(variable, "~/moved").write(file, "{}");
        home.run(&["install"]).ok();
        assert!(home.read(file).contains("statusLine"));
        home.run(&["uninstall"]).ok();
        assert_eq!(home.read(file), "{}");
    }
}

#[test]
fn a_read_only_cli_config_costs_only_the_status_line() {
    let home = Home::new();
    let config = home.write(".cursor/cli-config.json", "{}");
    let mut permissions = config.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&config, permissions).unwrap();
    let shown = home.run(&["install"]).ok();
    assert_has(&shown, &["status line was left out", "read-only"]);
    assert!(home.path(HOOKS).exists());
}

#[test]
fn the_entries_for_setting_up_by_hand_are_the_usual_ones() {
    for (host, text) in [
        (Host::Cursor, include_str!("../../../hooks/cursor.json")),
        (Host::Claude, include_str!("../../../hooks/claude.json")),
    ] {
        let offered: Value = serde_json::from_str(text).unwrap();
        let usual = host
            .events()
            .iter()
            .filter(|event| matches!(event.installed, Installed::Always | Installed::EveryStep));
        let offered = offered["hooks"].as_object().unwrap().keys();
        assert!(offered.eq(usual.map(|event| event.name)), "{host}");
    }
}

#[test]
fn entries_that_a_budget_needs_come_and_go_with_it() {
    let cursor = Cursor::on("pro-bonus");
    cursor.run(&["install"]).ok();
    let without_budget = cursor.read(HOOKS);
    let set_budgets = |budgets: Value| {
        cursor.write(STORE, json!({"budgets": budgets}).to_string());
        cursor.run(&["update", "--entries"]).ok();
        events(&cursor, HOOKS).join(" ")
    };
    let budget =
        |enforce| json!({"source": "cursor", "period": "cycle", "usd": 5, "enforce": enforce});

    let warning = set_budgets(json!([budget(false)]));
    assert_has(
        &format!("{warning} "),
        &["postToolUse ", "postToolUseFailure"],
    );
    assert!(!warning.contains("preToolUse"));
    cursor.write(STORE, json!({"budgets": [budget(true)]}).to_string());
    assert_has(&doctor(&cursor, 1), &["no entry for preToolUse"]);
    assert_has(&set_budgets(json!([budget(true)])), &["preToolUse"]);
    set_budgets(json!([]));
    assert_eq!(cursor.read(HOOKS), without_budget);
    cursor.run(&["uninstall"]).ok();
    assert!(!cursor.path(HOOKS).exists());
}

#[test]
fn what_0_1_0_installed_is_given_back_with_or_without_an_upgrade() {
    for upgrade in [None, Some("install"), Some("update")] {
        let home = Home::new();
        let originals = install_as_0_1_0(&home);
        assert_has(
            &doctor(&home, 1),
            &["no entry for PostToolBatch or StopFailure"],
        );
        if let Some(command) = upgrade {
            home.run(&[command]);
            let events = events(&home, SETTINGS).join(" ");
            assert_has(&events, &["PostToolBatch", "StopFailure"]);
            assert!(!events.contains("PostToolUse"), "{events}");
        }
        home.run(&["uninstall"]).ok();
        assert_eq!(hosts_files(&home), Vec::from_iter(originals), "{upgrade:?}");
    }
}

#[cfg(unix)]
#[test]
fn an_old_claude_code_is_told_of_no_event_that_it_lacks() {
    let mut home = Home::new();
    home.write(SETTINGS, "{}");
    for version in ["2.1.100", "2.1.117"] {
        home.program("claude", &format!("echo '{version} (Claude Code)'"));
        assert_has(&home.run(&["install"]).ok(), &["older than 2.1.118"]);
        let old = "SessionStart UserPromptSubmit PostToolUse PreCompact Stop SessionEnd";
        assert_eq!(events(&home, SETTINGS).join(" "), old);
        doctor(&home, 0);
    }

    for version in ["2.1.118", "2.1.358"] {
        home.program("claude", &format!("echo '{version} (Claude Code)'"));
        assert_has(&doctor(&home, 1), &["no entry for PostToolBatch"]);
    }
}
