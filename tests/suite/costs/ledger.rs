//! The ledger loses nothing and doubles nothing.

use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use rusqlite::Connection;

use super::*;
use crate::support::{CLI, assert_has};

pub fn start_report(home: &Home) -> Child {
    let mut command = home.command(CLI);
    command
        .args(["report", "--source", "claude", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn history_outlives_its_transcripts_and_holds_none_of_their_text() {
    let home = home_with([call(1), call(2)]);
    let before = report(&home, &["--by", "session"]);
    fs::remove_dir_all(home.path(".claude")).unwrap();
    assert_eq!(report(&home, &["--by", "session"]), before);
    let ledger = String::from_utf8_lossy(&fs::read(home.path(LEDGER)).unwrap()).into_owned();
    assert!(ledger.contains("/work/shop") && !ledger.contains("secret recipe"));
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let home = home_with([call(1)]);
    report(&home, &[]);
    let mode = |path| fs::metadata(home.path(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(".cursor-usage"), mode(LEDGER)], [0o700, 0o600]);
}

#[test]
fn only_new_bytes_are_read() {
    let home = home_with((100..200).map(call));
    assert_eq!(cost(&home), 300.0);
    // This call would be counted if the middle of the file were read again.
    let path = format!("{FOLDER}/s1.jsonl");
    home.write(
        &path,
        home.read(&path).replace("msg_150", "msg_999") + &jsonl([call(1)]),
    );
    assert_eq!(cost(&home), 303.0);
}

#[test]
fn a_rewritten_or_shortened_file_is_read_again_and_its_old_calls_stay() {
    let home = home_with([call(1), call(2)]);
    assert_eq!(cost(&home), 6.0);
    for (ids, total) in [
        (&[1, 3][..], 9.0),
        (&[4], 12.0),
        (&[5, 4, 1], 15.0),
        (&[], 15.0),
    ] {
        // Some file systems keep coarse times.
        std::thread::sleep(Duration::from_millis(20));
        home.write(&format!("{FOLDER}/s1.jsonl"), jsonl(ids.iter().map(call)));
        assert_eq!(cost(&home), total);
    }
}

#[test]
fn processes_at_once_agree() {
    let home = Home::new();
    for round in 1..=3 {
        append(
            &home,
            "s1",
            jsonl((0..1000).map(|number| call(format!("{round}_{number}")))),
        );
        let rivals: Vec<_> = (0..6).map(|_| start_report(&home)).collect();
        for rival in rivals {
            let report: Value =
                serde_json::from_slice(&rival.wait_with_output().unwrap().stdout).unwrap();
            assert_eq!(
                (&report["totals"]["calls"], &report["warnings"]),
                (&json!(1000 * round), &json!([]))
            );
        }
    }
}

#[test]
fn a_damaged_foreign_or_newer_ledger_is_reported_and_left_alone() {
    fn run_sql(path: &Path, sql: &str) {
        Connection::open(path).unwrap().execute_batch(sql).unwrap();
    }
    type Spoil = fn(&Path);
    let spoilers: [(Spoil, _); 4] = [
        (
            |path| fs::write(path, "not a database, but long enough to be one").unwrap(),
            "damaged",
        ),
        (
            |path| fs::write(path, &fs::read(path).unwrap()[..9000]).unwrap(),
            "damaged",
        ),
        (
            |path| run_sql(path, "PRAGMA user_version = 99"),
            "newer cursor-usage",
        ),
        (
            |path| run_sql(path, "PRAGMA application_id = 0; PRAGMA user_version = 0"),
            "not a ledger",
        ),
    ];
    for (spoil, cause) in spoilers {
        let home = home_with([call(1)]);
        report(&home, &[]);
        spoil(&home.path(LEDGER));
        let before = fs::read(home.path(LEDGER)).unwrap();
        append(&home, "s1", jsonl([call(2)]));
        assert_has(
            &home.run(&["report", "--source", "claude"]).fails(1),
            &["ledger.db", cause, "left alone"],
        );
        let tracked = track(&home, "s1", &[]);
        assert_has(&tracked.stdout, &["**$6.000000**", "**FAILED**"]);
        assert_has(&tracked.fails(1), &["ledger.db", cause]);
        assert!(fs::read(home.path(LEDGER)).unwrap() == before);
    }
}

#[test]
fn damage_to_any_page_stops_a_report_from_writing() {
    let home = home_with((0..200).map(call));
    report(&home, &[]);
    append(&home, "s1", jsonl([call("new")]));
    let sound = fs::read(home.path(LEDGER)).unwrap();
    for page in (0..sound.len()).step_by(4096) {
        let mut damaged = sound.clone();
        damaged[page..page + 4096].fill(0xaa);
        home.write(LEDGER, &damaged);
        assert_has(
            &home.run(&["report", "--source", "claude"]).fails(1),
            &["damaged"],
        );
        assert!(fs::read(home.path(LEDGER)).unwrap() == damaged);
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_home_still_gives_the_whole_report() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let home = home_with([call(1)]);
    report(&home, &[]);
    fs::remove_file(append(&home, "s1", "")).unwrap();
    append(&home, "s2", jsonl([call(2)]));
    // Root may write anywhere, so it runs a copy of the program as nobody.
    let program = home.path("cursor-usage");
    assert!(
        home.command("cp")
            .arg(CLI)
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let set_mode =
        |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    set_mode(home.root.parent().unwrap(), 0o755);
    set_mode(&home.path(LEDGER), 0o444);
    set_mode(&home.path(".cursor-usage"), 0o555);
    let mut command = home.command(&program);
    if program.metadata().unwrap().uid() == 0 {
        command.uid(65534);
    }
    let outcome = crate::support::run(
        command.args(["report", "--source", "claude", "--json"]),
        b"",
    );
    set_mode(&home.path(".cursor-usage"), 0o700);
    assert_eq!(
        (outcome.code, &outcome.json()["totals"]["cost_usd"]),
        (0, &json!(6))
    );
    assert_has(&outcome.stderr, &["not saved", "ledger.db", "permissions"]);
}

#[test]
fn without_room_for_a_ledger_a_report_works_and_tracking_fails() {
    let home = home_with([call(1)]);
    home.write(".cursor-usage", "a file in the folder's place");
    assert_eq!(cost(&home), 3.0);
    assert_has(
        &track(&home, "s1", &[]).fails(1),
        &["could not create", "ledger.db"],
    );
}
