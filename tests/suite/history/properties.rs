//! However calls are grouped, folded or split by a filter, they add up to the same total.

use proptest::prelude::*;

use super::*;
use crate::support::seeded;

fn sum_of_rows(report: &Value) -> f64 {
    let rows = report["rows"].as_array().unwrap().iter();
    rows.map(|row| row["cost_usd"].as_f64().unwrap()).sum()
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn rows_add_up_to_the_total(
        calls in prop::collection::vec((0..6usize, 0..3usize, 1..9u64), 1..20),
        top in 1..4usize,
    ) {
        let home = Home::new();
        let branches = ["main", "fix", "docs"];
        let mut expected = 0.0;
        for (place, &(chat, branch, millions_of_tokens)) in calls.iter().enumerate() {
            let work = Work {
                chat: &format!("chat-{chat}"),
                folder: &format!("/work/{}", chat % 3),
                branch: branches[branch],
                time: &format!("2026-12-{:02}T{:02}:07:00Z", place + 1, 4 * chat),
                millions_of_tokens,
                ..WORK
            };
            work.add_to(&home);
            expected += 3.0 * millions_of_tokens as f64;
        }
        for by in ["hour", "week", "project", "folder", "branch", "user", "chat"] {
            let folded = report(&home, &format!("--by {by} --top {top}"));
            prop_assert_eq!(sum_of_rows(&folded), expected);
            prop_assert!(folded["rows"].as_array().unwrap().len() <= top + 1);
        }
        let by_branch = branches.map(|branch| total(&home, &format!("--branch {branch}")));
        prop_assert_eq!(by_branch.iter().sum::<f64>(), expected);
    }
}
