//! A kill in the middle of a write loses nothing and doubles nothing.

use super::*;
use crate::costs::ledger::start_report;

const JOURNAL: &str = ".cursor-usage/ledger.db-journal";
/// A busy machine may let the program finish before it can be killed.
const TRIES: usize = 5;

/// Runs a report, and kills it as soon as the condition holds.
fn kill_report_when(home: &Home, mut condition: impl FnMut() -> bool) {
    let mut child = start_report(home);
    while child.try_wait().unwrap().is_none() && !condition() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    _ = child.kill();
    child.wait().unwrap();
}

#[test]
fn a_kill_after_the_first_batch_keeps_that_batch_and_the_next_run_finishes() {
    const CALLS: i64 = 12_000;
    for _ in 0..TRIES {
        // One file, so that a batch ends in the middle of it.
        let home = home_with((0..CALLS).map(call));
        let stored = || query(&home, "SELECT count(*) FROM calls").unwrap_or(0);
        let size = || home.path(LEDGER).metadata().map_or(0, |file| file.len());
        kill_report_when(&home, || size() > 200_000 && stored() > 0);
        let kept = stored();
        assert_eq!(cost(&home), 3.0 * CALLS as f64);
        if 0 < kept && kept < CALLS {
            return;
        }
    }
    panic!("the scan was never caught between two batches");
}

#[test]
fn a_kill_during_the_migration_leaves_the_old_ledger_whole() {
    const MORE: u64 = 20_000;
    let add_calls = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {MORE})
         INSERT INTO calls
         SELECT n, NULL, 1, n, n, n, session, 1, 0, 1, 0, model, 1, 0, 0, 0, 0, 0, 0, 0, NULL
         FROM numbers, (SELECT session, model FROM calls LIMIT 1)"
    );
    for _ in 0..TRIES {
        let home = home_with_format_1();
        let ledger = Connection::open(home.path(LEDGER)).unwrap();
        ledger.execute_batch(&add_calls).unwrap();
        drop(ledger);
        kill_report_when(&home, || home.path(JOURNAL).exists());
        let was_cut_short = home.path(JOURNAL).exists();
        assert_eq!(report(&home, &[])["totals"]["calls"], 26 + MORE);
        if was_cut_short {
            return;
        }
    }
    panic!("the migration was never caught under way");
}

#[test]
fn the_whole_file_is_checked_only_after_another_programs_write_or_a_week() {
    const NOTE: &str = ".cursor-usage/ledger.checked";
    let home = home_with([call(1)]);
    let mut calls = 1;
    let mut last_check_after_a_new_call = || {
        calls += 1;
        append(&home, "s1", jsonl([call(calls)]));
        assert_eq!(cost(&home), 3.0 * f64::from(calls));
        home.read_json(NOTE)["checked"].clone()
    };
    let first = last_check_after_a_new_call();
    assert_eq!(last_check_after_a_new_call(), first);

    let ledger = Connection::open(home.path(LEDGER)).unwrap();
    ledger.execute_batch("CREATE TABLE theirs (x)").unwrap();
    drop(ledger);
    assert_ne!(last_check_after_a_new_call(), first);

    let long_ago = "2020-01-01T00:00:00Z";
    home.write(
        NOTE,
        home.read_json(NOTE).with("checked", long_ago).to_string(),
    );
    assert_ne!(last_check_after_a_new_call(), long_ago);
}
