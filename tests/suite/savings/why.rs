//! `why` sets a period beside the usual, and prices its causes.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::chats::*;
use super::{assert_dollars, item, json_of};
use crate::costs::service::Service;
use crate::support::*;

/// One call that costs $0.625 for each unit.
fn spend(home: &Home, number: u32, time: Timestamp, units: u64) {
    Chat::new(number, time)
        .grows(1, units * 100_000)
        .add_to(home);
}

fn cause<'a>(source: &'a Value, name: &str) -> &'a Value {
    &item(&source["causes"], "cause", name)["cost_usd"]
}

#[test]
fn usual_is_the_median_of_the_fourteen_days_before_that_had_use() {
    let home = Home::new();
    let days = [(5, 9), (6, 1), (12, 2), (19, 7), (20, 8), (21, 9)];
    for (day, units) in days {
        spend(&home, day, at(&format!("2026-03-{day:02}T12:00Z")), units);
    }
    let source = &json_of(&home, "why 2026-03-20")["sources"][0];
    assert_eq!(source["source"], "claude");
    assert_dollars(&source["cost_usd"], 5.0);
    assert_dollars(&source["usual_usd"], 1.25);
    assert_eq!(source["usual_periods"], 3);

    let first_day = &json_of(&home, "why 2026-03-05")["sources"][0];
    assert_eq!(first_day["usual_usd"], Value::Null);
}

#[test]
fn today_is_set_beside_the_same_hours_of_earlier_days() {
    let mut home = Home::new();
    home.move_to_noon();
    spend(&home, 1, hours_ago(2), 3);
    spend(&home, 2, hours_ago(24 + 3), 1);
    spend(&home, 3, hours_ago(24 - 3), 7);

    let why = json_of(&home, "why");
    assert_eq!(why["running"], true);
    assert_dollars(&why["sources"][0]["usual_usd"], 5.0);
    assert_dollars(&why["sources"][0]["usual_so_far_usd"], 0.625);
    let heading = "today: $1.88 so far, 3 times the usual $0.63 by now";
    assert_has(&home.run(&["why"]).ok(), &[heading, "a whole day is $5.00"]);
}

#[test]
fn each_cause_has_its_price() {
    let home = Home::new();
    let usual = Chat::new(1, at("2026-03-19T12:00Z")).on(SONNET);
    usual.grows(1, 10_000).add_to(&home);
    let chat = Chat::new(2, at("2026-03-20T12:00Z")).titled("Checkout");
    let chat = chat.grows(1, 200_000).delegates(40_000).pauses(30).misses();
    chat.add_to(&home);

    let source = &json_of(&home, "why 2026-03-20")["sources"][0];
    assert_dollars(&source["cost_usd"], 2.75);
    assert_dollars(cause(source, "long_context"), 1.25);
    assert_dollars(cause(source, "cache_rewrites"), 1.15);
    assert_dollars(cause(source, "subagents"), 0.25);
    // 440k written at $6.25 in place of $2.50.
    assert_dollars(cause(source, "model"), 1.65);
    assert_eq!(source["causes"][0]["cause"], "model");
    assert_eq!(source["chats"][0]["title"], "Checkout");
}

#[test]
fn the_json_has_every_chat_with_its_title() {
    let home = Home::new();
    for number in 1..=9 {
        let chat = Chat::new(number, at("2026-03-20T12:00Z")).titled(&format!("Task {number}"));
        chat.grows(number as usize, 10_000).add_to(&home);
    }
    let chats = &json_of(&home, "why 2026-03-20")["sources"][0]["chats"];
    assert_eq!(chats[0]["title"], "Task 9");
    assert_eq!(chats[8]["title"], "Task 1");
}

#[test]
fn a_chat_has_turns_compactions_and_pauses() {
    let home = Home::new();
    let chat = Chat::new(1, at("2026-03-20T12:00Z")).asks("First");
    let chat = chat.grows(1, 80_000).pauses(20).asks("Second").misses();
    let chat = chat.delegates(80_000).asks("Third").compacts_to(20_000);
    chat.add_to(&home);

    let source = &json_of(&home, "why c0000001")["sources"][0];
    let turns = source["turns"].as_array().unwrap();
    let numbers = Vec::from_iter(turns.iter().map(|turn| turn["number"].clone()));
    assert_eq!(numbers, [2, 1, 3]);
    assert_dollars(&turns[0]["cost_usd"], 1.0);
    assert_eq!(source["compactions"][0]["to_tokens"], 20_000);
    assert_eq!(source["pauses"].as_array().unwrap().len(), 1);
    assert_dollars(&source["pauses"][0]["cost_usd"], 0.46);
}

#[test]
fn a_prompt_is_shown_in_a_terminal_only_and_cannot_steer_it() {
    let home = Home::new();
    let chat = Chat::new(1, at("2026-03-20T12:00Z")).asks("Secret \x1b[2J plan");
    chat.grows(4, 10_000).add_to(&home);
    for subject in ["2026-03-20", "c0000001"] {
        #[cfg(target_os = "linux")]
        {
            let screen = crate::history::in_terminal(&home, &format!("why {subject}"));
            assert_has(&screen, &["Secret"]);
            assert!(!screen.contains('\x1b'), "{screen}");
        }
        let piped = home.run(&["why", subject]).ok() + &home.run(&["why", subject, "--json"]).ok();
        assert!(!piped.contains("Secret"), "{piped}");
    }
}

