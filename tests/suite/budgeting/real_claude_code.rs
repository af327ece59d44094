//! Budgets in the real Claude Code, against a scripted model that answers in 0.3 seconds.
#![cfg(target_os = "linux")]

use std::time::Duration;

use super::*;
use crate::support::claude_code::{Answer, ClaudeCode, Request};

/// A budget of $5 is spent by this many calls of 25 cents.
const CALLS_IN_BUDGET: usize = 20;
const MOST_CALLS_PAST_IT: usize = 3;
/// The scripts give up here, so that a budget that does not act fails the test and ends it.
const GIVE_UP_AT: usize = 40;
const SUBAGENT_TASK: &str = "count the sheep";

fn costing(cents: u64, answer: Answer) -> Answer {
    // At $15 for a million tokens out and $3 for a million in.
    let usage =
        json!({"input_tokens": 1000, "output_tokens": (cents * 10_000 - 3000).div_ceil(15)});
    answer.with_usage(usage).after(Duration::from_millis(300))
}

fn looping(request: &Request, command: &str) -> Answer {
    if request.number >= GIVE_UP_AT {
        return Answer::text("done");
    }
    costing(
        25,
        Answer::bash(&format!("echo {}; {command}", request.number)),
    )
}

fn start_subagent(in_background: bool) -> Answer {
    let task = json!({
        "description": "count",
        "prompt": SUBAGENT_TASK,
        "subagent_type": "general-purpose",
        "run_in_background": in_background,
    });
    Answer::tool("Agent", task)
}

fn is_from_subagent(request: &Request) -> bool {
    request.body["messages"][0]
        .to_string()
        .contains(SUBAGENT_TASK)
}

/// Claude Code with our hook installed and an enforced budget of $5 a day.
fn with_budget(script: impl FnMut(&Request) -> Answer + Send + 'static) -> (Home, ClaudeCode) {
    let mut home = home_at_noon();
    let claude = ClaudeCode::start(&mut home, script);
    claude.install_us(&home, &[]);
    budget(&home, "set 5 --period day --enforce").ok();
    (home, claude)
}

/// Waits for the worker to count six dollars. No event is fired that would ask it to.
fn wait_for_the_worker(home: &Home) {
    eventually("the call is counted", || {
        status_line(home, json!({"cost": {}})).contains("$6.0")
    });
}

