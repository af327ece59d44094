//! Budgets in Claude Code, with its events and transcripts played by the test.

use jiff::ToSpan;

use super::*;

#[test]
fn a_budget_warns_then_ends_the_turn_and_refuses_prompts() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call_at(Timestamp::now() - (40 * 24).hours());
    budget(&home, "set 6 --source claude --period day --enforce").ok();
    budget(&home, "set 100 --source claude --period session").ok();
    assert_eq!(
        chat.fire(SUBMIT),
        json!({}),
        "an old call counts on its own day"
    );

    chat.call();
    chat.wait_for("$3.00 today");
    assert_has(&text_of(&chat.fire(STEP)), &["day budget: $3.00 of $6.00"]);

    let other = Chat::new(&home, "b");
    other.call();
    assert_eq!(
        other.fire("Stop"),
        json!({}),
        "anything else would start a turn"
    );
    chat.wait_for("$6.00 today");
    let ended = chat.fire(STEP);
    assert_eq!(ended["continue"], false);
    assert_has(
        ended["stopReason"].as_str().unwrap(),
        &["work so far is kept", "snooze 1h"],
    );
    let refused = chat.fire(SUBMIT);
    assert_eq!(refused["decision"], "block");
    assert_has(
        refused["reason"].as_str().unwrap(),
        &["$6.00 of $6.00", "--source claude --period day --enforce"],
    );

    let check = budget(&home, "check --json --session a").json();
    assert_eq!(check["level"], "HARD_STOP");
    assert_eq!(check["budgets"][0]["sessionCount"], 2);
    assert_eq!(check["budgets"][1]["spent_usd"], 6);
}

#[test]
fn a_day_that_has_ended_blocks_nothing() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call();
    budget(&home, "set 3 --period day --enforce").ok();
    home.age(&files_ending(&home, ".spend")[0], 86_400);
    assert!(!chat.is_blocked());
    chat.wait_for("$3.00 today");
    assert!(chat.is_blocked());
}

#[test]
fn the_hook_and_the_check_agree_on_the_local_day_week_and_month() {
    let mut home = Home::new();
    let today = Timestamp::now().to_zoned_datetime(home.move_to_noon());
    let today = today.start_of_day().unwrap();
    let monday = &today - today.weekday().to_monday_zero_offset().days();
    let starts = [
        ("day", today.timestamp()),
        ("week", monday.timestamp()),
        ("month", today.first_of_month().unwrap().timestamp()),
    ];
    let chat = Chat::new(&home, "a");
    let times = starts
        .map(|(_, start)| [start - 1.second(), start])
        .concat();
    times.iter().for_each(|time| chat.call_at(*time));
    for (period, start) in starts {
        let dollars = 3 * times.iter().filter(|time| **time >= start).count();
        let set = budget(&home, &format!("set 1 --period {period} --enforce --json"));
        assert_eq!(set.json()["budgets"][0]["spent_usd"], dollars, "{period}");
        assert_has(
            &chat.fire(SUBMIT).to_string(),
            &[&format!("${dollars}.00 of $1.00")],
        );
        budget(&home, "clear").ok();
    }
}

#[test]
fn a_task_result_is_never_refused_and_cost_track_gets_one_step() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call();
    budget(&home, "set 3 --period chat --enforce").ok();
    let prompt = |text: &str| chat.fire_with(SUBMIT, json!({"prompt": text, "prompt_id": text}));
    let is_stopped =
        |turn: &str| chat.fire_with(STEP, json!({"prompt_id": turn}))["continue"] == false;
    assert_eq!(prompt("go on")["decision"], "block");
    let result = prompt("<task-notification>done");
    assert_eq!(result.get("decision"), None);
    for text in [&text_of(&result), result["systemMessage"].as_str().unwrap()] {
        assert_has(text, &["may have been stopped", "snooze 1h"]);
    }
    assert!(is_stopped("<task-notification>done"));

    assert_eq!(prompt("/cost-track").get("decision"), None);
    assert!(is_stopped("another turn"));
    assert!(!is_stopped("/cost-track"));
    assert!(is_stopped("/cost-track"));
}

