//! Chats get their title, project and parent from the editor's database.

use std::fs;

use serde_json::{Value, json};

use super::event_with;
use crate::costs::LEDGER;
use crate::costs::service::*;
use crate::support::Cursor;

/// A user whose chats cost $1, $2, $4 and so on.
fn with_chats(ids: &[&str]) -> Cursor {
    let call =
        |(id, n): (&&str, u32)| event_with(ago(DAY + i64::from(n)), 1 << n, "conversationId", *id);
    Service::of(ids.iter().zip(0..).map(call)).start().0
}

fn header(title: &str, folder: &str) -> Value {
    json!({"name": title, "workspaceIdentifier": {"uri": {"fsPath": folder}}})
}

fn subagent_of(parent: &str) -> Value {
    json!({"subagentInfo": {"parentComposerId": parent}})
}

/// Adds a chat as current versions of the editor do.
fn add_header(cursor: &Cursor, id: &str, workspace: &str, header: Value) {
    let database = cursor.database();
    let create = "CREATE TABLE IF NOT EXISTS composerHeaders \
                  (composerId TEXT PRIMARY KEY, workspaceId TEXT, value BLOB)";
    database.execute_batch(create).unwrap();
    let values = (id, workspace, header.to_string().into_bytes());
    let insert = "REPLACE INTO composerHeaders VALUES (?, ?, ?)";
    database.execute(insert, values).unwrap();
}

fn titles(cursor: &Cursor) -> Value {
    let report = fetch(cursor, &["--json", "--by", "session"]).json();
    let rows = report["rows"].as_array().unwrap().iter();
    rows.map(|row| (row["key"].as_str().unwrap(), row["title"].clone()))
        .collect()
}

#[test]
fn each_layout_gives_a_title_and_a_project() {
    let cursor = with_chats(&["table", "list", "whole", "by-workspace", "absent"]);
    assert_eq!(cost_by(&cursor, "project"), json!({"unattributed": 31}));

    add_header(&cursor, "table", "", header("Fix the\ncart", "/gone/shop"));
    let mut listed = header("Café menu", r"q:\gone\api");
    listed["composerId"] = "list".into();
    let list = json!({"allComposers": [null, listed]});
    cursor.store("composer.composerHeaders", list.to_string());
    let database = cursor.database();
    let create = "CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)";
    database.execute_batch(create).unwrap();
    let whole = header("\u{1b}[2JWipe", r"Q:\gone\api").to_string();
    let insert = "INSERT INTO cursorDiskKV VALUES ('composerData:whole', ?)";
    database.execute(insert, [whole]).unwrap();
    add_header(&cursor, "by-workspace", "a1", json!({}));
    let workspace = cursor.config_path("Cursor/User/workspaceStorage/a1");
    fs::create_dir_all(&workspace).unwrap();
    let folder = r#"{"folder": "file:///gone/my%20notes"}"#;
    fs::write(workspace.join("workspace.json"), folder).unwrap();
    let before = fs::read(cursor.database_path()).unwrap();

    assert_eq!(
        cost_by(&cursor, "project"),
        json!({"/gone/shop": 1, r"Q:\gone\api": 6, "/gone/my notes": 8, "unattributed": 16})
    );
    let expected = json!({
        "table": "Fix the cart", "list": "Café menu", "whole": "\u{fffd}[2JWipe",
        "by-workspace": null, "absent": null,
    });
    assert_eq!(titles(&cursor), expected);
    assert_eq!(fs::read(cursor.database_path()).unwrap(), before);
    let ledger = fs::read(cursor.path(LEDGER)).unwrap();
    assert!(!String::from_utf8_lossy(&ledger).contains("Fix the"));
}