#[track_caller]
fn assert_warned_and_stopped(requests: &[Request]) {
    let calls_past = requests.len().checked_sub(CALLS_IN_BUDGET).unwrap();
    eprintln!("{calls_past} calls past the budget");
    assert!(
        calls_past <= MOST_CALLS_PAST_IT,
        "{calls_past} calls past the budget"
    );
    for warning in ["Avoid waste", "cheapest correct path", "nearly gone"] {
        assert!(
            requests.last().unwrap().mentions(warning),
            "never heard {warning:?}"
        );
    }
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn a_loop_of_tools_is_stopped_and_resumes_after_a_snooze() {
    let (home, claude) = with_budget(|request| {
        if request.mentions("carry on") {
            return Answer::text("done");
        }
        looping(request, "true")
    });
    claude.prompt(&home, "go", &[]);
    let requests = claude.take_requests();
    assert_warned_and_stopped(&requests);

    let refused = claude.prompt(&home, "more", &["--continue"]);
    assert_has(&refused.to_string(), &["of $5.00", "budget snooze 1h"]);
    assert_eq!(claude.request_count(), 0);

    budget(&home, "snooze 1h").ok();
    assert_eq!(
        claude.prompt(&home, "carry on", &["--continue"])["result"],
        "done"
    );
    let resumed = claude.take_requests();
    assert_eq!(
        resumed[0].tool_results(),
        requests.len(),
        "every result is kept"
    );
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn a_loop_of_failing_tools_is_stopped() {
    let (home, claude) = with_budget(|request| looping(request, "exit 1"));
    claude.prompt(&home, "go", &[]);
    assert_warned_and_stopped(&claude.take_requests());
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn a_subagent_is_stopped_and_then_its_parent() {
    let (home, claude) = with_budget(|request| match request.number {
        0 => costing(25, start_subagent(false)),
        _ => looping(request, "true"),
    });
    claude.prompt(&home, "go", &[]);
    let requests = claude.take_requests();
    assert!(requests[1..].iter().all(is_from_subagent));
    assert_warned_and_stopped(&requests);
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn three_agents_at_once_are_each_stopped() {
    let (home, claude) = with_budget(|request| {
        if !is_from_subagent(request) && request.tool_results() < 2 {
            return costing(25, start_subagent(true));
        }
        looping(request, "true")
    });
    claude.prompt(&home, "go", &[]);
    let calls_past = claude.request_count() - CALLS_IN_BUDGET;
    eprintln!("{calls_past} calls past the budget");
    assert!(
        calls_past <= 3 * MOST_CALLS_PAST_IT,
        "{calls_past} calls past the budget"
    );
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn an_interrupted_turn_counts_before_the_next_prompt() {
    let (home, claude) = with_budget(|request| {
        // Claude Code also asks for a title, with no tools.
        if request.body["tools"].as_array().is_none_or(Vec::is_empty) {
            return Answer::text("title");
        }
        let slow = Answer::bash("touch running; tail -f running");
        costing(600, slow).after(Duration::from_secs(2))
    });
    // Without the status line, nothing at all tells us of an interrupt.
    let mut settings = home.read_json(".claude/settings.json");
    settings.as_object_mut().unwrap().remove("statusLine");
    home.write(".claude/settings.json", settings.to_string());

    let mut terminal = claude.open_terminal(&home);
    terminal.send("zebra");
    eventually("the tool runs", || claude.project.join("running").exists());
    terminal.press_escape();
    terminal.wait_for("Interrupted");
    wait_for_the_worker(&home);
    claude.take_requests();
    terminal.send("yak");
    terminal.wait_for("snooze");
    assert!(
        !claude
            .take_requests()
            .iter()
            .any(|request| request.body["tools"][0].is_object())
    );
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn a_turn_that_ends_in_an_api_error_counts_before_the_next_prompt() {
    let (home, claude) = with_budget(|request| match request.number {
        0 => costing(600, Answer::bash("true")),
        _ => Answer::error(),
    });
    claude.prompt(&home, "go", &[]);
    wait_for_the_worker(&home);
    claude.take_requests();
    let refused = claude.prompt(&home, "again", &["--continue"]);
    assert_has(&refused.to_string(), &["$6.00 of $5.00"]);
    assert_eq!(claude.request_count(), 0);
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn the_result_of_a_background_task_is_not_lost() {
    let (home, claude) = with_budget(|request| match request.number {
        0 => start_subagent(true),
        _ if !is_from_subagent(request) => costing(600, Answer::text("waiting")),
        _ => Answer::text("there are 412 sheep").after(Duration::from_secs(4)),
    });
    claude.prompt(&home, "go", &[]);
    let requests = claude.take_requests();
    assert!(requests.last().unwrap().mentions("412 sheep"));
    assert!(requests.last().unwrap().mentions("<task-notification>"));
    assert_has(
        &claude.prompt(&home, "more", &["--continue"]).to_string(),
        &["snooze"],
    );
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn cost_track_works_while_blocked() {
    let (home, claude) = with_budget(|request| match request.number {
        0 => costing(600, Answer::text("done")),
        1 => Answer::bash("~/bin/cursor-usage track --sandboxed"),
        _ => Answer::text("shown"),
    });
    claude.prompt(&home, "go", &[]);
    wait_for_the_worker(&home);
    assert_has(
        &claude.prompt(&home, "more", &["--continue"]).to_string(),
        &["snooze"],
    );
    assert_eq!(
        claude.prompt(&home, "/cost-track", &["--continue"])["result"],
        "shown"
    );
    assert!(claude.take_requests()[2].mentions("Total cost"));
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn a_spent_account_does_not_stop_another() {
    let (mut home, claude) = with_budget(|_| costing(600, Answer::text("done")));
    claude.prompt(&home, "go", &[]);
    wait_for_the_worker(&home);
    assert_has(&claude.prompt(&home, "more", &[]).to_string(), &["snooze"]);

    let second = home.write(
        ".claude-work/settings.json",
        home.read(".claude/settings.json"),
    );
    home.set("CLAUDE_CONFIG_DIR", second.parent().unwrap());
    assert_eq!(claude.prompt(&home, "go", &[])["result"], "done");
    wait_for_the_worker(&home);
    assert_has(
        &claude.prompt(&home, "more", &[]).to_string(),
        &["$6.00 of $5.00"],
    );
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn we_are_heard_add_no_call_and_agree_with_its_total() {
    let mut home = home_at_noon();
    let claude = ClaudeCode::start(&mut home, |request| match request.tool_results() {
        0 => Answer::bash("echo hi"),
        _ => Answer::text("done"),
    });
    let without_us = claude.prompt(&home, "say hi", &[]);
    assert_eq!(claude.take_requests().len(), 2);

    claude.install_us(&home, &["--mcp"]);
    home.config("threshold", "0");
    home.config("verbose", "on");
    budget(&home, "set 0.04 --period day").ok();
    let with_us = claude.prompt(&home, "say hi", &[]);
    let sent = claude.take_requests();
    assert_eq!(sent.len(), 2);
    let heard = ["[cursor-usage]", "day budget: $0.02 of $0.04", "cost-track"];
    assert_has(&sent[0].body.to_string(), &heard);
    assert!(
        !sent[1].mentions("Claude Usage:"),
        "the footer costs no tokens"
    );

    wait_until_idle(&home);
    let spend = home.read_json(&files_ending(&home, ".spend")[0]);
    let ours = spend["totals"]["day"]["usd"].as_f64().unwrap();
    let theirs = [without_us, with_us].map(|run| run["total_cost_usd"].as_f64().unwrap());
    assert!((ours - theirs[0] - theirs[1]).abs() < 1e-9);
    let fired = [
        "UserPromptSubmit last fired",
        "PostToolBatch last fired",
        "Stop last fired",
    ];
    assert_has(&home.run(&["doctor"]).ok(), &fired);
}