#[test]
fn a_window_counts_only_the_account_that_it_belongs_to() {
    let mut home = Home::new();
    for (number, folder) in [(1, "work"), (2, "own")] {
        let chat = Chat::new(number, hours_ago(1)).grows(1, u64::from(number) * 100_000);
        chat.add_to_folder(&home, folder);
    }
    let [work, own] = ["work", "own"].map(|name| home.path(name).display().to_string());
    home.set("CLAUDE_CONFIG_DIR", &own);
    see_window_ending(&home, Timestamp::now() + SignedDuration::from_hours(2));
    home.set("CLAUDE_CONFIG_DIR", format!("{work},{own}"));

    assert_dollars(
        &json_of(&home, "why window")["sources"][0]["cost_usd"],
        1.25,
    );
    assert_has(
        &home.run(&["why", "window"]).ok(),
        &["own, so only its calls"],
    );
}

#[test]
fn the_window_holds_only_its_own_calls() {
    let home = Home::new();
    spend(&home, 1, hours_ago(1), 4);
    spend(&home, 2, hours_ago(4), 2);
    see_window_ending(&home, Timestamp::now() + SignedDuration::from_hours(2));

    let why = json_of(&home, "why window");
    assert_eq!(why["limit_used_pct"], 62);
    assert_dollars(&why["sources"][0]["cost_usd"], 2.5);
    assert_dollars(&why["sources"][0]["usual_usd"], 1.25);
    let screen = home.run(&["why", "window"]).ok();
    assert_has(&screen, &["62% of the 5-hour limit"]);
    assert!(!screen.contains("Cursor"), "{screen}");
}

#[test]
fn cursor_has_causes_of_its_own() {
    let start = at("2026-12-07T10:00Z");
    let minute = |n: usize| start + SignedDuration::from_mins(n as i64);
    let costs = [1, 1, 1, 1, 1, 4, 6].into_iter().enumerate();
    let mut events = Vec::from_iter(costs.map(|(n, usd)| request(minute(n), "a", "gpt-5.5", usd)));
    events[6]["maxMode"] = json!(true);
    let (cursor, _) = Service::of(events).start();

    let source = &json_of(&cursor, "why 2026-12-07")["sources"][0];
    assert_dollars(cause(source, "max_mode"), 6.0);
    assert_dollars(cause(source, "long_chats"), 8.0);
    assert_eq!(*cause(source, "long_context"), Value::Null);
    let turns = &json_of(&cursor, "why a")["sources"][0]["turns"];
    assert_eq!(turns[0]["number"], 7);
}

#[test]
fn a_cost_that_is_not_given_is_not_zero() {
    let home = Home::new();
    home.write("export.csv", EXPORT_WITHOUT_COSTS);
    let source = &json_of(&home, "why 2026-03-03 --from export.csv")["sources"][0];
    assert_eq!(source["cost_usd"], Value::Null);
    assert_eq!(source["usual_usd"], Value::Null);
    assert_eq!(source["usual_calls"], 1);
}

#[test]
fn the_commands_that_it_points_to_show_the_same_calls() {
    let home = Home::new();
    long_chat(1, at("2026-03-20T12:00Z")).add_to_folder(&home, "laptop");
    let command = "why 2026-03 --model opus --from laptop";
    let screen = home.run(&Vec::from_iter(command.split(' '))).ok();
    let pointed = screen
        .lines()
        .filter_map(|line| line.split_once("cursor-usage "));
    let pointed = Vec::from_iter(pointed.map(|(_, command)| json_of(&home, command)));

    let why = json_of(&home, command);
    assert_eq!(
        pointed[0]["sources"][0]["chats"],
        why["sources"][0]["chats"]
    );
    let suggestions = &pointed[1]["suggestions"];
    assert_eq!(*item(suggestions, "name", "compact"), why["suggestion"]);
}

#[test]
fn a_mistyped_period_is_not_taken_for_a_chat() {
    let home = Home::new();
    spend(&home, 1, at("2026-03-20T12:00Z"), 1);
    for typo in ["yesteday", "2026-02-30", "3/20/2026"] {
        assert_has(&home.run(&["why", typo]).fails(2), &["is no period"]);
    }
    for id in ["beef", "0000012d"] {
        assert_has(&home.run(&["why", id]).fails(2), &["no chat's id"]);
    }
}

#[test]
fn the_ends_of_the_calendar_and_a_narrow_terminal_are_no_trouble() {
    let mut home = Home::new();
    home.set("COLUMNS", "40");
    let chat = long_chat(1, at("2026-03-20T12:00Z")).titled(&"長い題名".repeat(40));
    chat.add_to(&home);
    for subject in ["0001-01-01", "9999-12", "65535d", "2026-03", "c0000001"] {
        let screen = home.run(&["why", subject]).ok();
        let lines = screen.lines().filter(|line| !line.contains("cursor-usage"));
        let widest = lines.map(unicode_width::UnicodeWidthStr::width).max();
        assert!(widest.is_some_and(|width| width <= 40), "{screen}");
    }
}
