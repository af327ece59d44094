//! Promises that Windows breaks unless it is asked not to.

use std::fs::File;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use crate::support::{CACHE, Cursor, PROMPT, eventually, scenario};

const SUMMARY: &str = "/api/usage-summary";

#[test]
fn the_refresher_does_not_hold_the_hosts_pipes() {
    let cursor = Cursor::on("pro-early-cycle");
    let (go_on, held) = mpsc::channel::<()>();
    let (held, summary) = (
        Mutex::new(held),
        scenario("pro-early-cycle")["responses"][SUMMARY].clone(),
    );
    cursor.handle(SUMMARY, move |_| {
        let _ = held.lock().unwrap().recv();
        summary.clone()
    });

    // This returns when the pipes close. Were they held, the refresher would first have given up.
    cursor.fire(PROMPT, "chat");
    eventually("the request", || !cursor.requests(SUMMARY).is_empty());
    assert!(!cursor.path(CACHE).exists());
    drop(go_on);
    eventually("the reading", || cursor.path(CACHE).exists());
    assert!(cursor.read_json(CACHE)["reading"].is_object());
}

#[test]
fn the_cache_is_replaced_though_a_reader_has_it_open() {
    let cursor = Cursor::on("pro-early-cycle");
    cursor.usage();
    let before = cursor.read(CACHE);
    cursor.serve(&scenario("ultra-exhausted"));

    let reader = File::open(cursor.path(CACHE)).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| cursor.usage());
        let is_staged = || cursor.files().keys().any(|path| path.ends_with(".tmp"));
        eventually("the write", || is_staged() || cursor.read(CACHE) != before);
        thread::sleep(Duration::from_millis(100));
        drop(reader);
    });
    assert_eq!(cursor.run(&["usage", "--json"]).json()["exhausted"], true);
    assert_ne!(cursor.read(CACHE), before);
}
