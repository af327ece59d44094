//! WHEN, `--since` and `--until`.

use jiff::{Timestamp, ToSpan};

use super::*;
use crate::costs::service::{Service, event};
use crate::support::{HOOK, run as run_program};

fn add_call_at(home: &Home, time: Timestamp, millions_of_tokens: u64) {
    let work = Work {
        time: &time.to_string(),
        millions_of_tokens,
        ..WORK
    };
    work.add_to(home);
}

/// Claude Code tells the status line when the 5-hour window ends.
fn see_window_ending(home: &Home, end: Timestamp) {
    let payload = json!({
        "session_id": WORK.chat,
        "cost": {"total_cost_usd": 1},
        "model": {"id": "m"},
        "rate_limits": {"five_hour": {"used_percentage": 40, "resets_at": end.as_second()}},
    });
    let mut status_line = home.command(HOOK);
    status_line.arg("statusline");
    run_program(&mut status_line, payload.to_string().as_bytes()).ok();
}

#[test]
fn since_takes_the_start_of_a_period_and_until_its_end() {
    let home = two_clients();
    assert_eq!(total(&home, "2026-11"), 3.0);
    assert_eq!(total(&home, "2026-12-08"), 9.0);
    assert_eq!(total(&home, "--since 2026-12"), 48.0);
    assert_eq!(total(&home, "--since 2026-11 --until 2026-12"), 51.0);
    let december = report(&home, "2026-12 --timezone Asia/Tokyo");
    assert_eq!(december["since"], "2026-12-01");
    assert_eq!(december["until"], "2026-12-31");
    assert_eq!(december["start"], "2026-11-30T15:00:00Z");
    assert_eq!(december["totals"]["cost_usd"], 51);
}

#[test]
fn named_periods_count_back_from_the_local_day() {
    let mut home = Home::new();
    home.move_to_noon();
    for (days_ago, millions) in [(0, 1), (1, 2), (6, 4), (7, 8), (14, 16)] {
        add_call_at(&home, Timestamp::now() - (24 * days_ago).hours(), millions);
    }
    assert_eq!(total(&home, "today"), 3.0);
    assert_eq!(total(&home, "yesterday"), 6.0);
    assert_eq!(total(&home, "7d"), 21.0);
    assert_eq!(total(&home, "--since 2w --until yesterday"), 42.0);
}

#[test]
fn the_window_starts_on_the_second() {
    let home = Home::new();
    let quarter = Timestamp::now().as_second() / 900 * 900;
    let start = Timestamp::from_second(quarter - 3600 + 437).unwrap();
    add_call_at(&home, start - 1.second(), 1);
    add_call_at(&home, start, 2);
    add_call_at(&home, start + 30.minutes(), 4);
    assert_has(&run(&home, "window").fails(1), &["no 5-hour window"]);

    see_window_ending(&home, start + 5.hours());
    let window = report(&home, "window");
    assert_eq!(window["totals"]["cost_usd"], 18);
    assert_eq!(window["start"], start.to_string());
    let heading = start.strftime("from %Y-%m-%d %H:%M to").to_string();
    assert_has(&run(&home, "window").ok(), &[&heading]);
}

#[test]
fn the_cycle_is_the_one_that_cursor_gives() {
    let (cursor, service) = Service::of([]).start();
    let start = report(&cursor, "cycle")["start"].clone();
    let start: Timestamp = start.as_str().unwrap().parse().unwrap();
    let first = start.as_millisecond();
    service.lock().unwrap().events = vec![event(first - 1, 1), event(first, 2)];
    // These calls are older than any that a usual fetch asks for again.
    assert_eq!(total(&cursor, "cycle --refetch"), 2.0);
    assert_eq!(total(&cursor, ""), 3.0);
    assert_has(&run(&Home::new(), "cycle").fails(1), &["billing cycle"]);
}

#[test]
fn hours_follow_the_time_zone() {
    let by_hour = costs(&two_clients(), "2026-12-08 --by hour --tz Asia/Kathmandu");
    assert_eq!(by_hour, json!({"2026-12-08 20:00": 9}));
}

#[test]
fn a_period_that_makes_no_sense_is_refused() {
    let home = Home::new();
    for (words, cause) in [
        ("last-year", "last-month"),
        ("today --since 7d", "not both"),
        ("--since today --until yesterday", "is after"),
        ("--top 0", "such as 10"),
        ("--refetch --from a.csv", "cannot be used with"),
        ("--refetch --source claude", "cannot be used with"),
    ] {
        assert_has(&run(&home, words).fails(2), &[cause]);
    }
}
