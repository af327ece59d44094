//! `optimize apply` and `undo`, and what `optimize` observes in between.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::chats::*;
use super::{assert_dollars, json_of};
use crate::support::*;

const SETTINGS: &str = ".claude/settings.json";

fn optimize(home: &Home, arguments: &str) -> Outcome {
    let arguments = ["optimize"].into_iter().chain(arguments.split(' '));
    home.run(&Vec::from_iter(arguments))
}

/// A user who has just applied this lever.
fn after_applying(lever: &str) -> Home {
    let home = Home::new();
    home.write(SETTINGS, "{}\n");
    optimize(&home, &format!("apply {lever}")).ok();
    home
}

fn soon() -> Timestamp {
    Timestamp::now() + SignedDuration::from_mins(1)
}

fn observed(home: &Home) -> Value {
    json_of(home, "optimize")["applied"][0].clone()
}

#[test]
fn undo_gives_the_bytes_back_in_either_order() {
    let originals = [
        "{}",
        r#"{"model":"opus","env":{"A":"b"}}"#,
        "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n",
    ];
    for original in originals {
        for order in [["compact", "cache"], ["cache", "compact"]] {
            let home = Home::new();
            home.write(SETTINGS, original);
            optimize(&home, "apply compact").ok();
            optimize(&home, "apply cache").ok();
            let text = home.read(SETTINGS);
            let settings: Value =
                serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
            assert_eq!(settings["autoCompactWindow"], 233_000);
            assert_eq!(settings["promptCacheTtl"], "1h");

            for lever in order {
                optimize(&home, &format!("undo {lever}")).ok();
            }
            assert_eq!(home.read(SETTINGS), original);
        }
    }
}

#[test]
fn looking_and_dry_runs_change_nothing_and_print_no_secret() {
    let home = Home::new();
    let original = r#"{"env":{"ANTHROPIC_API_KEY":"sk-secret"}}"#;
    home.write(SETTINGS, original);
    let before = home.files();
    let shown = optimize(&home, "apply compact --dry-run").ok();
    assert!(
        shown.contains("233000") && !shown.contains("sk-secret"),
        "{shown}"
    );
    assert_eq!(home.files(), before);

    long_chat(1, hours_ago(5)).add_to(&home);
    optimize(&home, "30d").ok();
    assert_eq!(home.read(SETTINGS), original);
}

#[test]
fn the_users_own_value_is_replaced_only_on_request_and_comes_back() {
    let home = Home::new();
    let original = r#"{ "autoCompactWindow": 500000 }"#;
    home.write(SETTINGS, original);
    assert_has(
        &optimize(&home, "apply compact").fails(1),
        &["500000", "--replace"],
    );
    assert_has(&optimize(&home, "undo compact").ok(), &["is your own"]);
    assert_eq!(home.read(SETTINGS), original);

    assert_has(
        &optimize(&home, "apply compact --replace").ok(),
        &["your own 500000"],
    );
    assert_eq!(home.read_json(SETTINGS)["autoCompactWindow"], 233_000);
    optimize(&home, "undo compact").ok();
    assert_eq!(home.read(SETTINGS), original);
}

#[test]
fn a_value_that_the_user_changed_afterwards_is_theirs() {
    let home = after_applying("compact");
    let edited = home.read(SETTINGS).replace("233000", "300000");
    home.write(SETTINGS, &edited);
    optimize(&home, "undo compact").ok();
    assert_eq!(home.read(SETTINGS), edited);
    assert_eq!(observed(&home), Value::Null);
}

#[test]
fn each_folder_in_force_gets_the_setting_or_none_does() {
    let mut home = Home::new();
    home.write("work/settings.json", "{}");
    home.write("own/settings.json", r#"{"promptCacheTtl": "5m"}"#);
    let folders = ["work", "own"].map(|name| home.path(name).display().to_string());
    home.set("CLAUDE_CONFIG_DIR", folders.join(","));

    optimize(&home, "apply cache").fails(1);
    assert_eq!(home.read("work/settings.json"), "{}");
    optimize(&home, "apply compact").ok();
    for file in ["work/settings.json", "own/settings.json"] {
        assert_eq!(home.read_json(file)["autoCompactWindow"], 233_000);
    }
}

#[test]
fn without_claude_code_nothing_is_created() {
    let home = Home::new();
    assert_has(&optimize(&home, "apply cache").fails(1), &["Claude Code"]);
    assert!(!home.path(".claude").exists());
}

#[test]
fn the_calls_since_are_set_beside_those_before() {
    let home = after_applying("compact");
    long_chat(1, hours_ago(50)).add_to(&home);
    assert_eq!(observed(&home)["since"], Value::Null);

    let chat = Chat::new(2, soon()).grows(10, 20_000).compacts_to(50_000);
    chat.grows(60, 1_000).add_to(&home);
    let observed = observed(&home);
    assert_eq!(observed["before"]["largest_context_tokens"], 600_000);
    assert_eq!(observed["since"]["largest_context_tokens"], 200_000);
    assert_eq!(observed["since"]["compactions"], 1);
    assert_eq!(observed["verdict"], "pays");
}

#[test]
fn the_long_cache_no_longer_pays_without_pauses() {
    let home = after_applying("cache");
    let chat = Chat::new(1, soon()).with_long_cache();
    chat.grows(4, 100_000).add_to(&home);
    // 400k written at $10 in place of $6.25.
    assert_dollars(&observed(&home)["replayed_saving_usd"], -1.5);
    let screen = home.run(&["optimize"]).ok();
    assert_has(&screen, &["no longer pays", "optimize undo cache"]);
}

#[test]
fn a_setting_that_claude_code_ignores_is_noticed() {
    for lever in ["compact", "cache"] {
        let home = after_applying(lever);
        long_chat(1, soon()).add_to(&home);
        assert_eq!(observed(&home)["verdict"], json!("not_in_effect"));
    }
}
