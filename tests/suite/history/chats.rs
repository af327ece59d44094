//! `--by chat`: titles, ids and long tables.

use super::*;
use crate::costs::service::{Service, ago, event};

#[test]
fn a_chat_has_its_title_its_main_branch_and_its_true_start() {
    let home = two_clients();
    let row = &report(&home, "2026-12 --by chat --session aaaa1")["rows"][0];
    assert_eq!(row["title"], "Fix the checkout");
    assert_eq!(row["branch"], "checkout");
    assert_eq!(row["started"], "2026-11-30T22:10:05Z");
    assert_eq!(row["cost_usd"], 9);
    assert_eq!(report(&home, "--by chat"), report(&home, "--by session"));
    assert_has(
        &run(&home, "2026-12-07 --by chat --csv --tz Asia/Tokyo").ok(),
        &["/work/acme/shop,Fix the checkout,checkout,2026-12-01 07:10:05,"],
    );
}

#[test]
fn a_cursor_chat_is_named_and_placed_by_the_editor() {
    let (cursor, _) = Service::of([event(ago(60_000), 5)]).start();
    let header = json!({
        "composerId": "c1",
        "name": "Tidy the basket",
        "workspaceIdentifier": {"uri": {"fsPath": WORK.folder}},
    });
    let headers = json!({"allComposers": [header]});
    cursor.store("composer.composerHeaders", headers.to_string());
    WORK.add_to(&cursor);
    assert_has(
        &run(&cursor, "--project shop --by chat").ok(),
        &["c1 Tidy the basket", "Together: $8.00"],
    );
}

#[test]
fn only_a_terminal_falls_back_to_the_first_prompt_and_nothing_is_stored() {
    let home = two_clients();
    let prompt = json!({
        "type": "user",
        "message": {"role": "user", "content": "Rename the vault"},
        "sessionId": "cccc",
        "cwd": WORK.folder,
        "timestamp": "2026-12-07T08:59:00Z",
    });
    append(&home, "cccc", jsonl([prompt]));
    let untitled = Work {
        chat: "cccc",
        ..WORK
    };
    untitled.add_to(&home);

    #[cfg(target_os = "linux")]
    assert_has(
        &in_terminal(&home, "report --by chat"),
        &["cccc Rename the vault"],
    );
    for format in ["", "--json", "--csv", "--html page.html"] {
        assert_lacks(&run(&home, &format!("--by chat {format}")).ok(), &["vault"]);
    }
    assert_lacks(&home.read("page.html"), &["vault"]);
    let own_folder = home.path(".cursor-usage");
    for (path, bytes) in contents(&home) {
        if path.starts_with(&own_folder) {
            let bytes = bytes.unwrap_or_default();
            assert_lacks(&String::from_utf8_lossy(&bytes), &["vault", "the merger"]);
        }
    }
}

#[test]
fn a_title_stays_text() {
    let mut home = Home::new();
    WORK.add_to(&home);
    give_title(
        &home,
        WORK.chat,
        "=1+1 <b>\"\u{1b}]0;x\u{7}\u{9b}\u{202e}\r\n,",
    );
    assert_has(&run(&home, "--by chat --csv").ok(), &[",\"'=1+1 <b>\"\""]);
    run(&home, "--html page.html").ok();
    let page = home.read("page.html");
    assert_has(&page, &["=1+1 &lt;b&gt;"]);
    home.set("CLICOLOR_FORCE", "1");
    let formats = ["", "--json", "--csv"];
    let outputs = formats.map(|format| run(&home, &format!("--by chat {format}")).ok());
    for output in outputs.iter().chain([&page]) {
        assert_has(output, &["=1+1"]);
        assert_lacks(output, &["\u{1b}]", "\u{7}", "\u{9b}", "\u{202e}", "\r"]);
    }
}

#[test]
fn short_ids_are_long_enough_to_tell_chats_apart() {
    let home = Home::new();
    for chat in ["session-0001-a", "session-0002-b", "0123456789"] {
        Work { chat, ..WORK }.add_to(&home);
    }
    assert_has(
        &run(&home, "--by chat").ok(),
        &["session-0001 ", "session-0002 ", "01234567 "],
    );
}

#[test]
fn a_table_taller_than_the_terminal_keeps_its_largest_rows_in_view() {
    let mut home = Home::new();
    for number in 1..=60 {
        let work = Work {
            chat: &format!("chat-{number:02}"),
            millions_of_tokens: number,
            ..WORK
        };
        work.add_to(&home);
    }
    assert_has(&run(&home, "--by chat").ok(), &["chat-01"]);

    home.set("LINES", "30");
    let table = run(&home, "--by chat").ok();
    assert!(table.lines().count() < 30, "{table}");
    assert_has(&table, &["chat-60", "others", "$5,490.00", "--all"]);
    for format in ["--all", "--csv", "--json"] {
        let whole = run(&home, &format!("--by chat {format}")).ok();
        assert_has(&whole, &["chat-01"]);
    }
}

#[test]
fn every_format_says_what_a_project_may_lack() {
    let (cursor, _) = Service::of([event(ago(60_000), 5)]).start();
    WORK.add_to(&cursor);
    assert_eq!(report(&cursor, "--project shop")["in_no_project_usd"], 5);
    for format in ["--csv", "--html page.html"] {
        let outcome = run(&cursor, &format!("--project shop {format}"));
        assert_has(
            &outcome.stderr,
            &["$5.00 of calls whose project is not known"],
        );
    }
    let on_a_branch = report(&cursor, "--project shop --branch main");
    assert_eq!(on_a_branch["in_no_project_usd"], Value::Null);
}
