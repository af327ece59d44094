//! Finding out about a newer release, and telling the user no more than once.

use std::fs;

use serde_json::json;

use super::VERSION;
use super::server::Releases;
use crate::support::{CACHE, Cursor, Home, PROMPT, SIGNATURE, assert_has, eventually};

const RECORD: &str = ".cursor-usage/update.json";

/// A signed-in user, for whom 99.0.0 is out.
fn behind() -> (Cursor, Releases) {
    let mut cursor = Cursor::on("pro-early-cycle");
    let releases = Releases::of(&mut cursor);
    releases.announce("v99.0.0", &[]);
    (cursor, releases)
}

/// What a new chat hears on a day when no notice has gone out yet.
fn told_tomorrow(home: &Home, chat: &str) -> String {
    let _ = fs::remove_file(home.path(".cursor-usage/stamps/notice-update"));
    home.told(PROMPT, chat)
}

#[test]
fn up_to_date_and_could_not_check_are_different_answers() {
    let mut home = Home::new();
    let unreachable = home.run(&["update", "--check"]);
    assert_eq!(unreachable.code, 1);
    assert_has(&unreachable.stdout, &["Could not check", "did not answer"]);

    let releases = Releases::of(&mut home);
    let check = || home.run(&["update", "--check", "--json"]).json();
    assert_has(check()["error"].as_str().unwrap(), &["HTTP 404"]);
    releases.refuse_as_over_the_rate_limit("/latest");
    assert_has(check()["error"].as_str().unwrap(), &["GitHub's rate limit"]);
    for body in ["<html>", "null", "[]", r#"{"tag_name": "nightly"}"#] {
        releases.serve("/latest", body.as_bytes());
        assert_eq!(check()["error"], "the release server named no version");
        assert_eq!(check()["checked"], false);
    }
    for tag in [&format!("v{VERSION}"), "0.0.1", &format!("v{VERSION}-rc.1")] {
        releases.announce(tag, &[]);
        assert_has(&home.run(&["update"]).ok(), &["is up to date"]);
        assert_eq!([&check()["checked"], &check()["available"]], [true, false]);
    }
    releases.announce("v99.0.0", &[]);
    assert_eq!(
        [&check()["available"], &check()["latest"]],
        [&json!(true), &json!("99.0.0")]
    );
}

#[test]
fn the_hook_has_it_checked_once_a_day() {
    let (cursor, releases) = behind();
    cursor.fire(PROMPT, "first");
    eventually("the check", || cursor.path(RECORD).exists());
    assert_eq!(cursor.read_json(RECORD)["newer"], "99.0.0");

    cursor.age(RECORD, 23 * 3600);
    cursor.run(&["refresh"]);
    assert_eq!(releases.requests().len(), 1);
    cursor.age(RECORD, 2 * 3600);
    eventually("the next day's check", || {
        cursor.run(&["refresh"]);
        releases.requests().len() == 2
    });
}

#[test]
fn a_failed_check_is_silent_and_waits_a_day_too() {
    let (cursor, releases) = behind();
    releases.serve("/latest", b"broken");
    for _ in 0..2 {
        let outcome = cursor.run(&["refresh"]);
        assert_eq!(
            (outcome.code, outcome.stdout + &outcome.stderr),
            (0, String::new())
        );
    }
    assert_eq!(releases.requests().len(), 1);
    assert!(!cursor.told(PROMPT, "chat").contains("update"));
}

#[test]
fn turned_off_it_neither_looks_nor_tells() {
    let (cursor, releases) = behind();
    cursor.config("update-check", "off");
    cursor.run(&["refresh"]).ok();
    assert!(cursor.path(CACHE).exists() && releases.requests().is_empty());

    assert_has(&cursor.run(&["update", "--check"]).ok(), &["99.0.0 is out"]);
    assert!(!cursor.told(PROMPT, "chat").contains("99.0.0"));
}

#[test]
fn a_version_is_offered_until_dismissed_and_then_only_a_newer_one() {
    let (cursor, releases) = behind();
    assert_has(
        &cursor.run(&["update", "--dismiss"]).ok(),
        &["nothing to dismiss"],
    );
    cursor.run(&["refresh"]).ok();
    assert_has(&cursor.told(PROMPT, "a"), &["99.0.0 is out", "--dismiss"]);
    assert!(!cursor.told(PROMPT, "b").contains("is out"));
    assert_has(&told_tomorrow(&cursor, "c"), &["99.0.0 is out"]);

    assert_eq!(
        cursor.run(&["update", "--dismiss", "--json"]).json()["dismissed"],
        "99.0.0"
    );
    for tag in ["v99.0.0", "v98.0.0"] {
        releases.announce(tag, &[]);
        assert_has(&cursor.run(&["update", "--check"]).ok(), &["(dismissed)"]);
        assert!(!told_tomorrow(&cursor, tag).contains("is out"));
    }
    releases.announce("v99.0.1", &[]);
    cursor.run(&["update", "--check"]).ok();
    assert_has(&told_tomorrow(&cursor, "d"), &["99.0.1 is out"]);
}

#[test]
fn the_predecessors_record_counts_as_none() {
    let (cursor, _releases) = behind();
    cursor.usage();
    let now = jiff::Timestamp::now();
    let theirs = json!({"lastCheckedAt": now, "mode": "npm", "local": "1.0.0", "latest": "100.0.0", "dismissed": "99.0.0"});
    cursor.write(RECORD, theirs.to_string());
    assert!(!cursor.told(PROMPT, "a").contains("is out"));

    cursor.run(&["refresh"]).ok();
    assert_has(&cursor.told(PROMPT, "b"), &["99.0.0 is out"]);
}

#[test]
fn the_release_server_gets_no_credential() {
    let (cursor, releases) = behind();
    cursor.run(&["refresh"]).ok();
    assert!(!cursor.requests("/api/usage-summary").is_empty());

    let [request] = releases.requests().try_into().unwrap();
    let mut headers = request
        .lines()
        .skip(1)
        .map(|line| line.split(':').next().unwrap());
    let harmless = ["host", "user-agent", "accept", "accept-encoding"];
    assert!(headers.all(|name| harmless.contains(&name)), "{request}");
    assert!(
        request.starts_with("GET /latest ") && !request.contains(SIGNATURE),
        "{request}"
    );
}
