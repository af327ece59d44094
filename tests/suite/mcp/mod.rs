//! The MCP server, spoken to over its pipes.

mod costs;
mod in_claude_code;

use serde_json::json;

use crate::support::*;

#[test]
fn the_list_is_compact_and_marks_what_only_reads() {
    let mut client = Client::connect(&Home::new(), &[]);
    assert_eq!(client.greeting["serverInfo"]["name"], "cursor-usage");
    let list = client.ask("tools/list", json!({}))["result"]["tools"].take();
    let reading = list
        .as_array()
        .unwrap()
        .iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(
        Vec::from_iter(reading.map(|tool| &tool["name"])),
        [
            "get_usage",
            "usage_breakdown",
            "report",
            "optimize",
            "status",
            "check_update"
        ]
    );
    assert!(
        !list.to_string().contains("outputSchema") && list.to_string().len() < 2800,
        "{list}"
    );
}

#[test]
fn the_agent_is_sent_to_get_usage_only_without_the_hook() {
    let home = Home::new();
    let sent = || {
        Client::connect(&home, &[]).greeting["instructions"]
            .as_str()
            .unwrap()
            .contains("get_usage")
    };
    assert!(sent());
    home.run(&["install", "--mcp"]).ok();
    assert!(!sent());
}

#[test]
fn get_usage_carries_the_hooks_advice_and_the_predecessors_keys() {
    let cursor = Cursor::on("team-requests");
    let mut client = Client::connect(&cursor, &[]);
    let usage = client.call("get_usage", json!({}));
    assert_eq!(usage["advice"], cursor.told(PROMPT, "a"));
    assert_eq!(
        usage["includedRequests"],
        json!({"used": 297, "limit": 1000, "remaining": 703, "pct": 29.7})
    );
    let keys = "ok sources authSource membershipType isUnlimited fetchedAt billingCycle pace spend activationThresholdPct \
        conserve exhausted reason summary verbose followup update";
    assert!(
        keys.split(' ').all(|key| usage.get(key).is_some())
            && usage.get("raw").or(usage.get("footer")).is_none()
    );
    assert!(client.call("get_usage", json!({"raw": true}))["raw"]["summary"].is_object());
    assert_eq!(
        client.call("usage_breakdown", json!({}))["teamId"],
        "4410277"
    );
    let status = client.call("status", json!({}));
    assert_eq!(
        json!([
            status["localToken"]["teamId"],
            status["effectiveThresholdPct"],
            status["envVerbose"]
        ]),
        json!(["4410277", 0, null])
    );
}

#[test]
fn a_user_with_only_the_server_gets_each_notice_once() {
    let cursor = Cursor::on("session-expired");
    let mut client = Client::connect(&cursor, &[]);
    let told = [(); 2].map(|()| {
        client.call("get_usage", json!({}))["advice"]
            .to_string()
            .contains("login")
    });
    assert_eq!(told, [true, false]);
    assert_eq!(
        client.call("usage_breakdown", json!({}))["needsLogin"],
        true
    );
    eventually("the daily look for a release", || {
        cursor.requests("/release").len() == 1
    });
}

#[test]
fn looking_takes_no_notice_from_the_hook() {
    let cursor = Cursor::on("session-expired");
    let usage = Client::connect(&cursor, &[]).call("get_usage", json!({}));
    assert_has(usage["advice"].as_str().unwrap(), &["login"]);
    assert_has(&cursor.told(PROMPT, "a"), &["login"]);
}

#[test]
fn in_claude_code_the_cursor_plan_gives_no_advice() {
    let cursor = Cursor::on("legacy-requests");
    let usage = Client::connect(&cursor, &["--host", "claude"]).call("get_usage", json!({}));
    assert_eq!(
        json!([usage["conserve"], usage["advice"], usage["quota"]["used"]]),
        json!([false, "", 312])
    );
}

