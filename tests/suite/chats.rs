//! What the hook says to each kind of chat: subagents, the SDK's, long ones and resumed ones.

use cursor_usage::hosts::Host;
use cursor_usage::state::chat;
use cursor_usage::state::spend::ChatCost;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::files;
use cursor_usage::sys::paths::ChatFile;
use cursor_usage::units::money::Usd;
use serde_json::{Value, json};

use crate::hook::ready;
use crate::support::*;

const CLAUDE_START: &str = "SessionStart";
const CLAUDE_PROMPT: &str = "UserPromptSubmit";
const CLAUDE_STEP: &str = "PostToolBatch";

/// Leaves a chat's cost where the background would.
fn set_cost(home: &Home, host: Host, chat_id: &str, cost: ChatCost) {
    let env = Environment::new(
        Platform::CURRENT,
        home.root.clone(),
        vec![],
        Default::default(),
    );
    files::write_json(&chat::file(&env, host, chat_id, ChatFile::Cost), &cost).unwrap();
}

fn cost_of_steps(context_tokens: Option<u64>, fresh: f64, now: f64) -> ChatCost {
    ChatCost {
        usd: Usd::from_dollars(7.5),
        context_tokens,
        step_usd: Some(Usd::from_dollars(now)),
        fresh_step_usd: Some(Usd::from_dollars(fresh)),
        ..ChatCost::default()
    }
}

/// Fires an event with these members added or replaced.
fn fire_with(home: &Home, name: &str, chat_id: &str, members: Value) -> Value {
    let mut event = home.event(name, chat_id);
    for (key, value) in members.as_object().unwrap() {
        event[key] = value.clone();
    }
    home.send(event.to_string().as_bytes())
}

fn fire_in_the_sdk(home: &Home, name: &str) -> Value {
    let members =
        json!({"cursor_version": "1.0.0", "generation_id": "sdk", "model": "claude-opus-5"});
    fire_with(home, name, "sdk", members)
}

#[test]
fn a_crash_shows_on_stderr_and_still_gives_the_neutral_reply() {
    let mut home = Home::new();
    home.set("CURSOR_USAGE_TEST_CRASH", "1");
    let outcome = run(&mut home.command(HOOK), b"{}");
    assert_has(&outcome.stderr, &["crashed at", "fail_open.rs"]);
    assert_eq!(outcome.ok(), "{}\n");
    assert_has(
        &home.read(".cursor-usage/hook-crash.json"),
        &["fail_open.rs"],
    );
}

#[test]
fn the_sdk_hears_everything_where_it_listens_and_again_at_each_prompt() {
    let cursor = ready("teams-api-pool-empty");
    cursor.config("verbose", "on");
    assert_eq!(fire_in_the_sdk(&cursor, PROMPT), json!({}));

    let first = text_of(&fire_in_the_sdk(&cursor, START));
    assert_has(&first, &["saving tokens", "pool is empty", "Cursor Usage:"]);
    // This text replaces the first one, a moment later.
    let second = text_of(&fire_in_the_sdk(&cursor, START));
    assert_has(&second, &["saving tokens", "Cursor Usage:"]);
    assert_eq!(fire_in_the_sdk(&cursor, TOOL), json!({}));
}

#[test]
fn a_subagent_gets_the_advice_but_no_footer_and_no_question() {
    let cursor = ready("enterprise-overall-cap");
    cursor.config("verbose", "on");
    cursor.config("followup", "on");
    cursor.config("threshold", "0");
    let in_claude = fire_with(&cursor, CLAUDE_STEP, "a", json!({"agent_id": "helper"}));
    let in_cursor = cursor.fire(TOOL, "has had no prompt");
    for reply in [in_claude, in_cursor] {
        assert_has(&text_of(&reply), &["saving tokens"]);
        for part in ["footer", "question", "Usage:"] {
            assert!(!reply.to_string().contains(part), "{reply}");
        }
    }
    assert_has(&cursor.told(CLAUDE_STEP, "a"), &["question"]);
    assert_has(
        &cursor.told(PROMPT, "has had no prompt"),
        &["footer", "question"],
    );
}

#[test]
fn claude_code_hears_the_advice_once_and_again_after_compaction() {
    let home = Home::new();
    home.config("threshold", "0");
    assert_has(&home.told(CLAUDE_START, "a"), &["smallest change"]);
    for later in [CLAUDE_PROMPT, CLAUDE_STEP, CLAUDE_START] {
        assert_eq!(home.fire(later, "a"), json!({}), "{later}");
    }
    home.fire("PreCompact", "a");
    assert_has(&home.told(CLAUDE_START, "a"), &["smallest change"]);
    assert_eq!(home.fire(CLAUDE_STEP, "a"), json!({}));
}

#[test]
fn a_budget_warning_is_repeated_after_compaction() {
    let cursor = ready("unified-weekly");
    cursor
        .run(&["budget", "set", "8", "--period", "cycle"])
        .ok();
    let warns = |event| cursor.told(event, "a").contains("$6.15 of $8.00");
    assert!(warns(PROMPT));
    assert!(!warns(TOOL));
    cursor.fire("preCompact", "a");
    assert!(warns(TOOL));
}

