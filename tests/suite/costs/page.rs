//! `report --html`.

use super::service::*;
use super::*;
use crate::support::assert_has;

fn page(home: &Home) -> String {
    assert_has(
        &home.run(&["report", "--html", "page.html"]).ok(),
        &["Wrote page.html"],
    );
    home.read("page.html")
}

/// What a reader sees.
fn words(page: &str) -> String {
    let body = page.split_once("<body>").unwrap().1;
    Vec::from_iter(
        body.split('<')
            .filter_map(|tag| Some(tag.split_once('>')?.1)),
    )
    .join(" ")
}

#[test]
fn it_has_spend_pace_budgets_and_rankings() {
    let (cursor, _) = Service::of([
        event(ago(DAY), 6)
            .with("maxMode", true)
            .with("kind", "USAGE_EVENT_KIND_USAGE_BASED"),
        event(ago(5 * DAY), 3).with("tokenUsage.cacheWriteTokens", 90_000),
        event(ago(5 * DAY), 1).with("tokenUsage.cacheReadTokens", 90_000),
    ])
    .start();
    append(&cursor, "s1", jsonl([call(1)]));
    cursor
        .run(&[
            "budget", "set", "4", "--source", "claude", "--period", "session",
        ])
        .ok();
    let parts = [
        "with 33% of the time gone",
        "this chat 75% $3.00 of $4.00",
        "Consumed $10.00 Of that, on-demand $6.00",
        "Cost by day $6 $3 $0",
        "By chat c1 unattributed · 3 calls",
        "At list prices $3.00",
        "By project shop",
    ];
    assert_has(&words(&page(&cursor)), &parts);
}

#[test]
fn the_chart_takes_the_step_that_fits_and_loses_no_cost() {
    for (first, step) in [
        ("2026-12-07T01:00:00Z", "hour"),
        ("2026-11-01T00:00:00Z", "day"),
        ("2026-02-01T00:00:00Z", "week"),
        ("2023-12-07T00:00:00Z", "month"),
    ] {
        let page = page(&home_with([call(1), call(2).with("timestamp", first)]));
        assert_has(&words(&page), &[&format!("Cost by {step} $3")]);
        assert_eq!(page.matches("height:100.00%").count(), 2);
    }
    let odd = [
        call(1),
        call(2).with("timestamp", "1999-01-01T00:00:00Z"),
        call(3).with("timestamp", ()),
    ];
    assert_has(
        &words(&page(&home_with(odd))),
        &["without $6.00 that is older or undated"],
    );
    assert_has(&words(&page(&Home::new())), &["No usage found"]);
}

#[test]
fn names_stay_text_and_nothing_is_loaded() {
    let name = "\"'><img src=x onerror=alert(1)>\u{202e}";
    let (cursor, _) = Service::of([event(ago(DAY), 1)
        .with("model", name)
        .with("conversationId", name)])
    .start();
    let line = call(1)
        .with("cwd", name)
        .with("sessionId", name)
        .with("message.model", name);
    append(&cursor, "s1", jsonl([line]));
    let page = page(&cursor);
    assert_has(
        &page,
        &[
            "&lt;img src=x",
            "Content-Security-Policy",
            "default-src 'none'",
        ],
    );
    for foreign in [
        "<img", "\"'>", "\u{202e}", "<script", "<link", "href=", "url(", "://",
    ] {
        assert!(!page.contains(foreign), "{foreign}");
    }
}

#[test]
fn it_is_written_only_as_a_file() {
    let home = Home::new();
    assert_has(
        &home.run(&["report", "--html", "."]).fails(2),
        &["not a regular file"],
    );
    home.write("taken", "");
    assert_has(
        &home.run(&["report", "--html", "taken/page.html"]).fails(1),
        &["could not write"],
    );
}
