//! Which lines count, and for whom.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

use super::*;
use crate::support::assert_has;

#[test]
fn every_sample_gives_its_expected_totals() {
    let samples: Vec<_> = fs::read_dir(fixture("transcripts"))
        .unwrap()
        .flatten()
        .collect();
    assert_eq!(samples.len(), 13);
    for sample in samples {
        let name = sample.file_name().into_string().unwrap();
        let expected = fs::read(sample.path().join("expect.json")).unwrap();
        let expected = &serde_json::from_slice::<Value>(&expected).unwrap()["totals"];
        let home = home_with_sample(&name);
        for by in ["day", "session"] {
            let totals = &report(&home, &["--by", by])["totals"];
            for key in COUNTS.into_iter().chain(["cost_usd"]) {
                let gap = totals[key].as_f64().unwrap() - expected[key].as_f64().unwrap();
                assert!(
                    gap.abs() < 1e-6,
                    "{name}: {key} is {}, not {}",
                    totals[key],
                    expected[key]
                );
            }
        }
    }
}

#[test]
fn lines_may_be_written_in_any_lenient_way() {
    let home = Home::new();
    let spaced = format!("{:#}", call(1)).replace('\n', " ");
    let half_pair = call(2).to_string().replace("secret", r"\ud83d");
    let nulls = call(3)
        .with("message.usage.output_tokens", ())
        .with("message.usage.iterations", ());
    let long = call(4).with("message.content", "\\\"long\n".repeat(200_000));
    let whole = call(5).with("message.usage.input_tokens", 1e6);
    append(
        &home,
        "s1",
        format!("\u{feff}{spaced}\r\n\r\n{half_pair}\n{nulls}\n{long}\n{whole}"),
    );
    assert_eq!(
        (cost(&home), &report(&home, &[])["skipped_lines"]),
        (15.0, &json!(0))
    );
}

#[test]
fn bad_lines_are_skipped_and_counted_once() {
    let home = home_with([call(1), json!([1]), json!({"level": "info"})]);
    let negative = call(2).with("message.usage.output_tokens", -1);
    let (deep, torn) = ("{\"a\":".repeat(100_000), call(3).to_string());
    append(
        &home,
        "s1",
        format!("not json\n{negative}\n{deep}\n{}", &torn[..90]),
    );
    for _ in 0..2 {
        assert_eq!(
            (cost(&home), &report(&home, &[])["skipped_lines"]),
            (3.0, &json!(6))
        );
    }
    assert_has(
        &home.run(&["report", "--source", "claude"]).ok(),
        &["Skipped 6 cut-off"],
    );
    append(&home, "s1", &torn[90..]);
    assert_eq!(
        (cost(&home), &report(&home, &[])["skipped_lines"]),
        (6.0, &json!(5))
    );
}

#[test]
fn a_line_past_the_limit_is_named_and_never_loaded() {
    let home = home_with([call(1)]);
    let mut file = File::options()
        .write(true)
        .open(append(&home, "s1", "{\"a\":\""))
        .unwrap();
    file.seek(SeekFrom::Start(257 << 20)).unwrap();
    write!(file, "\"}}\n{}\n", call(2)).unwrap();
    let mut command = home.command(if cfg!(target_os = "linux") {
        "sh"
    } else {
        crate::support::CLI
    });
    if cfg!(target_os = "linux") {
        command.args([
            "-c",
            "ulimit -d 128000 && exec \"$0\" \"$@\"",
            crate::support::CLI,
        ]);
    }
    let outcome = crate::support::run(
        command.args(["report", "--source", "claude", "--json"]),
        b"",
    );
    assert_eq!(outcome.json()["totals"]["cost_usd"], 6);
    assert_has(&outcome.stderr, &["s1.jsonl", "limit of 256 MB"]);
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_is_named_and_the_rest_reported() {
    let home = home_with([call(1)]);
    std::os::unix::fs::symlink("gone", home.path(&format!("{FOLDER}/lost.jsonl"))).unwrap();
    let pipe = home.path(&format!("{FOLDER}/pipe.jsonl"));
    assert!(home.command("mkfifo").arg(pipe).status().unwrap().success());
    let outcome = home.run(&["report", "--source", "claude", "--json"]);
    assert_eq!(
        (outcome.code, &outcome.json()["totals"]["cost_usd"]),
        (0, &json!(3))
    );
    assert_has(
        &outcome.stderr,
        &["lost.jsonl", "pipe.jsonl", "not a regular file"],
    );
}

#[test]
fn history_copied_without_a_mark_belongs_to_the_older_file() {
    let home = Home::new();
    append(
        &home,
        "a-fork",
        jsonl([call(1), call(2)].map(|line| line.with("sessionId", "a-fork"))),
    );
    let parent = File::options()
        .write(true)
        .open(append(&home, "s1", jsonl([call(1)])))
        .unwrap();
    parent
        .set_modified(SystemTime::now() - Duration::from_secs(60))
        .unwrap();
    assert_eq!(
        track(&home, "a-fork", &["--json"]).json()["total_cost_usd"],
        3
    );
    assert_eq!(
        costs(&home, &["--by", "session"]),
        json!({"s1": 3, "a-fork": 3})
    );
}

#[test]
fn a_session_belongs_to_the_folder_that_it_started_in() {
    let home = home_with([call(1), call(2).with("cwd", "/tmp")]);
    let agent = call(3).with("cwd", "/a/worktree").with("isSidechain", true);
    append(&home, "s1/subagents/agent-1", jsonl([agent]));
    assert_eq!(costs(&home, &["--by", "project"]), json!({"/work/shop": 9}));
}

#[test]
fn transcripts_are_found_in_each_of_claude_codes_places() {
    let mut home = home_with([call(1)]);
    for (folder, id) in [(".config/claude", 2), ("a,b", 3), ("c", 4), ("d", 5)] {
        home.write(
            &format!("{folder}/projects/p/{id}.jsonl"),
            jsonl([call(id)]),
        );
    }
    assert_eq!(cost(&home), 6.0);
    let (with_comma, list) = (
        home.path("a,b"),
        format!("{}, ~/d", home.path("c").display()),
    );
    assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", with_comma)), 3.0);
    assert_eq!(cost(home.set("CLAUDE_CONFIG_DIR", list)), 6.0);
}
