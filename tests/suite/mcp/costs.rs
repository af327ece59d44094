//! The tools for costs and budgets.

use serde_json::{Value, json};

use crate::forecast::{claude_chat, only_claude_code, with_both_hosts};
use crate::support::*;

#[track_caller]
fn refusal(client: &mut Client, tool: &str, arguments: Value) -> String {
    let result = client.result(tool, arguments);
    assert_eq!(result["isError"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap().into()
}

#[test]
fn the_report_tool_gives_costs_and_budgets() {
    let mut home = Home::new();
    home.set("CLAUDE_CONFIG_DIR", fixture("transcripts/plain-session"));
    home.run(&["budget", "set", "0.20", "--period", "session"])
        .ok();
    let report = Client::connect(&home, &[]).call("report", json!({"by": "project"}));
    assert_eq!(
        report["rows"],
        json!([{"key": "/home/dev/shop", "source": "claude", "cost_usd": 0.1762545}])
    );
    assert_eq!(report["level"], "WARNING");
}

#[test]
fn each_filter_gives_what_the_command_gives() {
    let home = only_claude_code();
    home.add_transcripts(&["plain-session"]);
    let transcript = home.read(".claude/projects/shop/cccc.jsonl");
    let elsewhere = transcript.replace(r#"dev/shop""#, r#"dev/blog","gitBranch":"draft""#);
    home.write(".claude/projects/shop/cccc.jsonl", elsewhere);
    let mut client = Client::connect(&home, &[]);
    let all = client.call("report", json!({}))["totals"].take();
    for (name, value) in [
        ("project", "blog"),
        ("branch", "draft"),
        ("model", "opus-4-6"),
        ("session", "bb"),
        ("since", "window"),
        ("until", "yesterday"),
    ] {
        let tool = client.call("report", json!({name: value}));
        let command = home.run(&["report", "--json", &format!("--{name}"), value]);
        let cost = &tool["totals"]["cost_usd"];
        assert_eq!(*cost, command.json()["totals"]["cost_usd"], "{name}");
        assert_ne!(*cost, all["cost_usd"], "{name}");
    }
}

#[test]
fn an_argument_that_is_not_known_is_refused() {
    let mut client = Client::connect(&Home::new(), &[]);
    for tool in ["report", "optimize"] {
        for name in ["client", "from"] {
            let error = refusal(&mut client, tool, json!({name: "x"}));
            assert_has(&error, &[name, "this tool takes", "project"]);
        }
    }
    client.call("status", json!({"random_string": "dummy"}));
}

#[test]
fn chats_have_titles_and_a_long_list_is_cut() {
    let home = only_claude_code();
    for number in 0..20 {
        claude_chat(&home, &format!("small-{number}"), "Small", 1, 0);
    }
    let report = Client::connect(&home, &[]).call("report", json!({"by": "chat"}));
    assert_eq!(report["rows"][0]["title"], "Rewrite the importer");
    assert_eq!(report["rows"].as_array().unwrap().len(), 15);
    assert_eq!(report["rows_left_out"], 10);
}

#[test]
fn why_names_the_chats_and_the_causes() {
    let home = only_claude_code();
    let arguments = json!({"why": true, "when": "window"});
    let why = Client::connect(&home, &[]).call("report", arguments);
    let source = &why["sources"][0];
    assert_eq!(source["chats"][0]["title"], "Fix the checkout race");
    assert_eq!(source["causes"][0]["cause"], "long_context");
}

#[test]
fn no_control_character_reaches_a_reply() {
    let home = only_claude_code();
    let transcript = home.read(".claude/projects/shop/aaaa.jsonl");
    let steering = r"a\u001b[2J\n\u009b\u202eb";
    let transcript = transcript
        .replace("claude-opus-4-6", steering)
        .replace("dev/shop", steering)
        .replace("Fix the", steering);
    home.write(".claude/projects/shop/aaaa.jsonl", transcript);
    let mut client = Client::connect(&home, &[]);
    for arguments in [
        json!({"by": "model"}),
        json!({"by": "chat", "session": "aaaa"}),
        json!({"why": true}),
        json!({"model": "no\u{1b}[2Jsuch"}),
    ] {
        let reply = client.result("report", arguments).to_string();
        assert!(reply.contains("[2J"), "{reply}");
        for mark in [r"\u001b", r"\n", "\u{9b}", "\u{202e}"] {
            assert!(!reply.contains(mark), "{mark:?} in {reply}");
        }
    }
}

#[test]
fn the_tools_that_read_change_nothing_that_the_hook_or_the_host_reads() {
    let mut home = only_claude_code();
    home.write(".claude/settings.json", "{}");
    home.run(&["budget", "set", "500", "--period", "day", "--enforce"])
        .ok();
    let read_by_others = |home: &Home| {
        let mut files = home.files();
        files.retain(|path, _| {
            let is_state = path.contains("/accounts/") || path.contains("/chats/");
            is_state || path.ends_with("settings.json") || path.ends_with("store.json")
        });
        files
    };
    let before = read_by_others(&home);
    let mut client = Client::connect(home.set("TZ", "Pacific/Kiritimati"), &[]);
    for tool in ["get_usage", "report", "status"] {
        client.call(tool, json!({}));
    }
    let list = client.call("optimize", json!({})).to_string();
    assert_has(&list, &["optimize apply compact"]);
    home.run(&[]).ok();
    assert_eq!(read_by_others(&home), before);
}

#[test]
fn a_budget_can_be_set_and_tightened_but_never_loosened() {
    let home = only_claude_code();
    let mut client = Client::connect(&home, &[]);
    let set = client.call("set_budget", json!({"usd": 50, "period": "day"}));
    assert_eq!(set["budgets"][0]["budget_usd"], 50);
    let enforced = json!({"usd": 40, "period": "day", "enforce": true});
    client.call("set_budget", enforced);
    let tighter = json!({"usd": 1, "period": "day", "enforce": false});
    client.call("set_budget", tighter);

    let looser = json!({"usd": 2, "period": "day"});
    assert_has(
        &refusal(&mut client, "set_budget", looser),
        &["only the user"],
    );
    for (usd, period) in [(0, "day"), (-1, "day"), (1, "year")] {
        refusal(
            &mut client,
            "set_budget",
            json!({"usd": usd, "period": period}),
        );
    }
    assert_eq!(
        home.read_json(STORE)["budgets"],
        json!([{"source": "claude", "period": "day", "usd": 1, "enforce": true}])
    );
    assert_eq!(home.fire("UserPromptSubmit", "aaaa")["decision"], "block");
}

#[test]
fn an_agent_in_cursor_hears_of_auto_and_of_its_own_budgets() {
    let home = with_both_hosts();
    home.run(&["budget", "set", "500", "--period", "day"]).ok();
    let mut client = Client::connect(&home, &[]);
    let rows = client.call("report", json!({"by": "model"}))["rows"].to_string();
    assert!(rows.contains("Auto") && !rows.contains("default"), "{rows}");

    let usage = client.call("get_usage", json!({}));
    assert_eq!(usage["budgets"].as_array().unwrap().len(), 1);
    assert_eq!(usage["budgets"][0]["source"], "cursor");
    assert!(usage["claude"]["fiveHourResetsAt"].is_string());
    assert_eq!(usage["claude"].get("monthDollars"), None);
}
