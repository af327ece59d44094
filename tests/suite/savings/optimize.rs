//! `optimize` suggests what the user's own calls would have gained from, and nothing else.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::chats::*;
use super::{assert_dollars, item, json_of};
use crate::costs::service::Service;
use crate::support::*;

fn names(found: &Value) -> Vec<&str> {
    let suggestions = found["suggestions"].as_array().unwrap().iter();
    suggestions.map(|s| s["name"].as_str().unwrap()).collect()
}

fn lever<'a>(found: &'a Value, name: &str) -> &'a Value {
    item(&found["suggestions"], "name", name)
}

#[test]
fn long_chats_gain_from_compacting_and_not_from_the_cache() {
    let home = Home::new();
    long_chat(1, hours_ago(50)).add_to(&home);
    let found = json_of(&home, "optimize");
    assert_eq!(names(&found), ["model", "compact"]);
    let compact = lever(&found, "compact");
    let [cautious, expected, all] =
        ["cautious_saving_usd", "saving_usd", "of_usd"].map(|key| compact[key].as_f64().unwrap());
    assert!(cautious < expected && expected < all, "{compact}");
    assert_eq!(
        compact["of_usd"],
        json_of(&home, "report")["totals"]["cost_usd"]
    );
}

#[test]
fn pauses_gain_from_the_cache_only_as_a_habit() {
    let home = Home::new();
    interrupted_chat(1, hours_ago(50)).add_to(&home);
    assert_eq!(names(&json_of(&home, "optimize")), ["model"]);

    interrupted_chat(2, hours_ago(20)).add_to(&home);
    // In each chat six writes of $0.625 become one of $1 and five reads of $0.05.
    assert_dollars(
        &lever(&json_of(&home, "optimize"), "cache")["saving_usd"],
        5.0,
    );
}

#[test]
fn the_cheaper_model_keeps_the_calls_region() {
    for (model, factor) in [(OPUS, 1.0), ("us.anthropic.claude-opus-4-6-v1", 1.1)] {
        let home = Home::new();
        let chat = Chat::new(1, hours_ago(5)).on(model);
        chat.grows(1, 800_000).add_to(&home);
        let found = json_of(&home, "optimize");
        assert_dollars(&lever(&found, "model")["saving_usd"], 3.0 * factor);
        assert_has(
            lever(&found, "model")["step"].as_str().unwrap(),
            &["/model sonnet"],
        );
    }
}

#[test]
fn only_the_last_thirty_days_count_unless_a_period_is_named() {
    let home = Home::new();
    long_chat(1, hours_ago(24 * 40)).add_to(&home);
    assert_eq!(json_of(&home, "optimize")["suggestions"], json!([]));
    assert_has(&home.run(&["optimize"]).ok(), &["too little history"]);
    assert!(names(&json_of(&home, "optimize 60d")).contains(&"compact"));
}

#[test]
fn a_subscriber_is_told_a_share_of_use() {
    let home = Home::new();
    long_chat(1, hours_ago(1)).add_to(&home);
    assert!(!home.run(&["optimize"]).ok().contains("of your use"));

    see_window_ending(&home, Timestamp::now() + SignedDuration::from_hours(2));
    assert_has(
        &home.run(&["optimize"]).ok(),
        &["% of your use", "not money back"],
    );
    let ending = [
        "Compact chats",
        "% of your Claude Code use over the last 30 days",
    ];
    assert_has(&home.run(&["why", "window"]).ok(), &ending);
}

#[test]
fn a_setting_that_is_in_effect_is_not_suggested() {
    let home = Home::new();
    long_chat(1, hours_ago(50)).add_to(&home);
    home.write(".claude/settings.json", r#"{"autoCompactWindow": 200000}"#);
    assert_eq!(names(&json_of(&home, "optimize")), ["model"]);
    // This machine's settings say nothing about a folder that is named.
    assert!(names(&json_of(&home, "optimize --from .claude")).contains(&"compact"));

    home.write(".claude/settings.json", r#"{"autoCompactWindow": 800000}"#);
    assert!(names(&json_of(&home, "optimize")).contains(&"compact"));
}

#[test]
fn an_export_gives_the_levers_that_its_data_allow() {
    let home = Home::new();
    home.write("export.csv", EXPORT);
    let found = json_of(&home, "optimize --from export.csv");
    assert_eq!(names(&found), ["auto", "max-mode"]);
    assert_dollars(&lever(&found, "auto")["saving_usd"], 20.0);
    assert_dollars(&lever(&found, "auto")["cautious_saving_usd"], 17.0);
    assert_eq!(lever(&found, "auto")["billing"], "bill");
    assert_dollars(&lever(&found, "max-mode")["saving_usd"], 10.0);
    assert!(!home.path(".cursor-usage").exists());
}

#[test]
fn auto_is_suggested_only_when_the_named_pool_will_not_last() {
    let costs = [1, 1, 1, 1, 1, 5, 10].into_iter().zip(0..);
    let events = costs.map(|(usd, n)| request(hours_ago(20 - n), "a", "gpt-5.5", usd));
    let events = Vec::from_iter(events);
    let found_at = |named_pct: f64| {
        let (cursor, _) = Service::of(events.clone()).start();
        cursor.serve(&scenario_on_day("pro-plus-two-pools", 10.0));
        cursor.edit("/api/usage-summary", |summary| {
            summary["individualUsage"]["plan"]["apiPercentUsed"] = json!(named_pct);
        });
        cursor.usage();
        json_of(&cursor, "optimize")
    };
    let lasting = found_at(10.0);
    assert_eq!(names(&lasting), ["new-chat"]);
    assert_dollars(&lever(&lasting, "new-chat")["saving_usd"], 13.0);

    // A third of the cycle used 70%, so the rest would use about 140% where 30% is left.
    let saving = lever(&found_at(70.0), "auto")["saving_usd"]
        .as_f64()
        .unwrap();
    assert!((0.77..0.81).contains(&(saving / 20.0)), "{saving}");
}

#[test]
fn a_period_that_is_over_is_not_worth_coming_back_to() {
    let screen = Home::new().run(&["optimize", "2026-03"]).ok();
    assert_has(&screen, &["Name a longer period."]);
    assert!(!screen.contains("come back"), "{screen}");
}
