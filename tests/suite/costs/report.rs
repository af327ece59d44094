//! Grouping, dates and the three formats.

use unicode_width::UnicodeWidthStr;

use super::*;
use crate::support::assert_has;

fn calls_at(times: &[&str]) -> Home {
    home_with(times.iter().map(|time| call(time).with("timestamp", *time)))
}

fn shown(home: &Home, args: &[&str]) -> String {
    home.run(&[&["report", "--source", "claude"], args].concat())
        .ok()
}

#[test]
fn weeks_start_on_monday_and_months_on_the_first() {
    let home = calls_at(&[
        "2026-11-29T23:59:59Z",
        "2026-11-30T00:00:00Z",
        "2026-12-06T12:00:00Z",
    ]);
    assert_eq!(
        costs(&home, &[]),
        json!({"2026-11-29": 3, "2026-11-30": 3, "2026-12-06": 3})
    );
    assert_eq!(
        costs(&home, &["--by", "week"]),
        json!({"2026-11-23": 3, "2026-11-30": 6})
    );
    assert_eq!(
        costs(&home, &["--by", "month"]),
        json!({"2026-11": 6, "2026-12": 3})
    );
}

#[test]
fn days_and_their_limits_follow_the_time_zone() {
    // Kathmandu is 5:45 ahead of UTC.
    let mut home = calls_at(&[
        "2026-12-06T18:14:59.999Z",
        "2026-12-06T18:15:00Z",
        "2026-12-07T18:15:00Z",
    ]);
    let three_days = json!({"2026-12-06": 3, "2026-12-07": 3, "2026-12-08": 3});
    assert_eq!(costs(&home, &["--timezone", "Asia/Kathmandu"]), three_days);
    home.set("TZ", "Asia/Kathmandu");
    assert_eq!(costs(&home, &[]), three_days);
    assert_eq!(
        costs(&home, &["--since", "2026-12-07", "--until", "20261207"]),
        json!({"2026-12-07": 3})
    );
    assert_eq!(
        costs(&home, &["--by", "session", "--until", "2026-12-07"]),
        json!({"s1": 6})
    );
}

#[test]
fn a_call_without_a_time_is_counted_but_in_no_period() {
    let home = calls_at(&["2026-12-07T09:00:00Z", "soon"]);
    assert_eq!(costs(&home, &[]), json!({"2026-12-07": 3, "unknown": 3}));
    assert_eq!(
        costs(&home, &["--until", "2030-01-01"]),
        json!({"2026-12-07": 3})
    );
}

#[test]
fn wrong_dates_and_zones_are_misuse() {
    let home = Home::new();
    let reversed = ["--since", "2026-12-02", "--until", "2026-12-01"];
    for (args, cause) in [
        (&["--since", "01/02/2026"][..], "YYYY-MM-DD"),
        (&["--until", "2026-12-01T12:00"], "YYYY-MM-DD"),
        (&["--timezone", "Mars/Olympus"], "Europe/Paris"),
        (&reversed, "is after"),
        (&["--json", "--csv"], "cannot be used with"),
    ] {
        assert_has(&home.run(&[&["report"], args].concat()).fails(2), &[cause]);
    }
}

#[test]
fn a_row_splits_by_model_and_by_kind_of_token() {
    let row = &report(&home_with_sample("plain-session"), &[])["rows"][0];
    assert_eq!(
        (&row["calls"], &row["cache_hit_pct"]),
        (&json!(3), &json!(32.2))
    );
    let [opus, sonnet] = &row["models"].as_array().unwrap()[..] else {
        panic!("{row}")
    };
    assert_eq!(
        (&opus["model"], &opus["cost_usd"]),
        (&json!("claude-opus-5"), &json!(0.1149525))
    );
    let split = json!({"input": 0.000027, "output": 0.00465, "cache_write": 0.056625, "cache_read": 0, "web_search": 0});
    assert_eq!(sonnet["cost_split_usd"], split);
}

#[test]
fn the_table_and_the_csv_show_the_same_figures() {
    let home = home_with_sample("plain-session");
    let table = shown(&home, &["--breakdown"]);
    assert_has(
        &table,
        &[
            "2026-12-07 3 17 910 29.9k 14.2k 32% $0.18 █",
            "opus-5 2 8 600",
            "Total 3",
        ],
    );
    let csv = shown(&home, &["--csv"]);
    assert_eq!(
        csv.lines().nth(1),
        Some("2026-12-07,claude,3,17,910,29950,14200,32.2,0.1762545,,")
    );
    assert_has(
        &shown(&home, &["--csv", "--breakdown"]),
        &["2026-12-07,claude,claude-opus-5,2,8,600,"],
    );
}

#[test]
fn the_table_fits_any_width() {
    let project = format!("/home/{}/notes", "项目".repeat(30));
    let model = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
    let mut home = home_with([call(1).with("cwd", project).with("message.model", model)]);
    for width in [40, 60, 80, 200] {
        home.set("COLUMNS", width.to_string());
        for by in ["day", "model", "project", "session"] {
            for table in [
                shown(&home, &["--by", by]),
                shown(&home, &["--by", by, "--breakdown"]),
            ] {
                assert!(
                    table.lines().all(|line| line.width() <= width),
                    "{width}:\n{table}"
                );
                assert_has(&table, &["$1.10 █"]);
            }
        }
    }
}

#[test]
fn names_cannot_steer_a_terminal_or_a_spreadsheet() {
    let name = "=cmd|x;@y\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\r\n";
    let mut home = home_with([call(1)
        .with("cwd", name)
        .with("message.model", name)
        .with("sessionId", name)]);
    let mut outputs = vec![
        track(&home, "s1", &[]).ok(),
        track(&home, "s1", &["--json"]).ok(),
    ];
    for by in ["model", "project", "session"] {
        let formats = ["--breakdown", "--json", "--csv"];
        outputs.extend(formats.map(|format| shown(&home, &["--by", by, format])));
        let csv = shown(&home, &["--by", by, "--csv", "--breakdown"]);
        assert!(
            csv.split([',', ';', '\n'])
                .all(|cell| !cell.starts_with(['=', '@'])),
            "{csv}"
        );
        assert_has(&csv, &["'=cmd|x;'@y"]);
    }
    // With colour on, nothing is stripped on the way out.
    assert!(!shown(home.set("CLICOLOR_FORCE", "1"), &["--by", "model"]).contains("\u{1b}]"));
    for output in outputs {
        assert!(
            !output.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
            "{output:?}"
        );
    }
}

#[test]
fn with_no_history_it_says_where_it_looked() {
    let home = Home::new();
    assert_has(&shown(&home, &[]), &["No usage found", "CLAUDE_CONFIG_DIR"]);
    assert_eq!((costs(&home, &[]), cost(&home)), (json!({}), 0.0));
}
