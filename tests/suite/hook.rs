//! What the hook says in Cursor, and when.

use serde_json::json;

use crate::support::*;

/// Signed in, with a fresh reading.
pub fn ready(scenario: &str) -> Cursor {
    let cursor = Cursor::on(scenario);
    cursor.usage();
    cursor
}

#[test]
fn a_chat_hears_in_full_once_and_then_briefly() {
    let cursor = ready("legacy-requests");
    let start = cursor.told(START, "a");
    assert_has(&start, &["[cursor-usage] ", "finish in one", "AskQuestion"]);
    assert_eq!(
        cursor.fire(PROMPT, "a"),
        json!({"continue": true, "additional_context": start})
    );
    assert_eq!(
        [cursor.fire(TOOL, "a"), cursor.fire(PROMPT, "a")],
        [json!({}), json!({})]
    );
    assert_eq!(
        cursor.fire(TOOL, "b"),
        json!({"additional_context": start}),
        "each chat has its own timing"
    );

    cursor.age_chats(121);
    assert_has(
        &cursor.told(TOOL, "a"),
        &["[cursor-usage] Billed per request"],
    );
    assert_eq!(cursor.told(TOOL, "a"), "");
    assert_eq!(cursor.fire("preCompact", "a"), json!({}));
    assert_eq!(cursor.told(TOOL, "a"), start);
    assert_eq!(cursor.fire("stop", "c"), json!({}));
}

#[test]
fn token_plans_repeat_seldom_and_never_mention_the_questions_tool() {
    let cursor = ready("enterprise-overall-cap");
    let full = cursor.told(TOOL, "a");
    assert!(
        full.contains("smallest change") && !full.contains("AskQuestion"),
        "{full}"
    );
    cursor.age_chats(800);
    assert_eq!(cursor.told(TOOL, "a"), "");
    cursor.config("repeat", "10m");
    assert_has(&cursor.told(TOOL, "a"), &["Tokens count"]);
}

#[test]
fn nothing_is_said_when_nothing_applies() {
    for scenario in ["pro-early-cycle", "unlimited", "team-requests-exhausted"] {
        let cursor = ready(scenario);
        assert_eq!(
            [START, PROMPT, TOOL].map(|event| cursor.fire(event, "a")),
            [(); 3].map(|()| json!({})),
            "{scenario}"
        );
    }
}

#[test]
fn the_advice_follows_a_plan_from_unused_to_exhausted_to_a_new_cycle() {
    let cursor = Cursor::on("pro-early-cycle");
    let become_ = |name: &str| {
        cursor.serve(&scenario(name));
        cursor.age(CACHE, 121);
        let old = cursor.read(CACHE);
        cursor.told(START, "another");
        eventually("the hook has it refreshed", || {
            std::fs::read_to_string(cursor.path(CACHE)).is_ok_and(|new| new != old)
        });
        eventually("the refresh ends", || {
            !cursor.path(".cursor-usage/stamps/refresh").exists()
        });
        cursor.run(&[]).ok();
    };
    assert_has(&cursor.told(PROMPT, "a"), &["Usage is metered"]);
    eventually("the first reading", || {
        cursor.path(".cursor-usage/trail.json").exists()
    });
    assert_eq!(
        cursor.told(TOOL, "a"),
        "[cursor-usage] Earlier advice on usage no longer applies."
    );
    become_("unified-weekly");
    assert_has(&cursor.told(TOOL, "a"), &["saving tokens"]);
    become_("ultra-exhausted");
    assert_has(
        &cursor.told(PROMPT, "a"),
        &["on-demand billing has begun", "they now pay"],
    );
    become_("pro-early-cycle");
    assert_has(&cursor.told(TOOL, "a"), &["no longer applies"]);
    assert_eq!(
        [cursor.told(TOOL, "a"), cursor.told(TOOL, "never told")],
        ["", ""]
    );
}

#[test]
fn where_the_organisation_pays_only_conserving_chats_are_told() {
    let cursor = ready("team-requests");
    cursor.told(START, "a");
    cursor.sign_in(&scenario("team-requests-exhausted"));
    assert_has(
        cursor.usage()["advice"].as_str().unwrap(),
        &["carry on normally"],
    );
    assert_has(
        &cursor.told(TOOL, "a"),
        &["carry on normally", "answer truthfully"],
    );
    cursor.age_chats(1000);
    assert_eq!([cursor.told(TOOL, "a"), cursor.told(PROMPT, "b")], ["", ""]);
}

