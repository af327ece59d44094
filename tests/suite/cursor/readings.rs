//! What a reading of the plan leaves for the hook.

use serde_json::json;

use crate::costs::service::{Service, fetch};
use crate::support::{CACHE, Cursor, scenario};

#[test]
fn a_reading_is_partial_only_while_the_kind_of_plan_is_in_doubt() {
    let is_partial = |cursor: &Cursor| cursor.usage()["partial"] == true;
    let unread = Cursor::on("legacy-requests");
    unread.reply("/api/usage", 500, json!({}));
    assert!(is_partial(&unread));
    assert!(is_partial(&unread), "half a reading proves nothing");

    let known = Cursor::on("pro-bonus");
    assert!(!is_partial(&known));
    known.reply("/api/usage", 500, json!({}));
    assert!(!is_partial(&known));
}

#[test]
fn a_report_in_another_time_zone_leaves_the_hooks_zone_alone() {
    let (mut cursor, _) = Service::default().start();
    cursor.set("TZ", "Asia/Tokyo");
    cursor.usage();
    cursor.age(CACHE, 600);
    fetch(cursor.set("TZ", "America/Lima"), &[]).ok();
    assert_eq!(cursor.requests("/api/usage-summary").len(), 2);
    assert_eq!(cursor.read_json(CACHE)["utcOffsetSeconds"], 9 * 3600);

    cursor.age(CACHE, 600);
    cursor.run(&["refresh"]).ok();
    assert_eq!(cursor.read_json(CACHE)["utcOffsetSeconds"], -5 * 3600);
}

#[test]
fn a_report_on_another_sign_in_leaves_the_hooks_reading_alone() {
    let (mut cursor, _) = Service::default().start();
    cursor.run(&["refresh"]).ok();
    let hooks_reading = cursor.read(CACHE);

    cursor.sign_in(&scenario("ultra-exhausted"));
    let other = cursor.path("other.vscdb");
    std::fs::copy(cursor.database_path(), &other).unwrap();
    cursor.set("CURSOR_STATE_DB", other);
    fetch(&cursor, &[]).ok();
    assert_eq!(cursor.usage()["exhausted"], true);
    assert_eq!(cursor.read(CACHE), hooks_reading);
}
