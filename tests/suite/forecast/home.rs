//! The home screen and its JSON, for each mix of hosts.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

#[test]
fn someone_with_only_claude_code_hears_nothing_of_cursor() {
    let fresh = Home::new();
    fresh.write(".claude/settings.json", "{}");
    for home in [fresh, only_claude_code()] {
        for command in [
            "usage",
            "usage --refresh",
            "usage --raw",
            "status",
            "status --json",
        ] {
            let outcome = home.run(&Vec::from_iter(command.split(' ')));
            assert_eq!(outcome.stderr, "", "{command}");
            assert_no_word_of_cursor(&outcome.ok());
        }
    }
}

#[test]
fn the_json_has_claudes_resets_and_its_true_cost() {
    let home = only_claude_code();
    let usage = home.run(&["usage", "--json"]).json();
    assert_eq!(usage["ok"], true);
    let claude = &usage["claude"];
    for (key, hours) in [("fiveHourResetsAt", 2), ("sevenDayResetsAt", 76)] {
        let reset: Timestamp = claude[key].as_str().unwrap().parse().unwrap();
        let left = reset.duration_since(ago(5 * MINUTE));
        assert_eq!(left.as_hours(), hours);
    }
    let today = home.run(&["report", "today", "--json"]).json();
    assert_eq!(claude["dayDollars"], today["totals"]["cost_usd"]);
}

#[test]
fn with_both_hosts_cursors_keys_stay_at_the_top() {
    let usage = with_both_hosts().usage();
    assert_eq!(usage["quota"]["usedPct"], 21);
    assert_eq!(usage["claude"]["fiveHourPct"], 42);
}

#[test]
fn a_cursor_that_cannot_be_read_still_leaves_claude_code_on_the_screen() {
    let mut cursor = Cursor::on("session-expired");
    add_a_day_in_claude_code(&mut cursor);
    let outcome = cursor.run(&[]);
    assert_has(&outcome.stdout, &["5 hours", "Fix the checkout race"]);
    assert_has(&outcome.fails(1), &["login"]);
    let outcome = cursor.run(&["usage", "--json"]);
    assert_eq!(outcome.code, 1);
    assert_eq!(outcome.json()["ok"], false);
    assert_eq!(outcome.json()["claude"]["fiveHourPct"], 42);
}

#[test]
fn prices_that_cannot_be_read_leave_the_limits_and_no_false_zero() {
    let home = only_claude_code();
    home.write(".cursor-usage/prices.json", "{");
    let outcome = home.run(&[]);
    assert_has(&outcome.stderr, &["prices.json"]);
    assert_has(&outcome.ok(), &["today's cost is unknown", "42%"]);
}

#[test]
fn the_screen_does_not_wait_for_cursors_history() {
    let cursor = short_of_named_models();
    cursor.run(&[]).ok();
    let events = cursor.requests("/api/dashboard/get-filtered-usage-events");
    assert_eq!(events.len(), 0);
}

#[test]
fn each_account_lists_the_chats_of_its_own_window() {
    let mut home = only_claude_code();
    let first = home.path(".claude");
    let second = home.path("work");
    std::fs::rename(first.join("projects"), home.path("projects")).unwrap();
    claude_chat(&home, "ffff", "Only at home", 5, MINUTE);
    std::fs::create_dir(&second).unwrap();
    std::fs::rename(home.path("projects"), second.join("projects")).unwrap();
    home.set("CLAUDE_CONFIG_DIR", &second);
    report_limits(&home, "w", json!({"five_hour": limit(7.0, HOUR)}));

    let both = format!("{},{}", first.display(), second.display());
    let screen = home.set("CLAUDE_CONFIG_DIR", both).run(&[]).ok();
    let (at_home, at_work) = screen.rsplit_once("Account").unwrap();
    assert!(at_home.contains("Only at home") && !at_home.contains("checkout"));
    assert!(at_work.contains("checkout") && !at_work.contains("Only at home"));
}

#[test]
fn titles_cannot_steer_the_terminal_and_every_line_fits() {
    let mut cursor = with_both_hosts();
    let title = format!("\x1b[2J\u{202e}项目\n{}", "long ".repeat(40));
    claude_chat(&cursor, "ffff", &title, 80, 0);
    for width in [40, 57, 80, 200] {
        let screen = cursor.set("COLUMNS", width.to_string()).run(&[]).ok();
        assert!(screen.contains("项目") && !screen.contains(['\x1b', '\u{202e}']));
        let widest = screen.lines().map(unicode_width::UnicodeWidthStr::width);
        assert!(widest.max().unwrap() <= width, "{screen}");
    }
}

