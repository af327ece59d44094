//! `--from`: exports, Claude Code folders and other machines' ledgers.

use super::*;
use crate::costs::LEDGER;
use crate::costs::service::{Service, ago, event};

const HEADER: &str = "Date,User,Kind,Model,Max Mode,Input (w/ Cache Write),\
                      Input (w/o Cache Write),Cache Read,Output Tokens,Total Tokens";

/// Invented rows, in the layout that ends with this column.
pub fn export(last_column: &str, cells: [&str; 3]) -> String {
    let [first, second, third] = cells;
    format!(
        "{HEADER},{last_column}\n\
         2026-12-01T10:00:00.000Z,ana,Included,auto,No,0,100,800,100,1000,{first}\n\
         2026-12-02T10:00:00.000Z,bo,On-Demand,gpt-5.5,No,0,200,1600,200,2000,{second}\n\
         2026-12-03T10:00:00.000Z,ana,Included,gpt-5.5,No,0,10,80,10,100,{third}\n"
    )
}

/// Copies a machine's ledger, once it is up to date.
fn copy_ledger(machine: &Home, to: &Home, name: &str) {
    run(machine, "").ok();
    to.write(name, std::fs::read(machine.path(LEDGER)).unwrap());
}

#[test]
fn a_teams_export_is_summed_by_user_and_nothing_is_written() {
    let home = Home::new();
    home.write("team.csv", export("Cost", ["0.50", "4.00", "0.25"]));
    let before = contents(&home);
    let team = report(&home, "--from team.csv --by user");
    assert_eq!(by_key(&team), json!({"bo": 4, "ana": 0.75}));
    assert_eq!(team["totals"]["on_demand_usd"], 4);
    assert_eq!(total(&home, "--from team.csv 2026-12-03"), 0.25);
    assert_eq!(total(&home, "--from team.csv --model auto"), 0.5);
    assert_eq!(total(&home, "--from team.csv --source claude"), 0.0);
    assert_eq!(contents(&home), before);
}

#[test]
fn a_cost_that_is_not_given_is_never_zero() {
    let home = Home::new();
    home.write("requests.csv", export("Requests", ["1", "2.5", "4"]));
    let table = run(&home, "--from requests.csv --by user").ok();
    assert_has(&table, &["5 unpriced █", "2.5 unpriced █", "unknown"]);
    assert!(table.find("ana") < table.find("bo "), "{table}");
    let rows = &report(&home, "--from requests.csv --by user")["rows"];
    assert_eq!(rows[0]["cost_usd"], Value::Null);
    assert_has(
        &run(&home, "--from requests.csv --by user --csv").ok(),
        &["ana,cursor,2,110,110,0,880,88.9,,,Auto gpt-5.5,5"],
    );
    run(&home, "--from requests.csv --html page.html").ok();
    let page = home.read("page.html");
    assert!(
        page.find("6.5 requests") < page.find("1 request<"),
        "{page}"
    );
    assert_has(&page, &["6.5 requests", "By user"]);
    assert_lacks(&(table + &page), &["$0"]);

    home.write("some.csv", export("Cost", ["0.50", "4.00", "-"]));
    let table = run(&home, "--from some.csv --by user").ok();
    assert_has(&table, &["≥$0.50", "≥$4.50", "leaves out 1 call"]);
}

#[test]
fn a_call_in_two_exports_counts_once_with_its_cost() {
    let home = Home::new();
    home.write("a.csv", export("Cost", ["0.50", "4.00", "-"]));
    home.write("b.csv", export("Cost", ["Included", "4.00", "0.25"]));
    for words in ["--from a.csv --from b.csv", "--from b.csv --from a.csv"] {
        let totals = &report(&home, words)["totals"];
        assert_eq!(totals["calls"], 3);
        assert_eq!(totals["cost_usd"], 4.75);
    }
}

#[test]
fn a_call_in_an_export_and_in_a_ledger_counts_once() {
    let time: jiff::Timestamp = "2026-12-02T10:00:00Z".parse().unwrap();
    let mut call = event(time.as_millisecond(), 4);
    call["model"] = json!("gpt-5.5");
    call["tokenUsage"] = json!({"inputTokens": 200, "cacheReadTokens": 1600, "outputTokens": 200});
    let (machine, _) = Service::of([call]).start();
    let home = Home::new();
    copy_ledger(&machine, &home, "ledger.db");
    home.write("a.csv", export("Cost", ["0.50", "4.00", "0.25"]));
    assert_eq!(total(&home, "--from a.csv --from ledger.db"), 4.75);
}

