//! A typo never turns a budget off, and a blocked user always has a way out.

use cursor_usage::settings::{Layers, McpVariables};
use cursor_usage::sys::environment::{Environment, Platform};

use super::*;

fn blocked_chat(home: &Home) -> Chat<'_> {
    let chat = Chat::new(home, "a");
    chat.call();
    budget(home, "set 3 --period day --enforce").ok();
    chat
}

#[test]
fn a_typo_keeps_the_last_good_budget_and_a_snooze_still_works() {
    let home = home_at_noon();
    let chat = blocked_chat(&home);
    let good = home.read(STORE);
    for (right, wrong) in [
        ("]", ""),
        ("true", "ture"),
        ("true", "\"ture\""),
        ("\"day\"", "\"dya\""),
        ("enforce", "enforec"),
        ("budgets", "budget"),
    ] {
        home.write(STORE, good.replace(right, wrong));
        let check = budget(&home, "check");
        assert_has(&check.stdout, &["HARD_STOP"]);
        assert_has(&check.fails(1), &["store.json", "last good"]);
        assert_has(&chat.fire(SUBMIT).to_string(), &["fix the mistake"]);
        assert!(chat.is_blocked(), "{wrong}");
        budget(&home, "snooze 1h").ok();
        assert!(!chat.is_blocked(), "{wrong}");
        budget(&home, "snooze 0").ok();
        assert!(chat.is_blocked(), "{wrong}");
    }
    fs::remove_file(home.path(STORE)).unwrap();
    assert!(!chat.is_blocked());
}

#[test]
fn a_typo_in_the_prices_keeps_the_last_good_ones() {
    const PRICES: &str = ".cursor-usage/prices.json";
    let home = home_at_noon();
    let good = r#"{"models": [{"id": "claude-sonnet-4-6", "output": 10}]}"#;
    home.write(PRICES, good);
    let chat = Chat::new(&home, "a");
    chat.call();
    budget(&home, "set 5 --period day --enforce").ok();

    home.write(PRICES, good.replace(']', ""));
    chat.call();
    chat.fire("Stop");
    chat.wait_for("$4.00 today");
    assert_has(&chat.fire(SUBMIT).to_string(), &["cursor-usage doctor"]);
    assert!(!chat.is_blocked());

    chat.call();
    chat.fire("Stop");
    chat.wait_for("$6.00 today");
    assert!(chat.is_blocked());
}

#[test]
fn no_lost_doubled_or_swapped_character_turns_enforcement_off() {
    let home = home_at_noon();
    budget(&home, "set 20 --period day --enforce").ok();
    let good = home.read(STORE).into_bytes();
    let env = Environment::new(
        Platform::CURRENT,
        home.root.clone(),
        vec![],
        Timestamp::now(),
    );
    for place in 1..good.len() {
        let mut lost = good.clone();
        lost.remove(place);
        let mut doubled = good.clone();
        doubled.insert(place, good[place]);
        let mut swapped = good.clone();
        swapped.swap(place - 1, place);
        for typo in [lost, doubled, swapped] {
            home.write(STORE, &typo);
            let (settings, _) = Layers::load(&env, McpVariables::default()).settings();
            let is_enforced = settings.budgets.iter().any(|budget| budget.enforce);
            assert!(is_enforced, "{}", String::from_utf8_lossy(&typo));
        }
    }
}

#[test]
fn the_user_is_told_of_a_typo_and_no_secret_is_copied() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    let by_hand =
        r#"{"cookieHeader": "hunter2", "budgets": {"period": "day", "usd": 3, "enforce": true}}"#;
    home.write(STORE, by_hand);
    chat.fire(SUBMIT);
    chat.wait_for("$0.00 today");
    assert!(
        !home
            .read(".cursor-usage/store-last-good.json")
            .contains("hunter2")
    );

    home.write(STORE, by_hand.replace(',', ""));
    assert_has(
        chat.fire(SUBMIT)["systemMessage"].as_str().unwrap(),
        &["store.json"],
    );
    chat.call();
    chat.wait_for("$3.00 today");
    assert!(chat.is_blocked());
}

/// Runs a shell script in which our folder is a small disk of its own, holding what it holds now.
#[cfg(target_os = "linux")]
fn on_own_disk(home: &Home, chat: &Chat, script: &str) -> String {
    let mut prompt = home.event(SUBMIT, &chat.id);
    prompt["transcript_path"] = json!(chat.transcript);
    home.write("prompt.json", prompt.to_string());
    let mount = "set -e; cp -a .cursor-usage copy; mount -t tmpfs -o size=1m disk .cursor-usage; \
                 cp -a copy/. .cursor-usage";
    let mut shell = home.command("unshare");
    shell.args(["-rm", "sh", "-c", &format!("{mount}; {script}")]);
    run(shell.env("CLI", CLI).env("HOOK", HOOK), b"").ok()
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces"]
fn on_a_full_disk_a_blocked_user_can_snooze_or_clear() {
    // A file of 4,096 bytes has no room left in its block.
    for (way_out, size) in [("snooze 1h", 0), ("clear", 0), ("snooze 1h", 4096)] {
        let home = home_at_noon();
        let chat = blocked_chat(&home);
        home.write(STORE, format!("{:size$}", home.read(STORE)));
        let script = format!(
            r#"cat /dev/zero > .cursor-usage/filler || true
               "$HOOK" < prompt.json; echo; "$CLI" budget {way_out} > /dev/null; "$HOOK" < prompt.json"#
        );
        let replies = on_own_disk(&home, &chat, &script);
        let (before, after) = replies.split_once('\n').unwrap();
        assert_has(before, &["\"block\""]);
        assert!(!after.contains("\"block\""), "{after}");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces"]
fn the_skills_command_works_where_our_folder_cannot_be_written() {
    let home = home_at_noon();
    let chat = blocked_chat(&home);
    chat.call();
    let skill = include_str!("../../../rules/cost-track/SKILL.md");
    let command = skill
        .split('`')
        .nth(1)
        .unwrap()
        .replace("cursor-usage", "\"$CLI\"");
    let script = format!(
        "mount --bind .cursor-usage .cursor-usage; mount -o remount,bind,ro .cursor-usage; CLAUDE_SESSION_ID=a; {command}"
    );
    let shown = on_own_disk(&home, &chat, &script);
    assert_has(&shown, &["$6.000000", "Left to the hook"]);
}
