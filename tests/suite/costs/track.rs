//! `track`, as a stand-in for cost-track.

use std::time::{Duration, SystemTime};

use super::*;
use crate::support::{CLI, assert_has, run};

fn track_sample(name: &str, session: &str, args: &[&str]) -> String {
    home_with_sample(name)
        .run(&[&["track", "--session", session], args].concat())
        .ok()
}

const PLAIN: &str = "6513270e-269e-4d37-b2a7-4de452e6b438";

#[test]
fn the_record_has_cost_tracks_keys_in_its_order() {
    let record: Value =
        serde_json::from_str(&track_sample("plain-session", PLAIN, &["--json"])).unwrap();
    let keys: Vec<_> = record
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .take(9)
        .collect();
    let expected =
        "sessionId cwd startedAt endedAt messageCount byModel byTier total_cost_usd capturedAt";
    assert_eq!(keys.join(" "), expected);
    assert_eq!(
        record["byModel"]["claude-opus-5"].to_string(),
        r#"{"tier":"opus","input_tokens":8,"output_tokens":600,"cache_creation_input_tokens":14850,"cache_read_input_tokens":14200,"messages":2,"cost_usd":0.1149525}"#
    );
    let tiers = r#"{"haiku":0,"sonnet":0.061302,"opus":0.1149525,"fable":0,"unknown":0}"#;
    assert_eq!(record["byTier"].to_string(), tiers);
    assert_eq!(
        (&record["sessionId"], &record["cwd"]),
        (&json!(PLAIN), &json!("/home/dev/shop"))
    );
    assert_eq!(
        (&record["messageCount"], &record["claude_code_total_usd"]),
        (&json!(3), &json!(0.1762545))
    );
}

#[test]
fn the_summary_is_cost_tracks_markdown() {
    assert_has(
        &track_sample("plain-session", PLAIN, &[]),
        &[
            "# cost-track — session 6513270e | Metric | Value |",
            "| Assistant messages | 3 | | **Total cost** | **$0.17625",
            &format!("| Persisted | `cost-tracking:session-{PLAIN}` |"),
            "## Per-model breakdown | Model | Tier | Messages | Input | Output | Cache write | Cache read | Cost |",
            "| sonnet | 1 | 9 | 310 | 15100 | 0 | $0.061302 | ## Per-tier breakdown",
        ],
    );
}

#[test]
fn times_span_all_lines_and_claude_codes_last_total_stands_beside_ours() {
    let user = |time| json!({"type": "user", "timestamp": time, "sessionId": "s1"});
    let total = |usd| json!({"type": "cost-state", "sessionId": "s1", "totalCostUSD": usd});
    let home = home_with([
        user("2026-12-07T08:00:00Z"),
        total(9.0),
        call(1),
        user("2026-12-08T01:00:00.5Z"),
        total(3.5),
    ]);
    let rows = [
        "2026-12-07T08:00:00.000Z",
        "2026-12-08T01:00:00.500Z",
        "**$3.000000**",
        "$3.500000 ($0.500000 more)",
    ];
    assert_has(&track(&home, "s1", &[]).ok(), &rows);
}

#[test]
fn a_session_has_its_subagents_calls_and_not_its_parents() {
    for (sample, session, cost) in [
        (
            "subagents-and-workflows",
            "0f650638-b5b9-4af3-8d45-6be06a56aac3",
            "0.291119",
        ),
        (
            "progress-and-side-question",
            "5f4ce302-51af-4074-bcc6-31418189ac45",
            "0.067080",
        ),
    ] {
        assert_has(
            &track_sample(sample, session, &[]),
            &[&format!("**${cost}**")],
        );
    }
    let fork = track_sample(
        "forked-session",
        "f18bde0e-8641-4b60-8ce3-b0cc1202952f",
        &[],
    );
    assert_has(&fork, &["| Assistant messages | 1 |"]);
}

#[test]
fn the_newest_session_is_found_from_anywhere_in_its_project() {
    let home = Home::new();
    let inside = home.write("my_app.v2 项目/src/main.rs", "");
    let project = home.path("my_app.v2 项目");
    let folder = project
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    for (name, session, age) in [
        ("old", "old", 90),
        ("new", "new", 60),
        ("agent-1", "new", 0),
        ("agent-2", "old", 0),
    ] {
        let path = home.write(
            &format!(".claude/projects/{folder}/{name}.jsonl"),
            jsonl([call(name).with("sessionId", session)]),
        );
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age))
            .unwrap();
    }
    let command = || {
        let mut command = home.command(CLI);
        command.args(["track", "--json"]);
        command
    };
    for record in [
        run(command().current_dir(inside.parent().unwrap()), b"").json(),
        run(command().env("TRACK_CWD", &project), b"").json(),
        run(
            command()
                .env("TRACK_CWD", "elsewhere")
                .args(["--cwd", "my_app.v2 项目/"]),
            b"",
        )
        .json(),
    ] {
        assert_eq!(
            (&record["sessionId"], &record["total_cost_usd"]),
            (&json!("new"), &json!(6))
        );
    }
}

#[test]
fn no_project_or_no_session_exits_2() {
    let home = home_with([call(1)]);
    assert_has(
        &home.run(&["track"]).fails(2),
        &["could not find a folder for", "--session"],
    );
    assert_has(&track(&home, "gone", &[]).fails(2), &["gone.jsonl"]);
    let folder = home
        .root
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    home.write(&format!(".claude/projects/{folder}/agent-1.jsonl"), "");
    assert_has(
        &home.run(&["track"]).fails(2),
        &["could not find a session in"],
    );
}

#[test]
fn the_variables_work_as_the_flags_do() {
    let mut home = Home::new();
    let transcript = home.write(
        "anywhere/copy.jsonl",
        jsonl([call(1), call(2).with("sessionId", ())]),
    );
    home.set("TRACK_SESSION", transcript)
        .set("TRACK_NAMESPACE", "mine")
        .set("TRACK_OUT", "out.json");
    assert_has(&home.run(&["track"]).ok(), &["`mine:session-s1`"]);
    assert!(
        home.read("out.json")
            .starts_with("{\n  \"sessionId\": \"s1\"")
    );
    assert_eq!(home.set("TRACK_QUIET", "1").run(&["track"]).ok(), "");
    assert_eq!(
        (&home.read_json("out.json")["total_cost_usd"], cost(&home)),
        (&json!(6), 6.0)
    );
}

#[test]
fn a_dry_run_stores_nothing() {
    let mut home = home_with([call(1)]);
    assert_has(
        &track(&home, "s1", &["--dry-run", "--out", "out.json"]).ok(),
        &["**FAILED** (dry-run)"],
    );
    assert_eq!(home.read_json("out.json")["total_cost_usd"], 3);
    assert!(!home.path(".cursor-usage").exists());

    track(&home, "s1", &[]).ok();
    let before = fs::read(home.path(LEDGER)).unwrap();
    append(&home, "s1", jsonl([call(2)]));
    assert_eq!(
        track(home.set("TRACK_DRY_RUN", "1"), "s1", &["--json"]).json()["total_cost_usd"],
        6
    );
    assert!(fs::read(home.path(LEDGER)).unwrap() == before);
}

#[test]
fn an_empty_transcript_gives_a_record_of_nulls() {
    let home = home_with([]);
    let record = track(&home, "s1", &["--json"]).json();
    assert!(
        ["sessionId", "cwd", "startedAt", "endedAt"]
            .iter()
            .all(|key| record[key].is_null())
    );
    assert_has(
        &track(&home, "s1", &[]).ok(),
        &["`cost-tracking:session-unknown`"],
    );
}