#[test]
fn a_model_newer_than_our_prices_counts_as_an_estimate() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.log(
        "claude-opus-9",
        json!({"output_tokens": 20_000_000}),
        Timestamp::now(),
    );
    let set = budget(&home, "set 50 --period day --enforce").ok();
    assert_has(&set, &["HARD_STOP", "claude-opus-9 is an estimate"]);
    assert!(chat.is_blocked());
}

#[test]
fn a_call_without_a_price_makes_the_level_unknown_and_the_rest_still_warns() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call();
    chat.log("mystery-1", json!({"output_tokens": 9}), Timestamp::now());
    budget(&home, "set 4 --period day --enforce").ok();
    let check = budget(&home, "check --json");
    assert_eq!(check.json()["level"], "UNKNOWN");
    assert_eq!(
        check.json()["budgets"][0]["unpriced_models"][0],
        "mystery-1"
    );
    check.fails(1);
    home.run(&["install", "--host", "claude"]).ok();
    let doctor = home.run(&["doctor"]);
    assert_has(&doctor.stdout, &["mystery-1 have no price"]);
    doctor.fails(1);
    assert_has(&chat.status_line(), &["unpriced"]);
    assert_has(
        &text_of(&chat.fire(STEP)),
        &["$3.00 of $4.00", "cheapest correct path"],
    );
    assert_has(
        chat.fire(SUBMIT)["systemMessage"].as_str().unwrap(),
        &["budget"],
    );

    chat.call();
    chat.wait_for("$6.00 today");
    assert!(chat.is_blocked());
}

#[test]
fn each_account_has_its_own_spend() {
    let mut home = home_at_noon();
    let (work, private) = (home.path(".claude-work"), home.path(".claude"));
    let check = |home: &Home| budget(home, "check --json").json()["budgets"][0]["spent_usd"].take();
    budget(&home, "set 5 --period day --enforce").ok();
    let spent = Chat::in_account(&home, ".claude-work", "w");
    let unspent = Chat::new(&home, "p");
    for chat in [&spent, &spent, &unspent] {
        chat.call();
        chat.fire("Stop");
    }
    spent.wait_for("$6.00 today");
    unspent.wait_for("$3.00 today");
    assert!(spent.is_blocked());
    assert!(!unspent.is_blocked());
    home.set("CLAUDE_CONFIG_DIR", "~/.claude-work,~/.claude");
    assert_has(
        &budget(&home, "check").stdout,
        &[
            ".claude-work · enforced",
            "$6.00 of $5.00",
            "$3.00 of $5.00",
        ],
    );
    assert_eq!(check(home.set("CLAUDE_CONFIG_DIR", work)), 6);
    assert_eq!(check(home.set("CLAUDE_CONFIG_DIR", private)), 3);
}

#[test]
fn no_check_or_report_changes_what_the_hook_decides_on() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call();
    Chat::in_account(&home, "theirs", "t").call();
    budget(&home, "set 5 --period day --enforce").ok();
    budget(&home, "set 5 --period session --enforce").ok();
    let figures = || {
        let mut files = home.files();
        files.retain(|path, _| path.ends_with(".spend") || path.ends_with(".cost"));
        files
    };
    let before = figures();
    assert_eq!(before.len(), 2);

    let tenfold = json!({"models": {"claude-sonnet-4-6": {"input": 30, "output": 150}}});
    for (name, value) in [
        (
            "COST_PRICES",
            home.write("whatif.json", tenfold.to_string()),
        ),
        ("CLAUDE_CONFIG_DIR", home.path("theirs")),
        ("TZ", "Pacific/Kiritimati".into()),
    ] {
        for words in [
            "budget check",
            "report --html page.html",
            "track --session a",
        ] {
            run(
                home.command(CLI).args(words.split(' ')).env(name, &value),
                b"",
            );
        }
    }
    let mut what_if = home.command(CLI);
    what_if.arg("budget").env("COST_PRICES", "whatif.json");
    assert_has(&run(&mut what_if, b"").stdout, &["$30.00 of $5.00"]);
    assert_eq!(figures(), before);
    assert!(!chat.is_blocked());
}