#[test]
fn a_notice_goes_out_on_one_prompt_a_day() {
    for (scenario, notice) in [
        ("teams-api-pool-empty", "named-model pool is empty"),
        ("session-expired", "cursor-usage login"),
    ] {
        let cursor = ready(scenario);
        let heard = [
            (START, "a"),
            (TOOL, "a"),
            (PROMPT, "a"),
            (PROMPT, "a"),
            (PROMPT, "b"),
        ];
        assert_eq!(
            heard.map(|(e, chat)| cursor.told(e, chat).contains(notice)),
            [false, false, true, false, false]
        );
        cursor.age_stamps(86_400);
        assert_has(&cursor.told(PROMPT, "a"), &[notice]);
    }
    let cursor = Cursor::on("team-requests-exhausted");
    cursor.edit("/api/usage-summary", |body| {
        body["individualUsage"]["onDemand"]["used"] = json!(13_500)
    });
    cursor.usage();
    assert_has(
        &cursor.told(PROMPT, "a"),
        &["$135.00 of their $150.00", "work stops"],
    );
}

#[test]
fn a_changed_setting_is_heard_at_once_and_withdrawn_once() {
    let cursor = ready("legacy-requests");
    cursor.told(PROMPT, "a");
    cursor.config("verbose", "on");
    cursor.config("followup", "on");
    let footer = "```\nCursor Usage: 312/500 requests · $0.00/$20.00 (as of ";
    let told = cursor.told(TOOL, "a");
    assert!(
        told.contains("multiple-choice") && told.contains(footer),
        "{told}"
    );
    let told = cursor.told(PROMPT, "a");
    assert!(
        told.starts_with("[cursor-usage] End each message") && told.contains(footer),
        "{told}"
    );
    assert!(!cursor.told(START, "b").contains("312"));

    cursor.config("verbose", "off");
    assert_has(&cursor.told(PROMPT, "a"), &["Drop the usage footer"]);
    assert!(!cursor.told(PROMPT, "b").contains("Drop"));
}

#[test]
fn footers_lead_with_what_is_true_of_the_plan() {
    for (scenario, footer) in [
        (
            "pro-bonus",
            "32% used, 25% of named models · on-demand off (as",
        ),
        ("pro-early-cycle", "0.4% used, 0.7% of named models"),
        (
            "teams-api-pool-empty",
            "26% used, 100% of named models · $38.62 spent (as",
        ),
        ("enterprise-pooled", "46% of the team's $60,000.00 (as"),
        ("unified-weekly", "72% of $48.00 · $6.15/$25.00 (as"),
        ("unlimited", "unlimited (as"),
        ("bot-wall", "unavailable ```"),
        ("session-expired", "unavailable (run cursor-usage login)"),
    ] {
        let mut cursor = ready(scenario);
        assert_has(
            &cursor.set("CURSOR_USAGE_VERBOSE", "1").told(PROMPT, "a"),
            &[&format!("Cursor Usage: {footer}")],
        );
    }
}

#[test]
fn a_second_copy_of_the_hook_says_nothing_twice() {
    let cursor = ready("legacy-requests");
    cursor.config("verbose", "on");
    for name in [START, PROMPT, PROMPT] {
        let event = cursor.event(name, "a").to_string();
        assert_eq!(
            [(); 2].map(|()| cursor.send(event.as_bytes()) == json!({})),
            [false, true],
            "{name}"
        );
    }
}

#[test]
fn fifty_hooks_at_once_make_one_refresh_and_one_reminder_per_chat() {
    let cursor = ready("legacy-requests");
    cursor.age(CACHE, 121);
    let old = cursor.read(CACHE);
    let spoken = std::thread::scope(|scope| {
        let fire = |index: usize| (index % 2, cursor.told(TOOL, ["a", "b"][index % 2]));
        let hooks: Vec<_> = (0..50)
            .map(|index| scope.spawn(move || fire(index)))
            .collect();
        let replies = hooks.into_iter().map(|hook| hook.join().unwrap());
        replies
            .filter(|(_, text)| !text.is_empty())
            .map(|(chat, _)| chat)
            .collect::<Vec<_>>()
    });
    assert!(spoken == [0, 1] || spoken == [1, 0], "{spoken:?}");
    eventually("the refresh", || {
        std::fs::read_to_string(cursor.path(CACHE)).is_ok_and(|new| new != old)
    });
    assert_eq!(cursor.requests("/api/usage-summary").len(), 2);
}

#[test]
fn a_reading_from_an_ended_period_counts_as_none() {
    let cursor = ready("ultra-exhausted");
    cursor.age(CACHE, 21 * 86_400);
    assert_has(&cursor.told(PROMPT, "a"), &["Usage is metered"]);
}

#[test]
fn a_clock_that_was_set_back_silences_nothing() {
    let cursor = ready("legacy-requests");
    cursor.told(TOOL, "a");
    cursor.age_chats(-86_400);
    cursor.age(CACHE, -86_400);
    assert_has(&cursor.told(TOOL, "a"), &["Billed per request"]);
    eventually("a refresh", || {
        cursor.requests("/api/usage-summary").len() == 2
    });
}