#[test]
fn variables_win_reach_the_hook_and_overwrite_nothing() {
    let cursor = crate::hook::ready("legacy-requests");
    cursor.config("threshold", "80");
    let server =
        json!({"command": CLI, "args": ["mcp"], "env": {"CURSOR_USAGE_THRESHOLD_PCT": "10"}});
    cursor.write(
        ".cursor/mcp.json",
        json!({"mcpServers": {"cursor-usage": server}}).to_string(),
    );
    let mut client = Client::connect(&cursor, &[]);
    assert_has(&cursor.told(TOOL, "a"), &["finish in one"]);
    assert_eq!(
        cursor.read_json(STORE),
        json!({"activationThresholdPct": 80})
    );
    let saved = client.call("set_threshold", json!({"activationThresholdPct": 90.5}));
    assert_eq!(saved["activationThresholdPct"], 90.5);
    assert_eq!(saved["effective"], 10);
    assert_eq!(saved["overridden"], true);
    client.call("set_verbose", json!({"verbose": true}));
    assert_has(
        client.call("get_usage", json!({}))["footer"]
            .as_str()
            .unwrap(),
        &["``` Cursor Usage: 312/500"],
    );
}

#[test]
fn a_bad_argument_is_a_tool_error() {
    let home = Home::new();
    let mut client = Client::connect(&home, &[]);
    for (tool, arguments) in [
        ("set_threshold", json!({"activationThresholdPct": 101})),
        ("set_threshold", json!({"activationThresholdPct": "80"})),
        ("set_verbose", json!({"verbose": "true"})),
        ("set_followup", json!({})),
        ("login", json!({"timeoutSeconds": 5})),
        ("report", json!({"by": "colour"})),
        ("report", json!({"when": "today", "since": "7d"})),
        ("report", json!({"source": "copilot"})),
        ("report", json!({"since": "a while ago"})),
        (
            "report",
            json!({"since": "2027-01-02", "until": "2027-01-01"}),
        ),
    ] {
        assert_eq!(client.result(tool, arguments)["isError"], true, "{tool}");
    }
    assert_eq!(
        client.ask("tools/call", json!({"name": "budget_snooze"}))["error"]["code"],
        -32602
    );
    assert!(!home.path(STORE).exists());
}

#[test]
fn a_slow_call_blocks_no_other() {
    let cursor = Cursor::on("pro-bonus");
    let (release, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    cursor.handle("/api/usage-summary", move |_| {
        (held.lock().unwrap().recv(), json!({"status": 500})).1
    });
    let mut client = Client::connect(&cursor, &[]);
    client.send(json!({"jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": {"name": "get_usage"}}));
    assert_eq!(
        client.call("status", json!({}))["authSource"],
        "local-token"
    );
    drop(release);
    assert_eq!(client.receive()["id"], "slow");
}

#[test]
fn with_no_browser_login_gives_the_address_and_polls_behind() {
    let mut cursor = Cursor::signed_out("legacy-requests");
    let mut client = Client::connect(cursor.set("BROWSER", "no-such-browser"), &[]);
    assert_has(
        client.call("login", json!({}))["url"].as_str().unwrap(),
        &["/loginDeepControl?challenge="],
    );
    cursor.reply("/auth/poll", 403, json!({}));
    eventually("the refusal", || {
        client
            .result("get_usage", json!({}))
            .to_string()
            .contains("refused")
    });
    client.call("login", json!({}));
    cursor.reply("/auth/poll", 200, json!({"accessToken": cursor.token()}));
    eventually("the login", || {
        client.call("get_usage", json!({}))["ok"] == true
    });
    assert_eq!(client.call("logout", json!({}))["authSource"], "none");
}

#[cfg(unix)]
#[test]
fn with_a_browser_login_ends_with_the_usage() {
    let mut cursor = Cursor::signed_out("legacy-requests");
    let browser = cursor.program("browser", "echo noise; echo \"$1\" > \"$HOME/opened\"");
    cursor.reply("/auth/poll", 200, json!({"accessToken": cursor.token()}));
    let usage = Client::connect(cursor.set("BROWSER", browser), &[])
        .call("login", json!({"timeoutSeconds": 30}));
    assert_eq!(usage["includedRequests"]["used"], 312);
    eventually("the browser", || cursor.path("opened").exists());
}