/// The status line, when Claude Code's own total for the chat is this much.
fn line_at(chat: &Chat, dollars: f64) -> String {
    let cost = json!({"total_cost_usd": dollars});
    let input = json!({"session_id": chat.id, "transcript_path": chat.transcript, "cost": cost});
    status_line(chat.home, input)
}

#[test]
fn the_status_line_is_never_behind_the_sessions_own_figure() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call();
    Chat::new(&home, "b").call();
    budget(&home, "set 10 --period day --enforce").ok();
    assert_has(
        &line_at(&chat, 8.0),
        &["$8.00 session · $11.00 today", "day budget 110%"],
    );
    assert!(!chat.is_blocked(), "only what we have counted stops a chat");

    budget(&home, "set 4 --period chat").ok();
    chat.fire_with("SessionStart", json!({"source": "compact"}));
    assert_has(&line_at(&chat, 8.0), &["today · chat budget 200%"]);
}

#[test]
fn what_a_fork_inherits_or_an_earlier_day_left_is_not_added_to_today() {
    let home = home_at_noon();
    let fork = Chat::new(&home, "fork");
    budget(&home, "set 10 --period chat").ok();
    fork.fire_with("SessionStart", json!({"source": "fork"}));
    assert_has(&line_at(&fork, 50.0), &["$50.00 session · $0.00 today"]);
    fork.fire(SUBMIT);
    assert_has(&line_at(&fork, 52.0), &["$2.00 today", "budget 20%"]);

    home.age(&files_ending(&home, ".lead")[0], 86_400);
    assert_has(&line_at(&fork, 52.0), &["$0.00 today", "budget 20%"]);
    assert_has(&line_at(&fork, 53.0), &["$1.00 today", "budget 30%"]);
}

#[test]
fn after_install_a_budget_that_has_no_figures_yet_stops_the_first_prompt() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call();
    let spent = json!({"source": "claude", "period": "day", "usd": 3, "enforce": true});
    home.write(STORE, json!({"budgets": [spent]}).to_string());
    home.run(&["install"]).ok();
    assert!(chat.is_blocked());
}

#[test]
fn doctor_shows_only_the_events_of_the_account_that_it_checks() {
    let mut home = Home::new();
    Chat::new(&home, "a").fire("PreCompact");
    let has_fired = |home: &Home| {
        home.run(&["install", "--host", "claude"]).ok();
        home.run(&["doctor"]).stdout.contains("last fired")
    };
    assert!(has_fired(&home));
    assert!(!has_fired(home.set("CLAUDE_CONFIG_DIR", "~/work")));
}

#[test]
fn with_only_claude_code_logout_and_preview_say_nothing_of_cursor() {
    let home = Home::new();
    Chat::new(&home, "a").call();
    assert_eq!(home.run(&["logout"]).ok(), "There was no stored login.\n");
    let previews = home.run(&["preview", "--all"]).ok();
    assert!(previews.contains("`long-chat`") && !previews.contains("Cursor"));
    assert_has(&home.run(&["preview"]).ok(), &["$0.00 session"]);
}

#[test]
fn one_long_answer_does_not_make_a_longer_chats_steps_seem_cheaper() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    let step_after = |context: u32, output: u32| {
        let usage = json!({"cache_read_input_tokens": context, "output_tokens": output});
        chat.log("claude-sonnet-4-6", usage, Timestamp::now());
        budget(&home, "set 100 --period day").ok();
        let cost = home.read_json(&files_ending(&home, ".cost")[0]);
        cost["stepUsd"].as_f64().unwrap()
    };
    assert!(step_after(210_000, 33_000) < step_after(420_000, 100));
}
