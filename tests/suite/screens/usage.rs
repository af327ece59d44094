//! The home screen, `breakdown`, `status` and `config`.

use crate::forecast::{HOUR, MINUTE, limit, only_claude_code, report_limits, with_both_hosts};
use crate::support::screens::*;
use crate::support::*;

/// The pace holds dates, whose widths decide where its line breaks.
const PACE_ON_ONE_LINE: &[Filter] = &[(r"(?m)^(  Pace .*)\n {14}", "$1 ")];

/// A team's daily allowance is so large that its cents change every few seconds.
const LARGE_ALLOWANCE: &[Filter] = &[(r"(Allowance +\$\d+,\d{3})\.\d\d", "$1.[cents]")];

/// What `DATES` leaves of a reset's time, and the legend of a chart of named models.
const MORE_DATES: &[Filter] = &[
    (r"\d+ minutes early", "[minutes] early"),
    (r"\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun) \[hour\]", "[weekday]"),
    (r"\[day\] +(▆ named.*pace) +\[day\]", "[day]  $1  [day]"),
];

#[test]
fn the_home_screen_with_both_hosts() {
    let cursor = with_both_hosts();
    let budget = "budget set 40 --source claude --period day --enforce";
    cursor.screen(budget);
    assert_screen!("home-both-hosts", cursor.screen(""), DATES, MORE_DATES);
}

#[test]
fn the_home_screen_with_only_claude_code() {
    let home = Home::new();
    home.write(".claude/settings.json", "{}");
    assert_screen!("home-claude-new", home.screen(""));

    let home = only_claude_code();
    let limits = serde_json::json!({"five_hour": limit(71.0, 2 * HOUR + 10 * MINUTE)});
    report_limits(&home, "aaaa", limits);
    assert_screen!("home-claude", home.screen(""), DATES, MORE_DATES);
}

/// On Windows the temporary folder can have two names, and the account is shown by the other.
#[cfg(unix)]
#[test]
fn the_status_with_only_claude_code() {
    assert_screen!("status-claude", only_claude_code().screen("status"));
}

#[test]
fn the_home_screen_on_each_plan() {
    for scenario in [
        "bot-wall",
        "enterprise-overall-cap",
        "enterprise-pooled",
        "free-percent-only",
        "legacy-requests",
        "pro-bonus",
        "pro-plus-two-pools",
        "session-expired",
        "team-requests",
        "team-requests-exhausted",
        "teams-api-pool-empty",
        "ultra-exhausted",
        "unlimited",
    ] {
        let screen = on_plan(scenario).screen("");
        assert_screen!(
            format!("home-{scenario}"),
            screen,
            PACE_ON_ONE_LINE,
            LARGE_ALLOWANCE,
            DATES,
            MORE_DATES
        );
    }
}

#[test]
fn the_home_screen_early_in_a_cycle() {
    let cursor = Cursor::signed_out("pro-early-cycle");
    cursor.sign_in(&scenario_on_day("pro-early-cycle", 1.31));
    assert_screen!("home-early", cursor.screen(""), DATES, MORE_DATES);
}

#[test]
fn the_home_screen_with_no_sign_in() {
    let home = Home::new();
    assert_screen!(
        "home-signed-out",
        home.screens(&["", "usage --json", "breakdown"])
    );
}

#[test]
fn the_home_screen_in_an_outage() {
    let cursor = on_plan("legacy-requests");
    cursor.usage();
    cursor.reply("/api/usage-summary", 503, "down".into());
    cursor.reply("/api/usage", 503, "down".into());
    assert_screen!(
        "home-outage",
        cursor.screen("usage --refresh"),
        PACE_ON_ONE_LINE,
        DATES
    );
}

#[test]
fn usage_as_json() {
    for scenario in ["team-requests", "pro-plus-two-pools"] {
        let screen = on_plan(scenario).screen("usage --json");
        assert_screen!(format!("json-{scenario}"), screen, DATES);
    }
}

#[test]
fn the_breakdown() {
    for scenario in ["team-requests", "pro-plus-two-pools"] {
        let screens = on_plan(scenario).screens(&["breakdown", "breakdown --json"]);
        assert_screen!(format!("breakdown-{scenario}"), screens);
    }
}

#[test]
fn the_status() {
    let mut cursor = on_plan("team-requests");
    // The editor's folder is longer on some platforms, and must not wrap.
    cursor.set("COLUMNS", "100");
    cursor.run(&["install"]).ok();
    cursor.config("threshold", "80");
    cursor.set("CURSOR_USAGE_VERBOSE", "on");
    assert_screen!(
        "status",
        cursor.screens(&["status", "status --json"]),
        DATES
    );
}

#[test]
fn the_settings() {
    let screens = Home::new().screens(&[
        "config",
        "config set threshold 80%",
        "config set verbose on",
        "config set repeat 5m",
        "config get threshold",
        "config",
        "config --json",
        "config unset threshold",
        "config set threshold 101",
    ]);
    assert_screen!("config", screens);
}
