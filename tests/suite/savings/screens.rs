//! Snapshots of each screen of `why` and `optimize`.

use jiff::{SignedDuration, Timestamp};

use super::chats::*;
use crate::costs::service::Service;
use crate::support::screens::*;
use crate::support::*;

const BACKUP: &[Filter] = &[(r"\.\d{8}\.[0-9a-f]{8}\.bak", ".[day].[hash].bak")];

/// Three quiet days on Sonnet, and then an expensive one on Opus.
fn with_history() -> Home {
    let home = Home::new();
    for day in 17..20 {
        let chat = Chat::new(day, at(&format!("2026-03-{day}T09:00Z"))).on(SONNET);
        chat.grows(1, 20_000)
            .grows(40 * day as usize, 200)
            .add_to(&home);
    }
    Chat::new(1, at("2026-03-20T08:00Z"))
        .titled("Rewrite the checkout flow")
        .asks("Read the checkout code")
        .grows(1, 20_000)
        .grows(40, 3_000)
        .pauses(3)
        .asks("Move payments to the new provider")
        .grows(90, 3_000)
        .delegates(150_000)
        .pauses(95)
        .asks("Now fix the tests")
        .misses()
        .grows(30, 2_000)
        .compacts_to(50_000)
        .grows(20, 2_000)
        .add_to(&home);
    for number in 2..8 {
        let chat = interrupted_chat(number, at(&format!("2026-03-20T1{number}:00Z")));
        let chat = chat.asks(&format!("Look at bug {number}"));
        chat.grows(number as usize, 1_000).add_to(&home);
    }
    home
}

#[test]
fn why() {
    let commands = ["why 2026-03-20", "why c0000001", "why 2026-03-18", "why"];
    assert_screen!("why", with_history().screens(&commands));
}

#[test]
fn optimize() {
    let commands = [
        "optimize 2026-03",
        "optimize 2026-03-17 --model sonnet",
        "optimize",
    ];
    assert_screen!("optimize", with_history().screens(&commands));
}

#[test]
fn json() {
    let home = Home::new();
    let chat = interrupted_chat(1, at("2026-03-20T08:00Z")).titled("Checkout");
    chat.add_to(&home);
    let commands = ["why 2026-03-20 --json", "optimize 2026-03 --json"];
    assert_screen!("json", home.screens(&commands));
}

#[test]
fn a_subscribers_window() {
    let home = Home::new();
    long_chat(1, hours_ago(2)).titled("Checkout").add_to(&home);
    interrupted_chat(2, hours_ago(30)).add_to(&home);
    see_window_ending(&home, Timestamp::now() + SignedDuration::from_hours(2));
    assert_screen!("window", home.screens(&["why window", "optimize"]), DATES);
}

#[test]
fn cursor() {
    let start = at("2026-11-17T10:00Z");
    let usual = request(
        start - SignedDuration::from_hours(24),
        "usual",
        "default",
        3,
    );
    let costs = [1, 1, 2, 1, 2, 3, 4, 4, 6, 8].into_iter().zip(0..);
    let long = costs.map(|(dollars, place)| {
        let time = start + SignedDuration::from_mins(7 * place);
        request(time, "checkout", "gpt-5.5", dollars)
    });
    let (cursor, _) = Service::of(long.chain([usual])).start();
    let commands = ["why 2026-11-17", "why checkout", "optimize 2026-11-17"];
    assert_screen!("cursor", cursor.screens(&commands));
}

#[test]
fn exports() {
    let home = Home::new();
    home.write("team.csv", EXPORT);
    home.write("old.csv", EXPORT_WITHOUT_COSTS);
    let commands = [
        "why 2026-03-04 --from team.csv",
        "optimize --from team.csv",
        "why --from old.csv",
        "optimize --from old.csv",
    ];
    assert_screen!("exports", home.screens(&commands));
}

#[test]
fn applying_and_undoing() {
    let home = Home::new();
    home.write(".claude/settings.json", "{\n  \"model\": \"opus\"\n}\n");
    long_chat(1, hours_ago(50)).add_to(&home);
    let mut screens = home.screens(&[
        "optimize apply compact --dry-run",
        "optimize apply compact",
        "optimize apply compact",
    ]);
    let chat = Chat::new(2, Timestamp::now() + SignedDuration::from_mins(1));
    let chat = chat.grows(10, 20_000).compacts_to(50_000);
    chat.grows(60, 1_000).add_to(&home);
    screens += "\n";
    screens += &home.screens(&["optimize", "optimize undo compact", "optimize undo compact"]);
    assert_screen!("applying", screens, DATES, BACKUP);
}
