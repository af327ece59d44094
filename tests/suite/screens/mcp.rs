//! The MCP server's greeting, its list of tools, and each tool's reply.

use serde_json::{Value, json};

use super::reports::with_history;
use crate::support::screens::*;
use crate::support::*;

fn pretty(home: &Home, value: &Value) -> String {
    home.portable(&format!("{value:#}\n"))
}

/// A call and its whole reply. A text that only repeats the structured content is shortened.
fn reply(home: &Home, client: &mut Client, tool: &str, arguments: Value) -> String {
    let mut result = client.result(tool, arguments.clone());
    let structured = result["structuredContent"].clone();
    for block in result["content"].as_array_mut().unwrap() {
        let parsed = serde_json::from_str::<Value>(block["text"].as_str().unwrap());
        if parsed.is_ok_and(|parsed| parsed == structured) {
            block["text"] = json!("[the structured content]");
        }
    }
    format!("> {tool} {arguments}\n{}\n", pretty(home, &result))
}

#[test]
fn the_greeting() {
    let home = Home::new();
    let without_hook = pretty(&home, &Client::connect(&home, &[]).greeting);
    assert_screen!("initialize-without-hook", without_hook);
    home.run(&["install", "--mcp"]).ok();
    let with_hook = pretty(&home, &Client::connect(&home, &[]).greeting);
    assert_screen!("initialize-with-hook", with_hook);
}

#[test]
fn the_list_of_tools() {
    let home = Home::new();
    let list = Client::connect(&home, &[]).ask("tools/list", json!({}));
    assert_screen!("tools", pretty(&home, &list["result"]));
}

#[test]
fn the_tools_for_the_plan_and_the_settings() {
    let cursor = on_plan("team-requests");
    // Otherwise a look for a release would race with `status`.
    cursor.config("update-check", "off");
    let mut client = Client::connect(&cursor, &[]);
    for (tool, arguments) in [
        ("get_usage", json!({})),
        ("usage_breakdown", json!({})),
        ("set_threshold", json!({"activationThresholdPct": 80})),
        ("set_verbose", json!({"verbose": true})),
        ("set_followup", json!({"followup": true})),
        ("status", json!({})),
        ("logout", json!({})),
    ] {
        assert_screen!(tool, reply(&cursor, &mut client, tool, arguments), DATES);
    }
}

#[test]
fn the_report_tool() {
    let cursor = with_history();
    cursor
        .run(&["budget", "set", "20", "--source", "cursor"])
        .ok();
    let mut client = Client::connect(&cursor, &[]);
    assert_screen!(
        "report",
        reply(&cursor, &mut client, "report", json!({"by": "model"}))
    );
}

#[test]
fn the_tools_that_explain_and_limit_costs() {
    let home = crate::forecast::only_claude_code();
    let mut client = Client::connect(&home, &[]);
    for (name, tool, arguments) in [
        (
            "report-why",
            "report",
            json!({"why": true, "when": "window"}),
        ),
        ("optimize", "optimize", json!({})),
        (
            "set_budget",
            "set_budget",
            json!({"usd": 40, "period": "day"}),
        ),
    ] {
        let reply = reply(&home, &mut client, tool, arguments);
        assert_screen!(name, reply, DATES);
    }
}

#[test]
fn the_login_tool_with_no_browser() {
    let mut cursor = Cursor::signed_out("legacy-requests");
    cursor.set("BROWSER", "no-such-browser");
    let mut client = Client::connect(&cursor, &[]);
    let address: &[Filter] = &[
        (r"127\.0\.0\.1:\d+", "[dashboard]"),
        (r"(challenge|uuid)=[\w-]+", "$1=[random]"),
    ];
    assert_screen!(
        "login",
        reply(&cursor, &mut client, "login", json!({})),
        address
    );
}

#[test]
fn the_update_tools() {
    let cursor = on_plan("pro-bonus");
    cursor.reply(
        "/release",
        200,
        json!({"tag_name": "v99.0.0", "assets": []}),
    );
    let mut client = Client::connect(&cursor, &[]);
    // These depend on where the sources are, and on whether they came through git.
    let origin: &[Filter] = &[
        (
            r#"(?m)(this is \[version\]\.) .*"$"#,
            r#"$1 [how to update]""#,
        ),
        (
            r#""(mode|repoDir|howToUpdate)": .*,"#,
            r#""$1": "[by origin]","#,
        ),
    ];
    for tool in ["check_update", "dismiss_update"] {
        assert_screen!(tool, reply(&cursor, &mut client, tool, json!({})), origin);
    }
}

#[test]
fn failures() {
    let home = Home::new();
    let mut client = Client::connect(&home, &[]);
    let mut replies = String::new();
    for (tool, arguments) in [
        ("get_usage", json!({})),
        ("usage_breakdown", json!({})),
        ("set_threshold", json!({"activationThresholdPct": 101})),
        ("report", json!({"by": "colour"})),
    ] {
        replies += &reply(&home, &mut client, tool, arguments);
    }
    assert_screen!("failures", replies);
}
