//! A project is a repository, with its subfolders and worktrees.

use std::path::Path;

use super::*;

fn home_with_sessions_in(folders: &[&str]) -> Home {
    let home = Home::new();
    add_sessions(&home, folders);
    home
}

fn add_sessions(home: &Home, folders: &[&str]) {
    for (number, folder) in folders.iter().enumerate() {
        let session = format!("s{number}");
        let line = call(number)
            .with("cwd", *folder)
            .with("sessionId", &*session);
        append(home, &session, jsonl([line]));
    }
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn claude_codes_worktrees_belong_to_their_repository_even_if_never_seen() {
    let home = home_with_sessions_in(&[
        "/gone/shop",
        "/gone/shop/.claude/worktrees/brisk-otter",
        "/gone/shop/.claude/worktrees/calm-heron/src",
    ]);
    assert_eq!(costs(&home, &["--by", "project"]), json!({"/gone/shop": 9}));
    assert_eq!(
        costs(&home, &["--by", "folder"]).as_object().unwrap().len(),
        3
    );
}

#[test]
fn the_case_of_a_drive_letter_splits_nothing() {
    let home = home_with_sessions_in(&[r"q:\work\shop", r"Q:\work\shop"]);
    for by in ["project", "folder"] {
        assert_eq!(costs(&home, &["--by", by]), json!({r"Q:\work\shop": 6}));
    }
}

#[test]
fn a_project_stays_whole_after_its_worktree_is_deleted() {
    let home = Home::new();
    let shop = home.path("shop");
    let worktree = home.path("shop-fix");
    let data = "shop/.git/worktrees/shop-fix";
    home.write(
        "shop-fix/.git",
        format!("gitdir: {}\n", text(&home.path(data))),
    );
    home.write(&format!("{data}/gitdir"), text(&worktree.join(".git")));
    home.write(&format!("{data}/commondir"), "../..\n");
    add_sessions(
        &home,
        &[text(&shop), text(&shop.join("web")), text(&worktree)],
    );
    let whole = json!({text(&dunce::canonicalize(&shop).unwrap()): 9});
    assert_eq!(costs(&home, &["--by", "project"]), whole);

    fs::remove_dir_all(&worktree).unwrap();
    // The worktree's transcript is read again from its start.
    let transcript = append(&home, "s2", "");
    fs::write(
        &transcript,
        fs::read_to_string(&transcript).unwrap().trim_end(),
    )
    .unwrap();
    assert_eq!(costs(&home, &["--by", "project"]), whole);
}
