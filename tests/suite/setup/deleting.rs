//! Uninstalling, purging and pruning delete only what we made.

use std::time::{Duration, SystemTime};

use serde_json::json;

use super::SETTINGS;
use crate::install::HOOKS;
use crate::support::*;

const MONTH_AND_A_DAY: u64 = 31 * 86_400;
/// A user's files, with names that are near to ours.
const THEIRS: [&str; 8] = [
    "shared/backups/db.bak",
    "shared/chats/notes.json",
    "shared/locks/door",
    "shared/prices.json",
    "shared/receipts/0123456789abcdef.pdf",
    "shared/stamps/notice-of-sale.pdf",
    "shared/templates/nginx.conf.j2",
    "shared/thesis.txt",
];

fn age(home: &Home, file: &str, seconds: u64) {
    let then = SystemTime::now() - Duration::from_secs(seconds);
    let opened = std::fs::File::options().write(true).open(home.path(file));
    opened.unwrap().set_modified(then).unwrap();
}

#[test]
fn a_command_that_the_user_chained_with_ours_stays() {
    let home = Home::new();
    let chained = json!({"command": "cursor-usage-hook && ./audit.sh"});
    let hooks = json!({"stop": [chained], START: [{"command": "cursor-usage-hook 2>&1"}]});
    home.write(HOOKS, json!({"version": 1, "hooks": hooks}).to_string());
    assert_has(
        &home.run(&["uninstall"]).ok(),
        &["under stop", "left for you to edit"],
    );
    assert_eq!(home.read_json(HOOKS)["hooks"], json!({"stop": [chained]}));
}

#[test]
fn purge_deletes_our_files_and_a_dry_run_names_each() {
    let mut cursor = Cursor::on("pro-bonus");
    for file in THEIRS {
        cursor.write(file, "{}");
    }
    cursor.write(SETTINGS, "{}");
    cursor.set("CURSOR_USAGE_HOME", "~/shared");
    for command in [
        "install",
        "templates eject",
        "budget set 5 --period day",
        "doctor --confirm",
    ] {
        cursor.run(&Vec::from_iter(command.split(' '))).ok();
    }
    let in_folder = || {
        Vec::from_iter(
            cursor
                .files()
                .into_keys()
                .filter(|path| path.starts_with("shared/")),
        )
    };
    let before = in_folder();
    let dry_run = cursor.screen("uninstall --purge --dry-run");
    assert_eq!(in_folder(), before);
    for file in &before {
        let is_named = dry_run.contains(&format!("would delete ~/{file}\n"));
        assert_eq!(is_named, !THEIRS.contains(&file.as_str()), "{file}");
    }
    cursor
        .run(&["uninstall", "--purge", "--project", "."])
        .fails(2);
    cursor.run(&["uninstall", "--purge"]).ok();
    assert_eq!(in_folder(), THEIRS);
}

#[cfg(unix)]
#[test]
fn nothing_is_deleted_through_a_link() {
    for (link, file) in [
        (".cursor-usage/templates", "dotfiles/custom.md.j2"),
        (".cursor-usage/chats", "dotfiles/0123456789abcdef.json"),
        (".cursor-usage", "dotfiles/store.json"),
    ] {
        let home = Home::new();
        home.write(file, "{}");
        age(&home, file, MONTH_AND_A_DAY);
        std::fs::create_dir_all(home.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(home.path("dotfiles"), home.path(link)).unwrap();
        home.run(&["refresh"]);
        assert_has(&home.run(&["uninstall", "--purge"]).ok(), &["it is a link"]);
        assert!(home.path(file).exists(), "{file}");
    }
}

#[test]
fn pruning_takes_only_our_old_files() {
    let mut home = Home::new();
    home.set("CURSOR_USAGE_HOME", "~/shared");
    let old = [
        "shared/chats/0123456789abcdef.json",
        "shared/backups/a.json.20260101.00000000.bak",
    ];
    for file in THEIRS.into_iter().chain(old) {
        home.write(file, "{}");
        age(&home, file, MONTH_AND_A_DAY);
    }
    let recent = |number| format!("shared/backups/hooks.json.20270101.0000000{number}.bak");
    for minutes_old in 0..7 {
        home.write(&recent(minutes_old), "{}");
        age(&home, &recent(minutes_old), minutes_old * 60);
    }
    home.run(&["refresh"]);
    assert!(THEIRS.iter().all(|file| home.path(file).exists()));
    assert!(old.iter().all(|file| !home.path(file).exists()));
    let kept = (0..7).filter(|number| home.path(&recent(*number)).exists());
    assert!(kept.eq(0..5));
}

#[test]
fn uninstall_says_what_optimize_still_has_applied() {
    let home = Home::new();
    home.write(SETTINGS, r#"{"hooks":{"Stop":[]}}"#);
    home.run(&["optimize", "apply", "compact"]).ok();
    let applied = home.read(SETTINGS);
    home.run(&["install"]).ok();
    assert_has(&home.run(&["uninstall"]).ok(), &["optimize undo compact"]);
    assert_eq!(home.read(SETTINGS), applied);
}

#[test]
fn a_purge_gives_back_a_replaced_setting_and_names_the_accounts_that_it_leaves() {
    let home = Home::new();
    let own = r#"{"autoCompactWindow": 500000}"#;
    let in_account = |folder: &str, words: &str| {
        let mut command = home.command(CLI);
        command.env("CLAUDE_CONFIG_DIR", home.path(folder));
        run(command.args(words.split(' ')), b"").ok()
    };
    for folder in [".claude", "work"] {
        home.write(&format!("{folder}/settings.json"), own);
        in_account(folder, "install");
        in_account(folder, "optimize apply compact --replace");
    }
    let said = in_account(".claude", "uninstall --purge");
    assert_eq!(home.read(".claude/settings.json"), own);
    assert_has(&said, &["takes `compact` back", "The hook is still in ~"]);

    let said = in_account("work", "uninstall --purge");
    assert_eq!(home.read("work/settings.json"), own);
    assert!(!said.contains("still in"));
    assert!(!home.path(".cursor-usage").exists());
}