#[test]
fn damaged_files_never_stop_the_hook() {
    let cursor = ready("legacy-requests");
    for (index, damage) in ["", "null", "[", "{\"reading\":7,\"verbose\":[]}", "\0\0\0"]
        .into_iter()
        .enumerate()
    {
        for name in ["cache", "store", "update", "mcp-env"] {
            cursor.write(&format!(".cursor-usage/{name}.json"), damage);
        }
        assert_has(
            &cursor.told(PROMPT, &index.to_string()),
            &["[cursor-usage]"],
        );
        assert_eq!(cursor.read(STORE), damage);
    }
}

#[test]
fn with_nowhere_to_write_it_speaks_only_on_prompts() {
    let mut cursor = Cursor::on("legacy-requests");
    let blocked = cursor.write("file", "").join("folder");
    cursor.set("CURSOR_USAGE_HOME", blocked);
    assert_eq!(
        [PROMPT, TOOL].map(|event| cursor.told(event, "a").is_empty()),
        [false, true]
    );
    assert_eq!(cursor.usage()["quota"]["used"], 312);
    assert_eq!(
        cursor.requests("/api/usage-summary").len(),
        1,
        "no refresh that nothing could throttle"
    );
    cursor
        .set("HOME", "relative")
        .set("USERPROFILE", "relative");
    assert_eq!(cursor.fire(PROMPT, "a"), json!({}));
}

#[test]
fn ten_thousand_old_chats_are_pruned_in_the_background() {
    let cursor = ready("legacy-requests");
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(40 * 86_400);
    cursor.told(TOOL, "recent");
    for index in 0..10_000 {
        let file =
            std::fs::File::create(cursor.path(&format!(".cursor-usage/chats/{index:016x}.json")));
        file.unwrap().set_modified(long_ago).unwrap();
    }
    cursor.run(&["refresh"]).ok();
    let left = cursor.path(".cursor-usage/chats").read_dir().unwrap();
    let is_old = |file: &std::fs::DirEntry| file.file_name().to_string_lossy().starts_with("0000");
    assert_eq!(left.flatten().filter(is_old).count(), 0);
    assert_eq!(cursor.told(TOOL, "recent"), "");
}

#[test]
fn the_hook_links_nothing_heavy() {
    let (hook, cli) = (std::fs::read(HOOK).unwrap(), std::fs::read(CLI).unwrap());
    for mark in ["SQLite format", "tokio", "ureq", "clap_builder"] {
        let holds = |program: &[u8]| memchr::memmem::find(program, mark.as_bytes()).is_some();
        assert_eq!((holds(&hook), holds(&cli)), (false, true), "{mark}");
    }
}

#[test]
fn the_user_is_told_when_work_will_stop_whoever_pays() {
    let on_demand = |name, block| {
        let cursor = Cursor::on(name);
        cursor.edit("/api/usage-summary", |body| {
            body["individualUsage"]["onDemand"] = block
        });
        (
            cursor.run(&[]).ok(),
            cursor.told(PROMPT, "a") + &cursor.told(PROMPT, "a"),
        )
    };
    let (screen, told) = on_demand(
        "team-requests-exhausted",
        json!({"enabled": false, "used": 0}),
    );
    assert!(
        screen.contains("work may stop") && told.contains("Cursor may stop"),
        "{screen}{told}"
    );
    let (screen, told) = on_demand(
        "ultra-exhausted",
        json!({"enabled": true, "used": 900, "limit": 900}),
    );
    assert!(
        screen.contains("cap is spent")
            && told.contains("work stops now")
            && !told.contains("now pay"),
        "{told}"
    );
}

#[test]
fn an_old_sign_out_is_not_passed_on() {
    let cursor = Cursor::signed_out("pro-bonus");
    cursor.usage();
    cursor.age(CACHE, 3 * 86_400);
    cursor.sign_in(&scenario("pro-bonus"));
    assert!(!cursor.told(PROMPT, "a").contains("login"));
}

#[test]
fn a_new_account_is_noticed_while_backing_off() {
    let cursor = ready("ultra-exhausted");
    let mut limited = scenario("ultra-exhausted");
    limited["responses"]["/api/usage-summary"] =
        json!({"status": 429, "body": {}, "headers": {"retry-after": "3600"}});
    cursor.serve(&limited);
    cursor.usage();
    cursor.sign_in(&scenario("legacy-requests"));
    cursor.age(CACHE, 121);
    eventually("the new plan", || {
        cursor.told(TOOL, "a").contains("AskQuestion")
    });
}
