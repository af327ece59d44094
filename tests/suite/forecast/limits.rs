//! Claude Code's limits and the status line that records them.

use super::*;

fn five_hours(used_pct: f64) -> Value {
    json!({"five_hour": limit(used_pct, 10 * MINUTE)})
}

fn saves(home: &Home, chat: &str) -> bool {
    home.told("UserPromptSubmit", chat)
        .contains("smallest change")
}

fn let_time_pass(home: &Home, seconds: i64) {
    let files = home.files().into_keys();
    for file in files.filter(|path| path.contains("/accounts/") && path.ends_with(".limits")) {
        home.age(&file, seconds);
    }
}

#[test]
fn the_screen_says_how_old_the_limits_are() {
    let home = only_claude_code();
    let_time_pass(&home, 3 * HOUR);
    let screen = home.run(&[]).ok();
    assert_has(&screen, &["Week", "Seen 3 hours ago", "Today $8.91"]);
    assert!(!screen.contains("5 hours"));
    let_time_pass(&home, 4 * DAY);
    assert_has(&home.run(&[]).ok(), &["All have been reset"]);
}

#[test]
fn the_line_shows_the_context_and_each_reset() {
    let usage = json!({
        "input_tokens": 1000, "output_tokens": 50,
        "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 140_000,
    });
    let limits = json!({
        "five_hour": limit(23.5, 2 * HOUR + 10 * MINUTE),
        "seven_day": limit(9.0, 3 * DAY + 270 * MINUTE),
    });
    let input = json!({
        "session_id": "a", "cost": {"total_cost_usd": 0.0312}, "rate_limits": limits,
        "context_window": {"current_usage": usage},
    });
    assert_eq!(
        status_line(&Home::new(), &input),
        "$0.03 session · 143k context · 5h ▰▱▱▱▱ 24% ↻ 2h10m · week ▱▱▱▱▱ 9% ↻ 3d4h"
    );
}

#[test]
fn each_account_has_its_own_limits_and_advice() {
    let mut home = Home::new();
    let own = home.path(".claude-home");
    let work = home.path(".claude-work");
    report_limits(home.set("CLAUDE_CONFIG_DIR", &own), "own", five_hours(4.0));
    home.set("CLAUDE_CONFIG_DIR", &work);
    report_limits(&home, "work", five_hours(96.0));
    assert!(saves(&home, "work"));

    home.set("CLAUDE_CONFIG_DIR", &own);
    assert_has(&report_limits(&home, "own", five_hours(4.0)), &[" 4%"]);
    assert!(!saves(&home, "own"));
}

#[test]
fn an_idle_chat_never_brings_back_its_old_figures() {
    let home = Home::new();
    let week = |used_pct| limit(used_pct, DAY);
    let both = json!({"five_hour": limit(20.0, MINUTE), "seven_day": week(40.0)});
    report_limits(&home, "idle", both);
    report_limits(&home, "busy", json!({"seven_day": week(85.0)}));
    // It drops a window that has been reset, which changes its report but brings no news.
    let old = json!({"seven_day": week(40.0)});
    assert_has(&report_limits(&home, "idle", old.clone()), &["85%"]);
    assert_has(&report_limits(&home, "never seen", old), &["85%"]);
    assert!(saves(&home, "idle"));
}

#[test]
fn a_chat_on_an_api_key_is_not_bound_by_the_limits() {
    let home = Home::new();
    report_limits(&home, "a", five_hours(95.0));
    assert_eq!(report_limits(&home, "key", Value::Null), "$1.25 session");
    assert!(!saves(&home, "key"));
    assert!(saves(&home, "new"));
    // A resumed chat reports no limits until its first reply.
    assert_has(&report_limits(&home, "a", Value::Null), &["95%"]);
}

#[test]
fn the_advice_ends_with_the_window() {
    let home = Home::new();
    report_limits(&home, "a", five_hours(95.0));
    assert!(saves(&home, "a"));
    let_time_pass(&home, 11 * MINUTE);
    assert_has(&home.told("UserPromptSubmit", "a"), &["no longer applies"]);
}

#[test]
fn advice_for_pace_holds_until_under_ninety_percent() {
    let home = Home::new();
    // Half of the week has passed, so the projection is twice the use.
    for (used_pct, expected) in [(48.0, false), (51.0, true), (46.0, true), (44.0, false)] {
        let week = json!({"seven_day": limit(used_pct, 7 * DAY / 2)});
        report_limits(&home, "a", week);
        assert_eq!(saves(&home, &used_pct.to_string()), expected, "{used_pct}");
    }
}

#[test]
fn a_percent_that_makes_no_sense_is_left_out() {
    for nonsense in [json!(1_893_456_000), json!(-1), json!("90"), Value::Null] {
        let home = Home::new();
        let mut limits = json!({"five_hour": limit(0.0, HOUR), "seven_day": limit(12.0, DAY / 2)});
        limits["five_hour"]["used_percentage"] = nonsense;
        let line = report_limits(&home, "a", limits);
        assert_eq!(line, "$1.25 session · week ▰▱▱▱▱ 12% ↻ 12h00m");
        assert!(!saves(&home, "a"));
    }
}

#[test]
fn a_gateways_spend_limit_counts_like_the_others() {
    let home = Home::new();
    home.write(".claude/settings.json", "{}");
    let line = report_limits(&home, "a", json!({"spend_limit": limit(97.0, 9 * DAY)}));
    assert_eq!(line, "$1.25 session · spend limit ▰▰▰▰▱ 97% ↻ 9d0h");
    assert!(saves(&home, "a"));
    let usage = home.run(&["usage", "--json"]).json();
    assert_eq!(usage["claude"]["spendLimitPct"], 97);
    assert_eq!(usage["claude"]["limitedBy"], "spendLimit");
    assert_has(&home.run(&[]).ok(), &["Spend limit", "97%"]);
}

#[test]
fn the_line_shows_the_larger_of_our_cost_and_the_hosts() {
    let home = Home::new();
    claude_chat(&home, "a", "A chat", 10, 0);
    let mut stop = home.event("Stop", "a");
    stop["transcript_path"] = json!(home.path(".claude/projects/shop/a.jsonl"));
    home.send(stop.to_string().as_bytes());
    let line = |usd: f64| {
        let input = json!({"session_id": "a", "cost": {"total_cost_usd": usd}});
        status_line(&home, &input)
    };
    eventually("our cost", || line(0.02).starts_with("$0.74 session"));
    assert!(line(3.0).starts_with("$3.00 session"));
}
