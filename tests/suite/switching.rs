//! Switching from each layout that cursor-usage-optimizer left behind.

use serde_json::json;

use crate::install::{HOOKS, SERVERS, hosts_files};
use crate::support::*;

const RULE: &str = ".cursor/rules/conserve-requests.mdc";

#[test]
fn each_layout_is_replaced() {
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
        assert!(!left.contains(script), "{left}");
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
                .any(|path| path.contains(&format!("backups/{script}.sh")))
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

#[test]
fn its_rule_is_pointed_out_and_never_deleted() {
    let home = Home::new();
    // It has the length and the key words of the published one, and other words.
    let start = "---\nalwaysApply: true\n---\nCall get_usage on cursor-usage.\n";
    let rule = format!("{start:.<3738}");
    let copies = [RULE.to_owned(), format!("shop/{RULE}")];
    for copy in &copies {
        home.write(copy, &rule);
    }
    let mut in_project = home.command(CLI);
    in_project.arg("install").current_dir(home.path("shop"));
    let shown = run(&mut in_project, b"").ok();
    assert_eq!(shown.matches("conserve-requests.mdc").count(), 2, "{shown}");
    home.run(&["install", "--project", "shop"]).ok();
    assert!(copies.iter().all(|copy| home.read(copy) == rule));
}

#[test]
fn what_only_names_it_is_left_alone() {
    let home = Home::new();
    let files =
        json!({"command": "npx", "args": ["server-filesystem", "/code/cursor-usage-optimizer"]});
    let servers = json!({"mcpServers": {"files": files}}).to_string();
    home.write(SERVERS, &servers);
    let chained = json!({"command": "./hooks/cursor-usage-reminder.sh && ./audit.sh"});
    let plain = json!({"command": "./hooks/cursor-usage-reminder.sh"});
    home.write(
        HOOKS,
        json!({"hooks": {"stop": [chained], TOOL: [plain]}}).to_string(),
    );
    let script = home.write(".cursor/hooks/cursor-usage-reminder.sh", "old");

    home.run(&["install"]).ok();
    assert_eq!(home.read(SERVERS), servers);
    assert_eq!(home.read_json(HOOKS)["hooks"]["stop"], json!([chained]));
    assert!(script.exists());
}