#[test]
fn watch_draws_the_screen_and_goes_on() {
    let home = only_claude_code();
    let mut command = home.command(CLI);
    command.args(["usage", "--watch"]).stdout(Stdio::piped());
    let mut watching = command.spawn().unwrap();
    let mut lines = BufReader::new(watching.stdout.take().unwrap()).lines();
    let has_drawn = lines.any(|line| line.unwrap().contains("Fix the checkout race"));
    let goes_on = watching.try_wait().unwrap().is_none();
    watching.kill().unwrap();
    watching.wait().unwrap();
    assert!(has_drawn && goes_on);
    home.run(&["usage", "--watch", "--json"]).fails(2);
}

#[test]
fn the_page_follows_named_models_and_has_claudes_resets() {
    let cursor = with_both_hosts();
    cursor.run(&["report", "--html", "page.html"]).ok();
    assert_has(
        &cursor.read("page.html"),
        &[
            "70% of named models used",
            "To last: 1.7% a day, under a third of your pace.",
            "Claude Code limits",
            "<span>42%</span>",
            "Resets",
        ],
    );
}

#[test]
fn a_breakdown_without_cursor_is_this_month_by_model() {
    let home = only_claude_code();
    let table = home.run(&["breakdown"]).ok();
    assert_has(&table, &["Claude Code cost by model", "claude-opus-4-6"]);
    assert_no_word_of_cursor(&table);
}

#[test]
fn a_budget_that_refuses_prompts_is_on_the_screen_until_it_is_snoozed() {
    let home = with_both_hosts();
    home.run(&[
        "budget",
        "set",
        "1",
        "--period",
        "day",
        "--enforce",
        "--source",
        "claude",
    ])
    .ok();
    assert_has(&home.run(&[]).ok(), &["Blocked", "budget snooze"]);
    home.run(&["budget", "snooze", "1h"]).ok();
    assert!(!home.run(&[]).ok().contains("Blocked"));
}

#[test]
fn why_adds_up_both_hosts() {
    let home = with_both_hosts();
    let report = home.run(&["report", "30d", "--json"]).json();
    let total = report["totals"]["cost_usd"].as_f64().unwrap();
    assert_has(
        &home.run(&["why", "30d"]).ok(),
        &[&format!("Together: ${total:.2}")],
    );
}

#[test]
fn without_cursor_a_cycle_is_this_month() {
    let home = only_claude_code();
    for command in ["report", "why", "optimize"] {
        let [cycle, month] = ["cycle", "this-month"].map(|when| home.run(&[command, when]).ok());
        assert_eq!(cycle, month);
    }
}

#[test]
fn a_few_calls_are_no_ground_to_suggest_a_cheaper_model() {
    let home = Home::new();
    claude_chat(&home, "few", "A short chat", 28, 0);
    claude_chat(&home, "more", "Another", 28, 0);
    claude_chat(&home, "again", "A third", 28, 0);
    assert_has(&home.run(&["optimize"]).ok(), &["1. Use the next cheaper"]);
    assert!(!home.run(&[]).ok().contains("Spend less"));
}

#[test]
fn the_share_to_move_to_auto_is_one_figure() {
    let (home, _) = Service::of([cursor_call(1.0, "claude-4.6-opus", 2800)]).start();
    serve_pro(&home, 12.01, 21.0, 70.0);
    let pct = home.run(&["usage", "--json"]).json()["pace"]["moveToAutoPct"].take();
    let suggestions = home.run(&["optimize", "--source", "cursor"]).ok();
    assert_has(&suggestions, &[&format!("Move {pct}% of")]);
}

#[test]
fn someone_with_only_cursor_is_not_sent_to_the_status_line_for_a_window() {
    let error = short_of_named_models().run(&["why", "window"]).fails(1);
    assert_has(&error, &["Claude Code is not in use here"]);
}

#[test]
fn each_accounts_budget_is_named() {
    let mut home = only_claude_code();
    home.write("work/settings.json", "{}");
    let [own, work] = [".claude", "work"].map(|name| home.path(name).display().to_string());
    home.set("CLAUDE_CONFIG_DIR", format!("{own},{work}"));
    home.run(&["budget", "set", "1", "--period", "day", "--enforce"])
        .ok();
    assert_has(
        &home.run(&[]).ok(),
        &["$0 of $1 today, enforced, for", ".claude are refused"],
    );
    home.run(&["report", "--html", "page.html"]).ok();
    assert_has(&home.read("page.html"), &["work</small>"]);
}

#[test]
fn the_json_has_both_hosts_budgets() {
    let home = with_both_hosts();
    home.run(&["budget", "set", "500", "--period", "day"]).ok();
    let budgets = home.run(&["usage", "--json"]).json()["budgets"].take();
    assert_eq!(budgets[0]["source"], "cursor");
    assert_eq!(budgets[1]["source"], "claude");
}
