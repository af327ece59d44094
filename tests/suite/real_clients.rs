//! The official MCP client, from npm. `.ci/run` installs it and runs this with no network but
//! loopback.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::support::claude_code::npm_folder;
use crate::support::*;

#[test]
#[ignore = "needs the MCP SDK from npm"]
fn the_official_client_lists_and_calls_every_tool() {
    const CLIENT: &str = r#"
        const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
        const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
        (async () => {
            const [command, given] = [process.argv[1], JSON.parse(process.argv[2])];
            const client = new Client({ name: "test", version: "1" });
            await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env, cwd: process.env.HOME }));
            const results = {};
            for (const { name } of (await client.listTools()).tools) {
                results[name] = await client.callTool({ name, arguments: given[name] ?? {} });
            }
            console.log(JSON.stringify(results));
            await client.close();
        })();
    "#;
    let mut cursor = Cursor::on("team-requests");
    cursor.set("BROWSER", "true");
    cursor.reply("/auth/poll", 200, json!({"accessToken": cursor.token()}));
    cursor.reply(
        "/release",
        200,
        json!({"tag_name": "v99.0.0", "assets": []}),
    );
    let arguments = json!({
        "set_threshold": {"activationThresholdPct": 50},
        "set_verbose": {"verbose": true},
        "set_followup": {"followup": true},
        "set_budget": {"usd": 900, "period": "cycle"},
    });
    let mut node = cursor.command(which::which("node").unwrap());
    let results = run(
        node.args(["-e", CLIENT, CLI, &arguments.to_string()])
            .current_dir(npm_folder()),
        b"",
    )
    .json();

    let expected = [
        ("get_usage", "/quota/used", json!(297)),
        ("usage_breakdown", "/totalCostDollars", json!(11.85)),
        ("report", "/level", json!("OK")),
        ("set_threshold", "/effective", json!(50)),
        ("set_verbose", "/effective", json!(true)),
        ("set_followup", "/effective", json!(true)),
        ("set_budget", "/budgets/0/budget_usd", json!(900)),
        ("optimize", "/suggestions/0/of_usd", json!(11.85)),
        ("status", "/storedThresholdPct", json!(50)),
        ("login", "/includedRequests/limit", json!(1000)),
        ("logout", "/authSource", json!("local-token")),
        ("check_update", "/latest", json!("99.0.0")),
        ("dismiss_update", "/dismissed", json!("99.0.0")),
    ];
    assert_eq!(results.as_object().unwrap().len(), expected.len());
    for (tool, pointer, value) in expected {
        assert_eq!(
            results[tool]["structuredContent"].pointer(pointer),
            Some(&value),
            "{}",
            results[tool]
        );
    }
}