#[test]
fn a_long_chat_is_shown_to_the_user_at_each_doubling_and_costs_no_token() {
    let home = Home::new();
    let reply_at = |context| {
        set_cost(
            &home,
            Host::Claude,
            "a",
            cost_of_steps(Some(context), 0.03, 0.19),
        );
        home.fire(CLAUDE_STEP, "a")
    };
    assert_eq!(reply_at(200_000), json!({}));
    let message = "[cursor-usage] This chat holds 214k tokens: a step now costs $0.19, against \
                   $0.03 in a fresh chat. Use /compact to go on, or /clear for a new task.";
    assert_eq!(reply_at(214_000), json!({"systemMessage": message}));
    let later = [390_000, 410_000, 700_000, 810_000, 40_000, 230_000];
    let is_shown = later.map(|context| reply_at(context) != json!({}));
    assert_eq!(is_shown, [false, true, false, true, false, true]);

    let subagent = fire_with(&home, CLAUDE_STEP, "a", json!({"agent_id": "helper"}));
    assert_eq!(subagent, json!({}));
}

#[test]
fn an_expensive_cursor_chat_is_brought_up_once_and_only_while_conserving() {
    for (scenario, times) in [("enterprise-overall-cap", 1), ("pro-early-cycle", 0)] {
        let cursor = ready(scenario);
        set_cost(&cursor, Host::Cursor, "a", cost_of_steps(None, 0.2, 0.9));
        let told = [PROMPT; 3].map(|event| cursor.told(event, "a")).concat();
        let tip = "now cost $0.90, against $0.20";
        assert_eq!(told.matches(tip).count(), times, "{told}");
    }
}

#[test]
fn auto_is_suggested_to_a_chat_on_a_named_model() {
    let cursor = Cursor::on("pro-early-cycle");
    cursor.serve(&scenario_on_day("pro-early-cycle", 12.0));
    cursor.edit("/api/usage-summary", |body| {
        body["individualUsage"]["plan"]["totalPercentUsed"] = json!(21);
        body["individualUsage"]["plan"]["apiPercentUsed"] = json!(70);
    });
    cursor.usage();
    assert_eq!(cursor.told(PROMPT, "on Auto"), "");

    let named = json!({"model": "claude-opus-5"});
    let told = text_of(&fire_with(&cursor, PROMPT, "a", named.clone()));
    assert_has(&told, &["saving tokens", "moving 72% of that work to Auto"]);
    let nameless = json!({"model": "unknown"});
    assert_eq!(fire_with(&cursor, TOOL, "a", nameless.clone()), json!({}));
    assert_eq!(fire_with(&cursor, TOOL, "on Auto", nameless), json!({}));
    assert!(!text_of(&fire_with(&cursor, PROMPT, "b", named)).contains("moving"));
}

#[test]
fn max_mode_is_billed_by_token_on_any_plan() {
    let cursor = ready("legacy-requests");
    assert_has(&cursor.told(PROMPT, "a"), &["Each turn costs a request"]);
    let cost = ChatCost {
        max_mode: true,
        ..ChatCost::default()
    };
    set_cost(&cursor, Host::Cursor, "a", cost);
    assert_has(
        &cursor.told(PROMPT, "a"),
        &["no longer applies", "saving tokens"],
    );
}

#[test]
fn the_team_cap_is_brought_up_because_it_stops_this_member_too() {
    let cursor = Cursor::on("team-requests-exhausted");
    cursor.edit("/api/usage-summary", |body| {
        body["teamUsage"]["onDemand"] = json!({"enabled": true, "used": 99_000, "limit": 100_000});
    });
    cursor.usage();
    assert_has(
        &cursor.told(PROMPT, "a"),
        &["$990.00 of the team's $1,000.00"],
    );
}

#[test]
fn templates_see_the_chat_and_unknown_is_not_zero() {
    let home = Home::new();
    let source = "{{ chat.dollars }} {{ chat.contextTokens | tokens }} {{ chat.stepDollars }} \
                  {{ chat.isSubagent }}";
    home.write(".cursor-usage/templates/custom.md.j2", source);
    let told = home.told(CLAUDE_PROMPT, "new");
    assert_eq!(told, "[cursor-usage] unknown unknown unknown false");

    set_cost(
        &home,
        Host::Claude,
        "a",
        cost_of_steps(Some(152_000), 0.03, 0.1),
    );
    assert_eq!(
        home.told(CLAUDE_PROMPT, "a"),
        "[cursor-usage] 7.5 152k 0.1 false"
    );
    let subagent = fire_with(&home, CLAUDE_STEP, "a", json!({"agent_id": "helper"}));
    assert_eq!(
        text_of(&subagent),
        "[cursor-usage] 7.5 unknown unknown true"
    );
}
