//! The ledgers and settings that version 0.1.0 wrote open whole.

use super::*;
use crate::costs::service::cost_by;

/// Fails unless all that `old` has is in `new` too. Later versions may add keys.
#[track_caller]
fn assert_keeps(new: &Value, old: &Value, place: &str) {
    match old {
        Value::Object(members) => {
            for (key, value) in members {
                assert_keeps(&new[key], value, &format!("{place}.{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{place}");
            for (number, item) in items.iter().enumerate() {
                assert_keeps(&new[number], item, &format!("{place}[{number}]"));
            }
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

/// Puts these samples in force, as configuration folders.
fn use_samples(home: &mut Home, names: &[&str]) {
    let folder = |name| fixture("transcripts").join(name).display().to_string();
    let folders: Vec<_> = names.iter().map(folder).collect();
    home.set("CLAUDE_CONFIG_DIR", folders.join(","));
}

#[test]
fn the_stored_ledger_gives_the_same_reports() {
    let home = home_with_format_1();
    home.write(crate::support::STORE, format_1("store.json"));
    for by in ["session", "model", "day"] {
        let old = format_1(&format!("report-by-{by}.json"));
        let old: Value = serde_json::from_slice(&old).unwrap();
        let new = home.run(&["report", "--json", "--by", by]).json();
        for part in ["rows", "sources", "totals"] {
            assert_keeps(&new[part], &old[part], &format!("by {by}: {part}"));
        }
    }
    assert_eq!(query(&home, "PRAGMA user_version"), Ok(2));
}

/// The file holds the three samples below, and the calls of `pro-plus-two-pools` with one chat's
/// workspace. Never make it again.
#[test]
fn transcripts_that_are_read_again_count_once() {
    let mut home = Home::new();
    home.write(LEDGER, include_bytes!("../costs/ledger-1.db"));
    let before = report(&home, &[]);
    let totals = ["input_tokens", "output_tokens", "cost_usd"].map(|key| &before["totals"][key]);
    assert_eq!(json!(totals), json!([261_294, 10_139, 1.252927]));
    let samples = [
        "advisor-and-compaction",
        "constant-message-id",
        "streamed-partials",
    ];
    use_samples(&mut home, &samples);
    assert_eq!(report(&home, &[]), before);
    let cursor = json!({"/home/dev/shop": 13.8058, "unattributed": 17.3942});
    assert_eq!(cost_by(&home, "project"), cursor);
}

#[test]
fn old_calls_end_up_as_if_they_had_been_read_by_this_version() {
    let samples = [
        "plain-session",
        "subagents-and-workflows",
        "forked-session",
        "advisor-and-compaction",
        "fast-geo-search",
        "cache-lifetimes",
        "long-context",
    ];
    let [migrated, fresh] = [home_with_format_1(), Home::new()].map(|mut home| {
        use_samples(&mut home, &samples);
        ["session", "branch"].map(|by| report(&home, &["--by", by]))
    });
    assert_eq!(migrated, fresh);
}

#[test]
fn old_history_counts_for_everyone_until_a_transcript_shows_whose_it_is() {
    let mut home = home_with_format_1();
    let everything = cost(&home);
    use_samples(&mut home, &["plain-session"]);
    assert_eq!(cost(&home), everything);
    let its_own = cost(&crate::costs::home_with_sample("plain-session"));
    let the_rest = cost(home.set("CLAUDE_CONFIG_DIR", ""));
    assert!(its_own > 0.0 && (the_rest + its_own - everything).abs() < 1e-9);
}

#[test]
fn a_damaged_old_ledger_is_left_as_it_is() {
    let home = Home::new();
    let mut damaged = format_1("ledger.db");
    let last_page = damaged.len() - 4096;
    damaged[last_page..].fill(0xaa);
    home.write(LEDGER, &damaged);
    let error = home.run(&["report", "--source", "claude"]).fails(1);
    assert_has(&error, &["ledger.db", "damaged"]);
    assert!(fs::read(home.path(LEDGER)).unwrap() == damaged);
}
