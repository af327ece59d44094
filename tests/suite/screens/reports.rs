//! `report` in each form, and `track`.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::costs::service::Service;
use crate::support::screens::*;
use crate::support::*;

const PLAIN_SESSION: &str = "6513270e-269e-4d37-b2a7-4de452e6b438";

/// The dates of the calls are fixed and stay. These are the ones that come from the clock.
const PAGE_DATES: &[Filter] = &[
    (r"made \w+ \d+, \d+ at \d\d:\d\d", "made [time]"),
    (
        r"(?m)^( *)<span>\w{3} \d\d?</span>$",
        "$1<span>[day]</span>",
    ),
];

fn event(time: &str, model: &str, chat: &str, cents: u32) -> Value {
    let time: Timestamp = time.parse().unwrap();
    json!({
        "timestamp": time.as_millisecond().to_string(),
        "model": model,
        "conversationId": chat,
        "kind": "USAGE_EVENT_KIND_INCLUDED_IN_PRO",
        "chargedCents": cents,
        "tokenUsage": {
            "inputTokens": 3 * cents,
            "outputTokens": 40 * cents,
            "cacheWriteTokens": 200 * cents,
            "cacheReadTokens": 3000 * cents,
        },
    })
}

/// A user with calls in both Cursor and Claude Code, all on fixed days.
pub fn with_history() -> Cursor {
    let mut on_demand = event(
        "2026-12-07T15:00:00Z",
        "claude-4.6-opus-high",
        "checkout",
        640,
    );
    on_demand["kind"] = json!("USAGE_EVENT_KIND_USAGE_BASED");
    on_demand["maxMode"] = json!(true);
    let (cursor, _) = Service::of([
        event("2026-11-27T09:00:00Z", "composer-2.5", "search", 125),
        event("2026-11-30T23:30:00Z", "default", "search", 48),
        event("2026-12-01T10:00:00Z", "gpt-5.5-medium", "unseen", 310),
        event("2026-12-07T14:00:00Z", "composer-2.5", "checkout", 92),
        on_demand,
    ])
    .start();
    sign_in(&cursor, "pro-plus-two-pools");
    // With a fresh reading the hook starts nothing in the background.
    cursor.usage();
    for chat in ["search", "checkout"] {
        let mut prompt = cursor.event(PROMPT, chat);
        prompt["workspace_roots"] = json!(["/home/dev/shop"]);
        cursor.send(prompt.to_string().as_bytes());
    }
    cursor.add_transcripts(&[
        "plain-session",
        "subagents-and-workflows",
        "forked-session",
        "fast-geo-search",
    ]);
    let title = json!({"type": "ai-title", "aiTitle": "Fix the checkout total for gift cards"});
    let chat = ".claude/projects/-home-dev-shop/4b246aa0-fa81-4b6d-b9fa-20fbd51321ff.jsonl";
    cursor.write(chat, format!("{}{title}\n", cursor.read(chat)));
    cursor
}

#[test]
fn each_grouping() {
    let cursor = with_history();
    for by in ["day", "week", "month", "model", "project", "session"] {
        assert_screen!(
            format!("by-{by}"),
            cursor.screen(&format!("report --by {by}"))
        );
    }
}

#[test]
fn one_clients_month() {
    let mut home = crate::history::two_clients();
    let commands = [
        "report 2026-12 --project shop --by branch",
        "report 2026-12 --project shop --by chat",
        "report 2026-12 --project shop --by chat --csv",
        "report 2026-12-08 --by hour",
        "report --by folder --top 2",
        "report 2026-10 --project shop",
    ];
    let narrow = home.screens(&commands);
    home.set("COLUMNS", "120");
    assert_screen!("client", narrow + "\n" + &home.screen("report --by chat"));
}

#[test]
fn a_teams_exports() {
    use crate::history::foreign::export;

    let home = Home::new();
    home.write("costs.csv", export("Cost", ["0.50", "4.00", "-"]));
    home.write("requests.csv", export("Requests", ["1", "2.5", "4"]));
    let commands = [
        "report --from costs.csv --by user",
        "report --from requests.csv --by user",
        "report --from requests.csv --by model --csv",
    ];
    assert_screen!("exports", home.screens(&commands));
}

#[test]
fn the_help() {
    assert_screen!(
        "help",
        Home::new().screen("report --help").replace(".exe", "")
    );
}

#[test]
fn split_by_model() {
    assert_screen!(
        "breakdown",
        with_history().screen("report --by month --breakdown")
    );
}

#[test]
fn a_range_of_days_in_another_zone() {
    let command = "report --since 2026-12-01 --until 2026-12-07 --timezone Asia/Tokyo";
    assert_screen!("range", with_history().screen(command));
}

#[test]
fn on_narrow_and_wide_terminals() {
    let mut cursor = with_history();
    for width in ["44", "140"] {
        cursor.set("COLUMNS", width);
        assert_screen!(
            format!("width-{width}"),
            cursor.screen("report --by session")
        );
    }
}

#[test]
fn as_csv() {
    let commands = ["report --csv", "report --csv --by session --breakdown"];
    assert_screen!("csv", with_history().screens(&commands));
}

#[test]
fn as_json() {
    assert_screen!("json", with_history().screen("report --json --by project"));
}

#[test]
fn with_damaged_lines_and_unpriced_models() {
    let home = Home::new();
    home.add_transcripts(&["decoys-and-damage", "model-ids"]);
    assert_screen!("damaged-and-unpriced", home.screen("report --by model"));
}

#[test]
fn with_no_usage() {
    assert_screen!("empty", Home::new().screen("report"));
}

#[test]
fn tracking_a_session() {
    let home = Home::new();
    home.add_transcripts(&["plain-session"]);
    let summary = format!("track --session {PLAIN_SESSION}");
    let record = format!("{summary} --json");
    let capture_time: &[Filter] = &[(r#""capturedAt": ".*""#, r#""capturedAt": "[time]""#)];
    assert_screen!("track", home.screens(&[&summary, &record]), capture_time);
}

#[test]
fn the_page() {
    let cursor = with_history();
    cursor
        .run(&["budget", "set", "20", "--source", "cursor", "--enforce"])
        .ok();
    let screen = cursor.screen("report --html page.html");
    let page = cursor.portable(&cursor.read("page.html"));
    assert_screen!("page", screen + &page, PAGE_DATES);
}
