//! Folders and other machines' ledgers are read together, and never changed.

use super::*;

fn ledger_of(home: &Home) -> String {
    home.path(LEDGER).display().to_string()
}

#[test]
fn a_call_in_several_ledgers_and_folders_counts_once() {
    let laptop = home_with([call(1), call(2)]);
    // This machine saw call 2 only as a subagent's replay, and call 3 only in part.
    let replay = call(2).with("requestId", "again").with("isSidechain", true);
    let desktop = home_with([replay, call(3).with("message.usage.input_tokens", 1)]);
    let copied = home_with([call(1), call(3)]);
    report(&laptop, &[]);
    report(&desktop, &[]);
    let folder = copied.path(".claude").display().to_string();
    let mut inputs = [ledger_of(&laptop), ledger_of(&desktop), folder];
    let home = Home::new();
    for _ in 0..inputs.len() {
        let [a, b, c] = &inputs;
        let totals = &report(&home, &["--from", a, "--from", b, "--from", c])["totals"];
        assert_eq!(json!([totals["calls"], totals["cost_usd"]]), json!([3, 9]));
        inputs.rotate_left(1);
    }
    assert!(!home.path(LEDGER).exists());
}

#[test]
fn an_old_ledger_is_read_whole_and_keeps_every_byte() {
    let other = home_with_format_1();
    let found = report(&Home::new(), &["--from", &ledger_of(&other)]);
    assert_eq!(
        found["totals"],
        report(&home_with_format_1(), &[])["totals"]
    );
    assert!(fs::read(other.path(LEDGER)).unwrap() == format_1("ledger.db"));
    assert_eq!(
        fs::read_dir(other.path(".cursor-usage")).unwrap().count(),
        1
    );
}

#[test]
fn a_damaged_ledger_or_another_database_is_named() {
    let other = Home::new();
    let path = other.write(LEDGER, &format_1("ledger.db")[..20_000]);
    let try_it = || {
        Home::new()
            .run(&["report", "--from", &ledger_of(&other)])
            .fails(1)
    };
    assert_has(&try_it(), &["ledger.db", "damaged"]);
    fs::remove_file(&path).unwrap();
    let theirs = Connection::open(&path).unwrap();
    theirs.execute_batch("CREATE TABLE theirs (x)").unwrap();
    assert_has(&try_it(), &["ledger.db", "not a ledger", "give --from"]);
}
