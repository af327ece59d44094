//! The ledger and settings that version 0.1.0 wrote are still read.

use super::*;

fn stored(name: &str) -> Vec<u8> {
    fs::read(fixture("format-1").join(name)).unwrap()
}

#[test]
fn the_stored_ledger_gives_the_same_reports() {
    let home = Home::new();
    home.write(LEDGER, stored("ledger.db"));
    home.write(crate::support::STORE, stored("store.json"));
    for by in ["session", "model", "day"] {
        let expected = stored(&format!("report-by-{by}.json"));
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        let report = home.run(&["report", "--json", "--by", by]).json();
        for part in ["rows", "sources", "totals"] {
            assert_eq!(report[part], expected[part], "{part} by {by}");
        }
    }
}
