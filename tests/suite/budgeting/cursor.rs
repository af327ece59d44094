//! Budgets on all of Cursor's use, with its payloads replayed against a loopback dashboard.

use super::*;
use crate::costs::service::{EVENTS, Service, Shared, ago, event};

const BEFORE_TOOL: &str = "preToolUse";

/// A dashboard that lists one call of the chat `c1`.
fn dashboard_with(dollars: u32) -> (Cursor, Shared) {
    let (mut cursor, service) = Service::of([event(ago(600_000), dollars)]).start();
    cursor.move_to_noon();
    (cursor, service)
}

fn add_call(service: &Shared, chat: &str, dollars: u32) {
    let mut call = event(ago(1000), dollars);
    call["conversationId"] = json!(chat);
    service.lock().unwrap().events.push(call);
}

fn is_denied(cursor: &Cursor, chat: &str) -> bool {
    cursor.fire(BEFORE_TOOL, chat)["permission"] == "deny"
}

fn cursor_status_line(cursor: &Cursor) -> String {
    status_line(
        cursor,
        json!({"session_id": "c1", "render_width_chars": 200}),
    )
}

#[test]
fn each_period_counts_included_use_and_stops_tools_and_prompts() {
    for period in ["chat", "day", "week", "month"] {
        let (cursor, _service) = dashboard_with(5);
        let set = budget(
            &cursor,
            &format!("set 5 --period {period} --enforce --json"),
        );
        assert_eq!(set.json()["level"], "HARD_STOP", "{period}");
        assert_eq!(cursor.fire(PROMPT, "c1")["continue"], false, "{period}");
        let denied = cursor.fire(BEFORE_TOOL, "c1");
        assert_has(
            denied["user_message"].as_str().unwrap(),
            &["Stop here", "$5.00 of $5.00"],
        );
        assert_eq!(is_denied(&cursor, "c2"), period != "chat", "{period}");
    }
}

#[test]
fn in_the_sdk_the_start_of_a_session_is_the_prompt_that_is_refused() {
    let (cursor, _service) = dashboard_with(5);
    budget(&cursor, "set 5 --period day --enforce").ok();
    let fire = |name| {
        let mut payload = cursor.event(name, "c1");
        payload["cursor_version"] = json!("1.0.0");
        payload["generation_id"] = json!("c1");
        payload["model"] = json!("unknown");
        cursor.send(payload.to_string().as_bytes())
    };
    assert_eq!(fire(START)["continue"], false);
    assert_has(
        fire(BEFORE_TOOL)["user_message"].as_str().unwrap(),
        &["snooze"],
    );
}

#[test]
fn a_copy_of_the_old_block_message_counts_only_once_it_is_edited() {
    let (cursor, _service) = dashboard_with(5);
    budget(&cursor, "set 5 --period day --enforce").ok();
    let old = fs::read_to_string(fixture("templates-0.1.0/blocked.txt.j2")).unwrap();
    let denial_with = |template: &str| {
        cursor.write(".cursor-usage/templates/blocked.txt.j2", template);
        cursor.fire(BEFORE_TOOL, "c1").to_string()
    };
    assert_has(&denial_with(&old), &["Stop here", "--source cursor"]);
    assert_has(&denial_with(&(old + "Ask Sam.")), &["Ask Sam."]);
}

#[test]
fn from_three_quarters_the_dashboard_is_asked_every_30_seconds() {
    let (cursor, service) = dashboard_with(7);
    budget(&cursor, "set 10 --period day --enforce").ok();
    let asked = cursor.requests(EVENTS).len();
    add_call(&service, "c1", 1);
    cursor.age(CACHE, 31);
    cursor.age(&files_ending(&cursor, ".spend")[0], 31);
    assert!(!is_denied(&cursor, "new"));
    eventually("the worker has run", || {
        files_ending(&cursor, ".cost").len() == 2
    });
    assert_eq!(
        cursor.requests(EVENTS).len(),
        asked,
        "at 70% two minutes will do"
    );

    // From here on no event is fired: the worker follows the turn by itself.
    cursor.age(CACHE, 90);
    eventually("80%", || {
        cursor_status_line(&cursor).contains("80% of $10.00")
    });
    add_call(&service, "c2", 2);
    cursor.age(CACHE, 31);
    eventually("100%", || {
        cursor_status_line(&cursor).contains("100% of $10.00")
    });
    assert!(is_denied(&cursor, "c1"));
}

#[test]
fn another_refresh_does_not_pause_the_worker() {
    let (cursor, service) = dashboard_with(1);
    budget(&cursor, "set 10 --period day --enforce").ok();
    add_call(&service, "c1", 9);
    let rival = File::create(cursor.path(".cursor-usage/locks/refresh")).unwrap();
    rival.lock().unwrap();
    cursor.age(CACHE, 600);
    assert!(!is_denied(&cursor, "c1"));
    std::thread::sleep(std::time::Duration::from_millis(300));
    drop(rival);
    // It would pause for as long as `eventually` waits.
    eventually("the budget is spent", || is_denied(&cursor, "c1"));
}

#[test]
fn the_entry_that_denies_tools_is_there_only_with_an_enforced_budget() {
    let (cursor, _service) = dashboard_with(1);
    cursor.run(&["install", "--host", "cursor"]).ok();
    let has_entry = || cursor.read(".cursor/hooks.json").contains(BEFORE_TOOL);
    budget(&cursor, "set 10 --period day").ok();
    assert!(!has_entry());
    budget(&cursor, "set 10 --period day --enforce").ok();
    assert!(has_entry());
    budget(&cursor, "clear").ok();
    assert!(!has_entry());
}

