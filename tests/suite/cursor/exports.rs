//! The CSV files that Cursor's dashboard exports, in each layout and as spreadsheets save them.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::costs::by_key;
use crate::support::{Home, Outcome, assert_has, seeded};

const TEAM: &str = "\
Date,User,Kind,Model,Max Mode,Input (w/ Cache Write),Input (w/o Cache Write),Cache Read,Output Tokens,Total Tokens,Cost
2026-03-02T10:00:00.000Z,ada@example.com,On-Demand,gpt-5.5,Yes,1000,2000,3000,4000,10000,1.25
2026-03-02T09:00:00.000Z,ada@example.com,Included,auto,No,0,10,0,5,15,0.5
2026-03-01T09:00:00.000Z,zoë@example.com,Included,auto,No,0,10,0,5,15,2
2026-03-01T08:00:00.000Z,zoë@example.com,\"Errored, No Charge\",auto,No,,,,,,9
";

fn read(content: impl AsRef<[u8]>, by: &str) -> Outcome {
    let home = Home::new();
    home.write("usage.csv", content);
    home.run(&["report", "--from", "usage.csv", "--json", "--by", by])
}

fn totals(content: &str) -> Value {
    read(content, "day").json()["totals"].take()
}

#[test]
fn a_teams_export_gives_each_users_cost() {
    let report = read(TEAM, "user").json();
    let costs = json!({"ada@example.com": 1.75, "zoë@example.com": 2});
    assert_eq!(by_key(&report), costs);
    for (key, expected) in [
        ("calls", json!(3)),
        ("on_demand_usd", json!(1.25)),
        ("input_tokens", json!(2020)),
        ("cache_creation_input_tokens", json!(1000)),
        ("cache_read_input_tokens", json!(3000)),
        ("output_tokens", json!(4010)),
    ] {
        assert_eq!(report["totals"][key], expected, "{key}");
    }
    let models = by_key(&read(TEAM, "model").json());
    assert_eq!(models, json!({"gpt-5.5": 1.25, "default": 2.5}));
}

#[test]
fn a_cost_that_is_not_given_is_unknown() {
    for file in [
        "Date,Kind,Model,Tokens,Cost ($)\n2026-03-01T09:00:00Z,Included in Pro,m,15,Included",
        "Date,Kind,Model,Output Tokens,Requests\n2026-03-01T09:00:00Z,Included,m,15,1.5",
        "Date,Kind,Model,Output,Cost\n2026-03-01T09:00:00Z,Included,m,15,-",
        "Date,Kind,Model,Output,Cost\n2026-03-01T09:00:00Z,Included,m,900000,0.00",
    ] {
        let totals = totals(file);
        assert_eq!(totals["calls"], 1, "{file}");
        assert_eq!(totals["unpriced_models"], json!(["m"]), "{file}");
    }
}

#[test]
fn a_file_that_a_spreadsheet_saved_gives_the_same_result() {
    let expected = read(TEAM, "user").json()["rows"].take();
    let european = TEAM.replace(',', ";").replace("1.25", "1,25");
    let utf16 = format!("\u{feff}{}", TEAM.replace(',', "\t"));
    for saved in [
        format!("\u{feff}{}", TEAM.replace('\n', "\r\n")).into_bytes(),
        format!("sep=;\n{}", european.replace(";10000;", ";10.000;")).into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("March\n\n{TEAM},,,,,,,,,,\nTotal,,,,,,,,,,3.75\n").into_bytes(),
        TEAM.replace(".000Z", "")
            .replace("-02T", "-02 ")
            .into_bytes(),
    ] {
        let outcome = read(&saved, "user");
        assert_eq!(outcome.json()["rows"], expected, "{outcome:?}");
    }
}

#[test]
fn a_file_that_cannot_be_trusted_is_refused_with_the_cause() {
    for (file, causes) in [
        (
            TEAM.replace("2026-03-02T10:00:00.000Z", "3/2/2026 10:00"),
            &["line 2", "Date is \"3/2/2026 10:00\""][..],
        ),
        (
            TEAM.replace(",10000,", ",1.00E+04,"),
            &["line 2", "Total Tokens", "no exact whole number"],
        ),
        (TEAM.replace(",0.5", ",0,5"), &["line 3", "12 cells"]),
        (TEAM[..TEAM.find(",15,2").unwrap()].into(), &["line 4"]),
        ("a,b\n1,2\n".into(), &["Date and Model"]),
    ] {
        let error = read(&file, "day").fails(1);
        assert_has(&error, &["usage.csv"]);
        assert_has(&error, causes);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_order_of_columns_does_not_matter(order in Just(Vec::from_iter(0..11)).prop_shuffle()) {
        let file = TEAM.replace("Errored, No", "Errored No");
        let reorder = |line: &str| {
            let cells = Vec::from_iter(line.split(','));
            Vec::from_iter(order.iter().map(|&place: &usize| cells[place])).join(",") + "\n"
        };
        prop_assert_eq!(totals(&String::from_iter(file.lines().map(reorder))), totals(TEAM));
    }
}
