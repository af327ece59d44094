//! Switching from each layout that cursor-usage-optimizer left behind.

use serde_json::json;

use crate::install::{HOOKS, SERVERS, hosts_files};
use crate::support::*;

const RULE: &str = ".cursor/rules/conserve-requests.mdc";

/// Not its text, which is not ours to copy, but what we recognise it by.
fn published_rule() -> String {
    format!(
        "{:.<3738}",
        "---\nalwaysApply: true\n---\nCall get_usage on cursor-usage.\n"
    )
}

#[test]
fn each_layout_is_replaced_whole() {
    for (script, mut server) in [
        (
            "cursor-usage-optimizer-reminder",
            json!({"command": "npx", "args": ["-y", "cursor-usage-optimizer"]}),
        ),
        (
            "cursor-usage-optimizer-reminder",
            json!({"command": "cmd", "args": ["/c", "npx", "cursor-usage-optimizer@0.1.1"]}),
        ),
        (
            "cursor-usage-optimizer-reminder",
            json!({"command": "/usr/local/bin/cursor-usage-optimizer"}),
        ),
        (
            "cursor-usage-reminder",
            json!({"command": "node", "args": ["C:\\code\\clone\\dist\\index.js"]}),
        ),
    ] {
        let cursor = Cursor::on("legacy-requests");
        let (theirs, old) = (
            json!({"command": "./cursor-usage-notes/standup-reminder.sh"}),
            format!("./hooks/{script}.sh"),
        );
        cursor.write(
            HOOKS,
            json!({"version": 1, "hooks": {TOOL: [theirs, {"command": old, "timeout": 5}]}})
                .to_string(),
        );
        for file in [
            format!("{script}.sh"),
            format!(".{script}.last"),
            format!(".{script}.txt"),
        ] {
            cursor.write(&format!(".cursor/hooks/{file}"), "old");
        }
        server["env"] = json!({"CURSOR_USAGE_THRESHOLD_PCT": "0", "CURSOR_USAGE_VERBOSE": "true", "CURSOR_USAGE_FOLLOWUP": "false"});
        let other = json!({"command": "node", "args": ["/other/dist/index.js"]});
        cursor.write(
            SERVERS,
            json!({"mcpServers": {"other": other, "cursor-usage": server}}).to_string(),
        );
        cursor.write(RULE, published_rule().replace('\n', "\r\n"));
        cursor.write(STORE, r#"{"endpoints": [], "activationThresholdPct": 50.5, "verbose": false, "followup": true}"#);
        cursor.write(
            CACHE,
            r#"{"fetchedAt": "2026-07-13T08:47:02.372Z", "reading": {"ok": true}}"#,
        );

        let shown = cursor.run(&["install"]).ok();
        assert_has(
            &shown,
            &[
                "optimizer's hook",
                "optimizer's server",
                "verbose is saved as on",
                "backup:",
            ],
        );
        assert_has(
            &shown,
            &[
                "threshold 50.5 (store.json)",
                "verbose on (store.json)",
                "followup on (store.json)",
            ],
        );
        let left = format!("{:?}", hosts_files(&cursor));
        assert!(
            !left.contains(script) && !left.contains("conserve-requests"),
            "{left}"
        );
        assert_eq!(cursor.read_json(HOOKS)["hooks"][TOOL][0], theirs);
        let servers = &cursor.read_json(SERVERS)["mcpServers"];
        let ours = &servers["cursor-usage"];
        assert_eq!(
            json!([servers["other"], ours["args"], ours["env"]]),
            json!([other, ["mcp"], null])
        );
        assert!(
            cursor
                .files()
                .keys()
                .any(|path| path.contains("backups/conserve-requests.mdc"))
        );
        assert_has(&cursor.run(&["install"]).ok(), &["Already installed"]);

        cursor.run(&["uninstall"]).ok();
        assert_eq!(cursor.read_json(HOOKS)["hooks"], json!({TOOL: [theirs]}));
        assert_eq!(
            cursor.read_json(SERVERS)["mcpServers"],
            json!({"other": other})
        );
    }
}

#[test]
fn a_changed_rule_is_pointed_out_and_kept() {
    let home = Home::new();
    home.write(RULE, published_rule() + "And speak French.");
    assert_has(
        &home.run(&["install"]).ok(),
        &["conserve-requests.mdc", "left in place"],
    );
    assert!(home.read(RULE).ends_with("French."));
}

#[test]
fn a_projects_copy_of_the_rule_is_pointed_out_and_replaced_on_request() {
    let home = Home::new();
    let rule = home.write(&format!("shop/{RULE}"), published_rule());
    let shown = run(
        home.command(CLI)
            .arg("install")
            .current_dir(home.path("shop")),
        b"",
    )
    .ok();
    assert_has(&shown, &["conserve-requests.mdc", "install --project"]);
    home.run(&["install", "--project", "shop"]).ok();
    assert!(!rule.exists());
}

#[test]
fn a_stored_cookie_works_as_it_is() {
    let mut cursor = Cursor::signed_out("team-requests");
    let cookie = format!(
        "a=b; WorkosCursorSessionToken=user_01JC3T8W5RN2%3A%3A{}",
        cursor.token()
    );
    let endpoint = json!({"url": "/api/dashboard/get-hard-limit", "method": "POST", "postData": "{\"teamId\":4410277}"});
    cursor.write(
        STORE,
        json!({"cookieHeader": cookie, "endpoints": [endpoint], "verbose": true}).to_string(),
    );
    cursor.write(".cursor-usage/browser/Cookies", "");
    cursor.set("CURSOR_USAGE_FORCE_LOGIN", "1");
    let usage = cursor.usage();
    assert_eq!(
        json!([
            usage["authSource"],
            usage["quota"]["used"],
            usage["quota"]["limit"]
        ]),
        json!(["login", 297, 1000])
    );
    assert_has(
        &cursor.run(&["logout"]).ok(),
        &["deleted", "--forget-browser"],
    );
    assert_eq!(cursor.read_json(STORE), json!({"verbose": true}));
    cursor.run(&["logout", "--forget-browser"]).ok();
    assert!(!cursor.path(".cursor-usage/browser").exists());
}

#[test]
fn its_variables_say_where_the_sign_in_is() {
    let cursor = Cursor::on("legacy-requests");
    std::fs::rename(cursor.database_path(), cursor.path("moved.db")).unwrap();
    let server = json!({"command": "cursor-usage-optimizer", "env": {"CURSOR_STATE_DB": cursor.path("moved.db")}});
    cursor.write(
        SERVERS,
        json!({"mcpServers": {"cursor-usage": server}}).to_string(),
    );
    assert_has(&cursor.run(&["install"]).ok(), &["312 of 500"]);
    assert_eq!(cursor.usage()["ok"], true);
}