#[test]
fn two_machines_add_up_and_what_both_have_counts_once() {
    let in_both = event(ago(60_000), 5);
    let (laptop, _) = Service::of([in_both.clone()]).start();
    add_two_clients(&laptop);
    let (desktop, _) = Service::of([in_both, event(ago(30_000), 2)]).start();
    WORK.add_to(&desktop);
    let only_there = Work {
        chat: "dddd",
        ..WORK
    };
    only_there.add_to(&desktop);

    let home = Home::new();
    copy_ledger(&laptop, &home, "laptop/ledger.db");
    copy_ledger(&desktop, &home, "desktop copy");
    let before = contents(&home);
    let arguments = ["report", "--from", "laptop", "--from", "desktop copy"];
    assert_has(
        &home.run(&arguments).ok(),
        &["Together: $61.00 (Cursor $7.00, Claude Code $54.00)"],
    );
    assert_eq!(contents(&home), before);
}

#[test]
fn a_project_is_one_though_each_machine_has_its_own_home() {
    let home = Home::new();
    for (chat, folder) in [
        ("laptop", "/Users/ana/code/shop"),
        ("desktop", r"C:\Users\Ana\code\shop"),
        ("other", "/Users/ana/code/blog"),
    ] {
        let work = Work {
            chat,
            folder,
            ..WORK
        };
        work.add_to(&home);
    }
    for name in ["shop", "/Users/ana/code/shop"] {
        let words = format!("--from .claude --project {name}");
        assert_eq!(total(&home, &words), 6.0, "{name}");
    }
    assert_eq!(
        costs(&home, "--from .claude --by project"),
        json!({"/Users/ana/code/shop": 6, "/Users/ana/code/blog": 3})
    );
    let folders = costs(&home, "--from .claude --by folder");
    assert_eq!(folders[r"C:\Users\Ana\code\shop"], 3);
    run(&home, "--from .claude --project shop --html page.html").ok();
    assert_has(&home.read("page.html"), &["By branch"]);
}

#[test]
fn a_folder_is_read_in_place_of_the_users_own_history() {
    let other = two_clients();
    let home = Home::new();
    let own = Work {
        chat: "mine",
        ..WORK
    };
    own.add_to(&home);
    home.run(&["budget", "set", "9", "--period", "month"]).ok();
    let before = [contents(&home), contents(&other)];

    let folder = other.path(".claude");
    let folder = folder.to_str().unwrap();
    let words = ["report", "--by", "chat", "--from", folder, "--from", folder];
    let table = home.run(&words).ok();
    assert_has(&table, &["Fix the checkout", "$51.00"]);
    assert_lacks(&table, &["mine"]);
    assert_eq!([contents(&home), contents(&other)], before);
}

#[test]
fn a_path_that_cannot_be_used_fails_the_whole_report() {
    let home = Home::new();
    home.write("good.csv", export("Cost", ["1", "1", "1"]));
    home.write("empty/notes.txt", "Dear diary");
    for (path, cause) in [
        ("gone.csv", "could not read gone.csv"),
        ("empty", "empty holds no transcripts"),
        ("empty/notes.txt", "notes.txt"),
    ] {
        let outcome = run(&home, &format!("--from good.csv --from {path}"));
        assert_has(&outcome.fails(1), &[cause]);
    }
    let outcome = run(&home, "--from good.csv --html good.csv");
    assert_has(&outcome.fails(2), &["also given to --from"]);
}

#[test]
fn a_page_never_replaces_a_ledger() {
    let home = Home::new();
    copy_ledger(&two_clients(), &home, "laptop/ledger.db");
    let outcome = run(&home, "--from laptop --html laptop/ledger.db");
    assert_has(&outcome.fails(2), &["is a database"]);
}

#[test]
fn an_export_whose_seconds_a_spreadsheet_dropped_counts_once_beside_its_original() {
    let home = Home::new();
    let export = export("Cost", ["0.50", "4.00", "0.25"]);
    home.write("a.csv", export.replace(":00.000Z", ":41.250Z"));
    home.write("b.csv", export.replace(":00.000Z", ""));
    assert_eq!(total(&home, "--from a.csv --from b.csv"), 4.75);
}

#[test]
fn what_went_on_a_users_own_key_is_not_what_cursor_debited() {
    let home = Home::new();
    let export = export("Cost", ["0.50", "4.00", "0.25"]);
    home.write("a.csv", export.replace("On-Demand", "User API Key"));
    let report = report(&home, "--from a.csv");
    assert_eq!(report["totals"]["cost_usd"], 0.75);
    assert_has(&report["warnings"].to_string(), &["$4.00", "own API keys"]);
}