#[test]
fn a_subagents_calls_belong_to_the_chat_that_the_user_started() {
    let cursor = with_chats(&["main", "helper", "helpers-helper", "loop"]);
    add_header(&cursor, "main", "", header("Main", "/gone/shop"));
    add_header(&cursor, "helper", "", subagent_of("main"));
    add_header(&cursor, "helpers-helper", "", subagent_of("helper"));
    add_header(&cursor, "loop", "", subagent_of("loop"));
    assert_eq!(cost_by(&cursor, "session"), json!({"main": 7, "loop": 8}));
    let one_chat = fetch(&cursor, &["--json", "--session", "mai"]).json();
    assert_eq!(one_chat["totals"]["cost_usd"], 7);

    let forget = "DROP TABLE composerHeaders";
    cursor.database().execute_batch(forget).unwrap();
    let projects = json!({"/gone/shop": 7, "unattributed": 8});
    assert_eq!(cost_by(&cursor, "project"), projects);
}

#[test]
fn worktrees_that_are_gone_belong_to_their_repository() {
    let folders = [
        "/gone/shop",
        "/gone/.cursor/worktrees/shop/abc/src",
        "/gone/.cursor/worktrees/api/abc",
        "/gone/.cursor/worktrees/api/xyz",
    ];
    let ids = ["a", "b", "c", "d"];
    let cursor = with_chats(&ids);
    for (id, folder) in ids.into_iter().zip(folders) {
        add_header(&cursor, id, "", header("", folder));
    }
    let projects = json!({"/gone/shop": 3, "/gone/.cursor/worktrees/api": 12});
    assert_eq!(cost_by(&cursor, "project"), projects);
    assert_eq!(cost_by(&cursor, "folder")[folders[1]], 2);
}

#[test]
fn a_deleted_worktree_that_fits_two_repositories_is_billed_to_neither() {
    let cursor = with_chats(&["at-home", "beside-it", "deleted"]);
    let beside = cursor.path(".cursor/worktrees/web/abc");
    let data = cursor.path("globex/web/.git/worktrees/abc");
    let link = format!("gitdir: {}", data.display());
    let link = cursor.write(".cursor/worktrees/web/abc/.git", link);
    cursor.write(
        "globex/web/.git/worktrees/abc/gitdir",
        link.to_str().unwrap(),
    );
    cursor.write("globex/web/.git/worktrees/abc/commondir", "../..");
    let deleted = beside.with_file_name("xyz");
    add_header(&cursor, "at-home", "", header("", "/gone/acme/web"));
    add_header(
        &cursor,
        "beside-it",
        "",
        header("", beside.to_str().unwrap()),
    );
    add_header(
        &cursor,
        "deleted",
        "",
        header("", deleted.to_str().unwrap()),
    );

    let report = fetch(&cursor, &["--json", "--project", "globex/web"]).json();
    assert_eq!(report["totals"]["cost_usd"], 2);
    assert_eq!(report["in_no_project_usd"], 4);
}

#[test]
fn a_worktree_stays_with_its_repository_after_it_is_deleted() {
    let cursor = with_chats(&["a"]);
    let worktree = cursor.path(".cursor/worktrees/other-name/abc");
    let data = cursor.path("shop/.git/worktrees/abc");
    let link = format!("gitdir: {}", data.display());
    let link = cursor.write(".cursor/worktrees/other-name/abc/.git", link);
    cursor.write("shop/.git/worktrees/abc/gitdir", link.to_str().unwrap());
    cursor.write("shop/.git/worktrees/abc/commondir", "../..");
    add_header(&cursor, "a", "", header("", worktree.to_str().unwrap()));

    let first = cost_by(&cursor, "project");
    let project = first.as_object().unwrap().keys().next().unwrap();
    assert!(project.ends_with("shop"), "{project}");
    fs::remove_dir_all(worktree).unwrap();
    assert_eq!(cost_by(&cursor, "project"), first);
}

#[test]
fn another_layout_only_leaves_chats_unnamed() {
    let cursor = with_chats(&["a", "b", "c"]);
    add_header(
        &cursor,
        "a",
        "../up",
        json!({"name": 7, "workspaceIdentifier": "x"}),
    );
    add_header(&cursor, "b", "", json!("text"));
    cursor.store("composer.composerHeaders", "{");
    let create = "CREATE TABLE cursorDiskKV (other)";
    cursor.database().execute_batch(create).unwrap();
    assert_eq!(totals(&cursor), (3, 7.0));
    assert_eq!(titles(&cursor), json!({"a": null, "b": null, "c": null}));
}
