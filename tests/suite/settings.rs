//! Settings: how they are typed, stored and overridden.

use serde_json::json;

use crate::support::*;

#[test]
fn values_are_taken_as_people_type_them() {
    let home = Home::new();
    for (key, value, shown) in [
        ("Threshold", "80%", "80"),
        ("verbose", " On ", "on"),
        ("follow-up", "YES", "on"),
        ("repeat", "2 min", "120"),
        ("update_check", "no", "off"),
    ] {
        home.config(key, value);
        assert_eq!(home.run(&["config", "get", key]).ok().trim(), shown);
    }
    let stored = json!({"activationThresholdPct": 80, "verbose": true, "followup": true, "repeatSeconds": 120, "updateCheck": false});
    assert_eq!(home.read_json(STORE), stored);
    for (key, value) in [
        ("threshold", "101"),
        ("threshold", "-1"),
        ("threshold", "NaN"),
        ("verbose", "maybe"),
        ("repeat", "soon"),
        ("colour", "on"),
    ] {
        assert_has(
            &home.run(&["config", "set", key, value]).fails(2),
            &[key, "use "],
        );
    }
    assert_eq!(home.read_json(STORE), stored);
    home.config("threshold", "AUTO");
    home.run(&["config", "unset", "verbose"]).ok();
    assert_eq!(
        home.read_json(STORE),
        json!({"followup": true, "repeatSeconds": 120, "updateCheck": false})
    );
}

#[test]
fn a_hand_edited_store_is_understood_and_keeps_its_comments() {
    let home = Home::new();
    let text = "{\r\n\t// mine\r\n\t\"Threshold\": \"50.5 %\",\r\n\t\"verbose\": \"false\",\r\n\t\"other\": 1.50,\r\n}\r\n";
    home.write(STORE, format!("\u{feff}{text}"));
    let settings = home.run(&["config", "--json"]).json();
    assert_eq!(
        json!([settings["threshold"]["value"], settings["verbose"]["value"]]),
        json!([50.5, false])
    );
    home.config("threshold", "70");
    assert_eq!(home.read(STORE), text.replace("\"50.5 %\"", "70"));
}

#[test]
fn a_damaged_store_is_reported_and_never_overwritten() {
    let cursor = Cursor::on("pro-bonus");
    for damage in [r#"{"verbose": true, "cookieHeader": "a=b"#, "[]", "null"] {
        cursor.write(STORE, damage);
        for command in [
            "config set verbose off",
            "config",
            "usage",
            "status",
            "install",
            "budget set 5 --period day",
            "logout",
        ] {
            assert_has(
                &cursor.run(&Vec::from_iter(command.split(' '))).fails(1),
                &["store.json", "fix it or move it away"],
            );
        }
        assert_eq!(cursor.read(STORE), damage);
    }
    cursor.write(STORE, r#"{"verbose": "maybe"}"#);
    assert_has(
        &cursor.run(&[]).fails(1),
        &["verbose in", "\"maybe\"", "on or off"],
    );
    cursor.config("verbose", "off");
    cursor.run(&[]).ok();
}

#[test]
fn one_order_of_precedence_holds_everywhere() {
    let mut cursor = crate::hook::ready("legacy-requests");
    cursor.config("threshold", "10");
    let server = json!({"command": "cursor-usage", "env": {"CURSOR_USAGE_THRESHOLD_PCT": "90", "KEY": "hunter2"}});
    cursor.write(
        ".cursor/mcp.json",
        json!({"mcpServers": {"cursor-usage": server}}).to_string(),
    );
    assert_has(
        &cursor.run(&["status"]).ok(),
        &["threshold 90 (mcp.json)", "verbose off (default)"],
    );
    assert_eq!(cursor.told(TOOL, "a"), "");
    assert!(
        !cursor
            .read(".cursor-usage/mcp-env.json")
            .contains("hunter2")
    );
    assert_has(
        &cursor.run(&["config", "set", "threshold", "20"]).ok(),
        &["saved as 20", "overrides it with 90"],
    );

    cursor.write(".cursor/mcp.json", "{}");
    assert_has(
        &cursor.run(&["status"]).ok(),
        &["threshold 20 (store.json)"],
    );
    assert_has(&cursor.told(TOOL, "a"), &["finish in one"]);
    cursor.set("CURSOR_USAGE_THRESHOLD_PCT", " 70% ");
    assert_has(
        &cursor.run(&["status"]).ok(),
        &["threshold 70 (environment)"],
    );
    assert_has(
        &cursor
            .set("CURSOR_USAGE_THRESHOLD_PCT", "150")
            .run(&[])
            .fails(1),
        &["CURSOR_USAGE_THRESHOLD_PCT", "0 to 100"],
    );
}

#[test]
fn setters_at_once_lose_nothing() {
    let home = &Home::new();
    std::thread::scope(|scope| {
        for (key, value) in [
            ("threshold", "5"),
            ("verbose", "on"),
            ("followup", "on"),
            ("repeat", "9"),
            ("update-check", "off"),
        ] {
            scope.spawn(move || home.config(key, value));
        }
    });
    assert_eq!(home.read_json(STORE).as_object().unwrap().len(), 5);
}

/// Whatever changes, these bytes must keep opening.
#[test]
fn the_first_released_formats_open_whole() {
    let cursor = Cursor::signed_out("legacy-requests");
    cursor.write(STORE, r#"{"activationThresholdPct": 40, "verbose": true, "followup": true, "repeatSeconds": 60,
        "updateCheck": false, "trustedProjects": ["/code/shop"], "budgetsSnoozedUntil": "2100-01-01T00:00:00Z",
        "budgets": [{"source": "cursor", "period": "cycle", "usd": 12.5, "enforce": true}]}"#);
    let login = json!({"accessToken": cursor.token(), "userId": "user_01JB7K2M9QX4", "capturedAt": "2027-01-02T10:00:00Z"});
    cursor.write(".cursor-usage/login.json", login.to_string());
    let status = cursor.run(&["status"]).ok();
    assert_has(
        &status,
        &[
            "threshold 40",
            "verbose on",
            "followup on",
            "repeat 60",
            "update-check off",
            "the stored login",
        ],
    );
    assert_has(
        &cursor.run(&["budget"]).ok(),
        &["enforced", "$0.00 of $12.50", "until 2100-01-01"],
    );
}

#[test]
fn completions_and_misuse() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(&home.run(&["completions", shell]).ok(), &["dry-run"]);
    }
    home.run(&["install", "--uninstall"]).fails(2);
    home.run(&["install", "--help"]).ok();
    assert!(home.files().is_empty());
}

#[test]
fn a_variable_that_only_cursor_has_stays_mirrored() {
    let home = Home::new();
    home.write(
        ".cursor/mcp.json",
        r#"{"mcpServers": {"cursor-usage": {"env": {"CURSOR_USAGE_VERBOSE": "${env:V}"}}}}"#,
    );
    run(home.command(CLI).arg("status").env("V", "1"), b"").ok();
    assert_eq!(home.run(&["config", "get", "verbose"]).ok().trim(), "on");
}