#[test]
fn calls_that_cannot_be_read_are_unknown_and_not_free() {
    let cursor = Cursor::on("pro-plus-two-pools");
    cursor.reply(EVENTS, 503, json!(""));
    budget(&cursor, "set 5 --period day --enforce").ok();
    let check = budget(&cursor, "check --json");
    assert_eq!(check.json()["level"], "UNKNOWN");
    assert_eq!(check.json()["budgets"][0]["spent_usd"], Value::Null);
    check.fails(1);
    let reply = cursor.fire(PROMPT, "c1");
    assert_eq!(reply["continue"], true);
    assert_has(&text_of(&reply), &["budget"]);
}

#[test]
fn one_accounts_spend_does_not_stop_the_next() {
    let (cursor, service) = dashboard_with(5);
    budget(&cursor, "set 5 --period day --enforce").ok();
    let mut someone_else = scenario("pro-plus-two-pools");
    someone_else["sub"] = json!("auth0|user_02SOMEONEELSE");
    service.lock().unwrap().events.clear();
    cursor.sign_in(&someone_else);
    cursor.usage();
    assert!(!is_denied(&cursor, "c2"));
}

#[test]
fn without_a_budget_a_chat_still_gets_its_cost_with_the_next_reading() {
    let mut latest = event(ago(60_000), 4);
    latest["maxMode"] = json!(true);
    let (cursor, _service) = Service::of([event(ago(600_000), 1), latest]).start();
    cursor.fire(PROMPT, "c1");
    eventually("the chat has a cost", || {
        !files_ending(&cursor, ".cost").is_empty()
    });
    let asked = cursor.path(".cursor-usage/requests").exists();
    assert!(!asked && files_ending(&cursor, ".tracked").is_empty());
    let cost = cursor.read_json(&files_ending(&cursor, ".cost")[0]);
    assert_eq!(cost["usd"], 5);
    assert_eq!(cost["freshStepUsd"], 1);
    assert_eq!(cost["stepUsd"], 4);
    assert_eq!(cost["maxMode"], true);
}

#[test]
fn a_subagent_counts_for_its_parent_and_is_stopped_with_it() {
    let (cursor, service) = dashboard_with(3);
    add_call(&service, "helper", 2);
    let header = json!({"subagentInfo": {"parentComposerId": "c1"}});
    let editor = cursor.database();
    let create = "CREATE TABLE composerHeaders (composerId TEXT, workspaceId TEXT, value BLOB)";
    editor.execute_batch(create).unwrap();
    let insert = "INSERT INTO composerHeaders VALUES ('helper', '', ?1), ('running', '', ?1)";
    editor.execute(insert, [header.to_string()]).unwrap();

    budget(&cursor, "set 5 --period chat --enforce").ok();
    assert!(is_denied(&cursor, "c1"));
    eventually("the subagent is stopped", || is_denied(&cursor, "helper"));
    eventually("one with no call yet", || is_denied(&cursor, "running"));
    let check = budget(&cursor, "check --session c --json").json();
    assert_eq!(check["budgets"][0]["spent_usd"], 5);
}

#[test]
fn a_refresh_that_a_command_starts_keeps_its_time_zone_from_the_hook() {
    let cursor = Cursor::on("ultra-exhausted");
    budget(&cursor, "set 500 --period day --enforce").ok();
    cursor.age(CACHE, 600);
    let before = cursor.read_json(CACHE);
    let spend_file = &files_ending(&cursor, ".spend")[0];
    let spend = cursor.read(spend_file);

    let mut usage = cursor.command(CLI);
    run(usage.arg("usage").env("TZ", "Pacific/Kiritimati"), b"").ok();
    eventually("the plan is read again", || {
        cursor.read_json(CACHE)["attemptedAt"] != before["attemptedAt"]
    });
    assert_eq!(cursor.read_json(CACHE)["utcOffsetSeconds"], 0);
    assert_eq!(cursor.read(spend_file), spend);
}

#[test]
fn included_calls_at_no_cents_count_as_an_estimate() {
    let call = |model: &str, time, output: u32| {
        let mut call = event(ago(time), 0);
        call["model"] = json!(model);
        call["tokenUsage"] = json!({"outputTokens": output});
        call
    };
    let mut without_tokens = call("default", 30_000, 0);
    without_tokens["chargedCents"] = Value::Null;
    let calls = [
        call("claude-4.6-sonnet-medium-thinking", 90_000, 200_000),
        call("default", 60_000, 100_000),
        without_tokens,
    ];
    let (mut cursor, _service) = Service::of(calls).start();
    cursor.move_to_noon();
    for period in ["chat", "day"] {
        budget(&cursor, &format!("set 50 --period {period} --enforce")).ok();
        let check = budget(&cursor, "check --json");
        // $3 at its own price, $1 at the stand-in's, and their average.
        assert_eq!(check.json()["budgets"][0]["spent_usd"], 6, "{period}");
        check.ok();
        assert_has(&budget(&cursor, "check").ok(), &["is an estimate"]);
        assert!(!cursor.told(PROMPT, period).contains("budget"));

        budget(&cursor, &format!("set 6 --period {period} --enforce")).ok();
        assert!(is_denied(&cursor, "c1"), "{period}");
        budget(&cursor, "clear").ok();
    }
}
