//! `--project`, `--branch`, `--model`, `--session` and `--top`.

use super::*;
use crate::costs::service::{Service, ago, event};
use crate::support::{CLI, run as run_program};

#[test]
fn a_project_includes_its_worktrees_and_folders_stay_apart() {
    let home = two_clients();
    assert_eq!(
        costs(&home, "2026-12 --project shop --by branch"),
        json!({"search": 9, "checkout": 6, "main": 3})
    );
    assert_eq!(
        costs(&home, "--project shop --by folder"),
        json!({"/work/acme/shop": 12, "/work/acme/shop/.claude/worktrees/search": 9})
    );
    let worktree = "/work/acme/shop/.claude/worktrees/search";
    for name in ["SHOP", "acme/shop", "/work/acme/shop/", worktree] {
        assert_eq!(total(&home, &format!("--project {name}")), 21.0, "{name}");
    }
    assert_eq!(total(&home, "--project shop --project blog"), 51.0);
}

#[test]
fn a_dot_is_the_repository_that_the_user_is_in() {
    let home = two_clients();
    home.write("code/api/.git/HEAD", "ref: refs/heads/main\n");
    home.write("code/api/src/shop/main.rs", "");
    let folder = home.path("code/api");
    let work = Work {
        chat: "cccc",
        folder: folder.to_str().unwrap(),
        ..WORK
    };
    work.add_to(&home);
    let cost_of = |project: &str| {
        let mut command = home.command(CLI);
        command.current_dir(home.path("code/api/src"));
        command.args(["report", "--json", "--project", project]);
        run_program(&mut command, b"").json()["totals"]["cost_usd"].clone()
    };
    assert_eq!(cost_of("."), 3);
    assert_eq!(cost_of("~/code/api"), 3);
    // The project of that name is meant, not the subfolder.
    assert_eq!(cost_of("shop"), 21);
    assert_has(&run(&home, "--project .").ok(), &["No usage found for"]);
}

#[test]
fn a_name_that_fits_no_project_or_two_is_refused() {
    let home = two_clients();
    let namesake = Work {
        chat: "cccc",
        folder: "/work/globex/shop",
        ..WORK
    };
    namesake.add_to(&home);
    assert_has(
        &run(&home, "--project shop").fails(2),
        &["2 projects", "/work/acme/shop, /work/globex/shop"],
    );
    assert_eq!(total(&home, "--project globex/shop"), 3.0);
    assert_has(&run(&home, "--project sho").fails(2), &["--by project"]);
}

#[test]
fn a_windows_project_is_found_in_either_case() {
    let home = Home::new();
    for (chat, folder) in [("a", r"c:\code\Shop"), ("b", r"C:\code\Shop")] {
        let work = Work {
            chat,
            folder,
            ..WORK
        };
        work.add_to(&home);
    }
    for name in ["shop", r"c:\code\Shop", "C:/code/shop"] {
        assert_eq!(total(&home, &format!("--project {name}")), 6.0, "{name}");
    }
}

#[test]
fn filters_narrow_each_other() {
    let home = two_clients();
    assert_eq!(total(&home, "--branch main"), 6.0);
    assert_eq!(total(&home, "--branch main 2026-12"), 3.0);
    assert_eq!(total(&home, "--model Opus"), 30.0);
    assert_eq!(total(&home, "--model opus --project shop"), 0.0);
    assert_has(
        &run(&home, "--model gpt").fails(2),
        &["claude-opus-4-6, claude-sonnet-4-6"],
    );
    let csv = run(&home, "--csv --by project --branch search").ok();
    assert_has(&csv, &["/work/acme/shop,claude,1,3000000,"]);
    assert_lacks(&csv, &["blog"]);
}

#[test]
fn a_whole_model_id_does_not_take_in_longer_ones() {
    let home = Home::new();
    for model in ["claude-sonnet-4", "claude-sonnet-4-6"] {
        Work { model, ..WORK }.add_to(&home);
    }
    let rows = |name| report(&home, &format!("--by model --model {name}"))["rows"].clone();
    assert_eq!(rows("claude-sonnet-4").as_array().unwrap().len(), 1);
    assert_eq!(rows("sonnet-4").as_array().unwrap().len(), 2);
}

#[test]
fn a_chat_is_named_by_any_start_that_is_its_own() {
    let home = two_clients();
    assert_eq!(total(&home, "--session aaaa1"), 12.0);
    assert_eq!(total(&home, "--chat B"), 30.0);
    // The other chat is not in November, but an id means the same in each period.
    assert_has(
        &run(&home, "2026-11 --session aaaa").fails(2),
        &["aaaa1111-0000, aaaa2222-0000", "more of the id"],
    );
    assert_has(&run(&home, "--session z").fails(2), &["--by chat"]);
}

#[test]
fn top_folds_the_rest_and_loses_nothing() {
    let home = two_clients();
    let chats = report(&home, "--by chat --top 1");
    assert_eq!(by_key(&chats), json!({"bbbb3333-0000": 30, "others": 21}));
    assert_eq!(chats["rows"][1]["folded"], 2);
    assert_eq!(chats["totals"]["cost_usd"], 51);
    assert_eq!(
        costs(&home, "--top 2"),
        json!({"2026-12-07": 39, "2026-12-08": 9, "others": 3})
    );
}

#[test]
fn auto_has_one_name_and_both_hosts_one_total() {
    let mut on_auto = event(ago(60_000), 2);
    on_auto["model"] = json!("default");
    let (cursor, _) = Service::of([on_auto, event(ago(90_000), 5)]).start();
    WORK.add_to(&cursor);
    assert_eq!(total(&cursor, "--model auto"), 2.0);
    for words in ["--by model", "--breakdown", "--by model --csv"] {
        let shown = run(&cursor, words).ok();
        assert_has(&shown, &["Auto"]);
        assert_lacks(&shown, &["default"]);
    }
    assert_has(
        &run(&cursor, "").ok(),
        &["Together: $10.00 (Cursor $7.00, Claude Code $3.00)"],
    );
}

#[test]
fn a_projects_report_says_what_could_not_be_traced() {
    let (cursor, _) = Service::of([event(ago(60_000), 5)]).start();
    WORK.add_to(&cursor);
    assert_has(&run(&cursor, "--project shop").ok(), &["Left out: $5.00"]);
    let untraced = run(&cursor, "--project unattributed --by chat").ok();
    assert_has(&untraced, &["c1", "$5.00"]);
    assert_lacks(&untraced, &["Left out"]);
}

#[test]
fn an_estimate_is_marked() {
    let home = Home::new();
    let newer = Work {
        model: "claude-sonnet-9",
        ..WORK
    };
    newer.add_to(&home);
    assert_has(&run(&home, "").ok(), &["~$", "estimate", "claude-sonnet-9"]);
    assert_has(&run(&home, "--csv").ok(), &[",estimated_models"]);
}

#[test]
fn someone_with_only_claude_code_reads_nothing_of_cursor() {
    for home in [two_clients(), Home::new()] {
        for by in ["day", "project", "branch", "user", "chat"] {
            for format in ["", "--json", "--csv", "--html page.html"] {
                let outcome = run(&home, &format!("--by {by} {format}"));
                assert_eq!(outcome.stderr, "");
                assert_lacks(&outcome.ok(), &["Cursor"]);
            }
        }
        assert_lacks(&home.read("page.html"), &["Cursor"]);
    }
}
