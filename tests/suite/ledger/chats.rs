//! A chat's branches and titles. Titles are read when they are shown, and never stored.

use super::*;

fn title(home: &Home) -> Value {
    report(home, &["--by", "session"])["rows"][0]["title"].clone()
}

fn prompt(content: impl Into<Value>, second: u8) -> Value {
    json!({
        "type": "user",
        "message": {"role": "user", "content": content.into()},
        "timestamp": format!("2026-12-07T08:59:{second:02}.000Z"),
        "sessionId": "s1",
    })
}

#[test]
fn each_call_counts_for_the_branch_that_it_began_on() {
    let on = |id, branch: &str| call(id).with("gitBranch", branch);
    let later_line = on(2, "fix").with("timestamp", "2026-12-07T09:00:05.000Z");
    let home = home_with([on(1, "main"), on(2, "main"), later_line, on(3, "fix")]);
    assert_eq!(
        costs(&home, &["--by", "branch"]),
        json!({"main": 6, "fix": 3})
    );
}

#[test]
fn the_best_and_newest_title_is_shown_and_none_is_stored() {
    let home = home_with([prompt("secret prompt", 0), call(1)]);
    assert_eq!(title(&home), Value::Null);
    for (kind, key, text, shown) in [
        ("summary", "summary", "secret one", "secret one"),
        ("ai-title", "aiTitle", "secret two", "secret two"),
        (
            "custom-title",
            "customTitle",
            "secret\n\u{1b}three",
            "secret \u{fffd}three",
        ),
        ("custom-title", "customTitle", "secret four", "secret four"),
        ("ai-title", "aiTitle", "secret five", "secret four"),
    ] {
        append(
            &home,
            "s1",
            jsonl([json!({"type": kind, key: text, "sessionId": "s1"})]),
        );
        assert_eq!(title(&home), shown);
    }
    let ledger = fs::read(home.path(LEDGER)).unwrap();
    assert!(!String::from_utf8_lossy(&ledger).contains("secret"));
    fs::remove_dir_all(home.path(".claude/projects")).unwrap();
    assert_eq!(title(&home), Value::Null);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_falls_back_to_the_first_words_that_the_user_typed() {
    let blocks = json!([
        {"type": "text", "text": "<ide_opened_file>cart.rs</ide_opened_file>"},
        {"type": "text", "text": "Fix the cart"},
    ]);
    let home = home_with([
        prompt("A caveat", 0).with("isMeta", true),
        prompt("<command-name>/clear</command-name>", 1),
        prompt("<local-command-stdout></local-command-stdout>", 2),
        prompt(json!([{"type": "tool_result", "text": "A result"}]), 3),
        prompt(blocks, 4),
        prompt("Now the tests", 5),
        call(1),
    ]);
    let table = crate::history::in_terminal(&home, "report --source claude --by chat");
    assert_has(&table, &["Fix the cart"]);
}

#[test]
fn head_is_no_branch() {
    let home = home_with([call(1).with("gitBranch", "HEAD")]);
    assert_eq!(
        report(&home, &["--by", "branch"])["rows"][0]["key"],
        "unknown"
    );
}
