//! The `budget` command: what it sets, refuses and clears.

use serde_json::{Value, json};

use crate::support::*;

/// Runs `cursor-usage budget` with these words.
pub fn budget(home: &Home, words: &str) -> Outcome {
    let arguments = ["budget"].into_iter().chain(words.split(' '));
    home.run(&Vec::from_iter(arguments))
}

fn stored(home: &Home) -> Vec<String> {
    let budgets = home.read_json(STORE)["budgets"].take();
    let describe = |budget: &Value| {
        format!(
            "{} {} {}",
            budget["source"], budget["period"], budget["usd"]
        )
        .replace('"', "")
    };
    budgets.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn several_stand_at_once_and_misuse_is_refused() {
    let home = Home::new();
    for words in [
        "set 5 --period day",
        "set 6 --source claude --period DAY",
        "set 7 --source cursor --period day",
        "set 50 --period month",
        "set 9 --source cursor",
        "set 2 --source claude --period chat",
        "clear --period month",
    ] {
        budget(&home, words).ok();
    }
    for words in [
        "set 0 --period day",
        "set -5 --period day",
        "set 5",
        "set 5 --source claude --period cycle",
        "check --session nowhere",
        "snooze 1",
        "snooze soon",
    ] {
        budget(&home, words).fails(2);
    }
    let expected = [
        "claude day 6",
        "cursor day 7",
        "cursor cycle 9",
        "claude session 2",
    ];
    assert_eq!(stored(&home), expected);
    budget(&home, "clear --source cursor").ok();
    assert_eq!(stored(&home), ["claude day 6", "claude session 2"]);
}

#[test]
fn without_a_source_each_host_in_use_gets_the_budget() {
    let only_claude = Home::new();
    only_claude.write(".claude/settings.json", "{}");
    let set = budget(&only_claude, "set 5 --period week");
    assert_eq!(stored(&only_claude), ["claude week 5"]);
    assert!(!(set.stdout + &set.stderr).contains("Cursor"));

    let cursor = Cursor::on("pro-bonus");
    budget(&cursor, "set 5 --period day").ok();
    assert_eq!(stored(&cursor), ["cursor day 5"]);
    cursor.write(".claude/settings.json", "{}");
    budget(&cursor, "set 6 --period day").ok();
    budget(&cursor, "set 7 --period cycle").ok();
    assert_eq!(
        stored(&cursor),
        ["cursor day 6", "claude day 6", "cursor cycle 7"]
    );
}

#[test]
fn a_session_budget_with_no_chat_yet_is_not_spent() {
    let home = Home::new();
    budget(&home, "set 5 --period session --enforce").ok();
    let check = budget(&home, "check --json");
    assert_eq!(check.json()["budgets"][0]["spent_usd"], json!(0));
    check.ok();
    let again = budget(&home, "set 6 --period session");
    assert_has(&again.stderr, &["no longer blocks"]);
}
