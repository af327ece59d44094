//! Programs that we did not write, from npm: Claude Code and the official MCP client.
//! `.ci/run` installs them and runs these with no network but loopback.
#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::*;

fn tools() -> PathBuf {
    std::env::var_os("CURSOR_USAGE_TEST_TOOLS")
        .expect("see .ci/run")
        .into()
}

/// A model on loopback that calls one tool in each turn and then answers. Gives its address and
/// the requests that it has had.
fn model() -> (String, Arc<Mutex<Vec<String>>>) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (address, requests) = (
        format!("http://{}", server.server_addr()),
        Arc::<Mutex<Vec<String>>>::default(),
    );
    let seen = requests.clone();
    std::thread::spawn(move || {
        let calls = server
            .incoming_requests()
            .filter(|request| request.url().starts_with("/v1/messages?"));
        for (number, mut request) in calls.enumerate() {
            let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
            seen.lock().unwrap().push(body.to_string());
            let (block, delta, stop) = match body["messages"]
                .to_string()
                .contains("\"tool_result\"")
            {
                true => (
                    json!({"type": "text", "text": ""}),
                    json!({"type": "text_delta", "text": "done"}),
                    "end_turn",
                ),
                false => (
                    json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": "Bash", "input": {}}),
                    json!({"type": "input_json_delta", "partial_json": r#"{"command":"echo hi"}"#}),
                    "tool_use",
                ),
            };
            let usage = json!({"input_tokens": 1000, "output_tokens": 1, "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 3000});
            let message = json!({"id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage});
            let events = [
                json!({"type": "message_start", "message": message}),
                json!({"type": "content_block_start", "index": 0, "content_block": block}),
                json!({"type": "content_block_delta", "index": 0, "delta": delta}),
                json!({"type": "content_block_stop", "index": 0}),
                json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 50}}),
                json!({"type": "message_stop"}),
            ];
            let stream = events.map(|event| {
                format!(
                    "event: {}\ndata: {event}\n\n",
                    event["type"].as_str().unwrap()
                )
            });
            let kind = tiny_http::Header::from_bytes("content-type", "text/event-stream").unwrap();
            request
                .respond(tiny_http::Response::from_data(stream.concat()).with_header(kind))
                .unwrap();
        }
    });
    (address, requests)
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn claude_code_hears_us_agrees_with_our_total_and_obeys_a_budget() {
    let (mut home, (address, requests)) = (Home::new(), model());
    home.set("ANTHROPIC_BASE_URL", address)
        .set("ANTHROPIC_API_KEY", "dummy");
    home.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    let project = home.write("shop/README", "").with_file_name("");
    let prompt = || {
        let mut claude =
            home.command(tools().join("node_modules/@anthropic-ai/claude-code-linux-x64/claude"));
        claude.args([
            "-p",
            "say hi",
            "--model",
            "claude-sonnet-4-5",
            "--allowedTools",
            "Bash(echo:*)",
        ]);
        let result = run(
            claude
                .args(["--output-format", "json"])
                .current_dir(&project),
            b"",
        )
        .json();
        (result, std::mem::take(&mut *requests.lock().unwrap()))
    };
    let (plain, without_us) = prompt();
    assert_eq!(without_us.len(), 2);

    let installer = [CLI, HOOK].map(|program| home.copy_program(program));
    run(
        home.command(&installer[0])
            .args(["install", "--host", "claude", "--mcp"]),
        b"",
    )
    .ok();
    home.config("threshold", "0");
    home.config("verbose", "on");
    home.run(&[
        "budget",
        "set",
        "0.04",
        "--source",
        "claude",
        "--period",
        "day",
        "--enforce",
    ])
    .ok();
    let (result, sent) = prompt();
    assert_eq!(sent.len(), without_us.len(), "no model call is added");
    assert_has(
        &sent[0],
        &[
            "[cursor-usage] The user is saving tokens",
            "day budget: $0.02 of $0.04",
            "cost-track",
        ],
    );
    assert!(
        !sent[1].contains("Claude Usage:"),
        "the footer costs no tokens"
    );

    // Only the background has run since the budget was set.
    let hosts_total = [&plain, &result]
        .map(|run| run["total_cost_usd"].as_f64().unwrap())
        .iter()
        .sum::<f64>();
    let our_total = || {
        home.read_json(".cursor-usage/claude-totals.json")["day"]["usd"]
            .as_f64()
            .unwrap()
    };
    eventually("our total equals the host's", || {
        (our_total() - hosts_total).abs() < 1e-9
    });

    let (result, sent) = prompt();
    assert_eq!(sent.len(), 0, "{result}");
    assert_has(&result.to_string(), &["$0.05 of $0.04", "budget snooze 1h"]);
    home.run(&["budget", "snooze", "1h"]).ok();
    assert_eq!(prompt().1.len(), 2);
    assert_has(
        &home.run(&["doctor"]).ok(),
        &[
            "UserPromptSubmit last fired",
            "PostToolUse last fired",
            "Stop last fired",
        ],
    );
}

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
    let arguments = json!({"set_threshold": {"activationThresholdPct": 50}, "set_verbose": {"verbose": true}, "set_followup": {"followup": true}});
    let mut node = cursor.command(which::which("node").unwrap());
    let results = run(
        node.args(["-e", CLIENT, CLI, &arguments.to_string()])
            .current_dir(tools()),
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
