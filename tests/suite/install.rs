//! `install` and `uninstall` keep every byte of the user's files.

use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

pub const HOOKS: &str = ".cursor/hooks.json";
pub const SERVERS: &str = ".cursor/mcp.json";
pub const PLUGIN_RULE: &str = ".cursor/plugins/local/cursor-usage/rules/cursor-usage.mdc";
const THEIRS: &str = "\u{feff}// guards\r\n{\r\n\t\"version\": 1, /* keep */\r\n\t\"hooks\": {\r\n\t\t\"postToolUse\": [\r\n\t\t\t{ \"command\": \"./cursor-usage-hook-notes/standup-reminder.sh\", \"timeout\": 1.50 } // mine\r\n\t\t],\r\n\t\t\"preCompact\": []\r\n\t}\r\n}";

/// The files outside our own folder.
pub fn hosts_files(home: &Home) -> Vec<(String, String)> {
    let files = home
        .files()
        .into_iter()
        .filter(|(path, _)| !path.starts_with(".cursor-usage/"));
    files
        .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
        .collect()
}

#[test]
fn install_shows_the_reading_the_settings_and_the_advice() {
    let cursor = Cursor::on("legacy-requests");
    let shown = cursor.run(&["install"]).ok();
    assert_has(
        &shown,
        &[
            "312 of 500",
            "threshold auto",
            "verbose off",
            "followup off",
            "config set",
            "AskQuestion",
        ],
    );
    let hooks = cursor.read_json(HOOKS);
    assert_eq!(hooks["version"], 1);
    assert_eq!(hooks["hooks"].get(TOOL).is_some(), !cfg!(windows));
    assert!(cursor.path(PLUGIN_RULE).exists() && !cursor.path(SERVERS).exists());
    let before = hosts_files(&cursor);
    assert_has(&cursor.run(&["install"]).ok(), &["Already installed"]);
    assert_eq!(hosts_files(&cursor), before);
}

#[test]
fn with_no_sign_in_it_shows_a_labelled_sample() {
    let home = Home::new();
    assert_has(
        &home.run(&["install"]).ok(),
        &["no Cursor sign-in", "Sample, not your usage", "AskQuestion"],
    );
    assert!(!home.read(CACHE).contains("requests"));
    home.run(&["uninstall", "--purge"]).ok();
    assert_eq!(home.root.read_dir().unwrap().count(), 0);
}

#[test]
fn the_users_bytes_survive_and_come_back() {
    let home = Home::new();
    home.write(HOOKS, THEIRS);
    let diff = home.run(&["install", "--dry-run", "--mcp"]).ok();
    assert_has(
        &diff,
        &["+++ ~", "+ \"sessionStart\": [", "nothing was written"],
    );
    assert_eq!(home.files().len(), 1);

    home.run(&["install", "--mcp", "--every-tool"]).ok();
    let installed = home.read(HOOKS);
    let mut rest = installed.chars();
    assert!(
        THEIRS.chars().all(|theirs| rest.any(|c| c == theirs)),
        "{installed}"
    );
    assert!(!installed.replace("\r\n", "").contains('\n'));
    assert!(
        home.files()
            .iter()
            .any(|(path, bytes)| path.contains("backups/hooks.json") && bytes == THEIRS.as_bytes())
    );
    home.run(&["uninstall"]).ok();
    assert_eq!(hosts_files(&home), [(HOOKS.into(), THEIRS.into())]);
}

#[test]
fn edits_made_after_installing_outlive_the_uninstall() {
    let home = Home::new();
    home.write(HOOKS, THEIRS);
    home.run(&["install", "--every-tool"]).ok();
    home.write(HOOKS, home.read(HOOKS).replace("// guards", "// new words"));
    home.write(PLUGIN_RULE, "my own rule");
    assert_has(&home.run(&["install"]).ok(), &["left as it is"]);
    home.run(&["uninstall"]).ok();
    assert_eq!(
        home.read(HOOKS),
        THEIRS.replace("// guards", "// new words")
    );
    assert_eq!(home.read(PLUGIN_RULE), "my own rule");
}

#[test]
fn a_moved_program_is_found_and_the_users_edits_stay() {
    let home = Home::new();
    let entry =
        json!({"command": "A=1 '/old place/cursor-usage-hook'", "timeout": 9, "matcher": "Shell"});
    let other = json!({"command": "guard --allow cursor-usage-hook"});
    home.write(
        HOOKS,
        json!({"version": 1, "hooks": {TOOL: [entry, other]}}).to_string(),
    );
    home.write(SERVERS, r#"{"mcpServers": {"usage": {"command": "/old/cursor-usage", "args": ["mcp"], "env": {"A": "b"}}}}"#);
    home.run(&["install"]).ok();
    let hooks = home.read_json(HOOKS);
    let command = format!(
        "A=1 {}",
        hooks["hooks"][START][0]["command"].as_str().unwrap()
    );
    assert_eq!(
        hooks["hooks"][TOOL],
        json!([{"command": command, "timeout": 9, "matcher": "Shell"}, other])
    );
    let server = &home.read_json(SERVERS)["mcpServers"]["usage"];
    assert!(
        std::path::Path::new(server["command"].as_str().unwrap()).is_file()
            && server["env"]["A"] == "b"
    );
    home.run(&["uninstall"]).ok();
    assert_eq!(home.read_json(HOOKS)["hooks"], json!({TOOL: [other]}));
}

#[test]
fn what_cannot_be_parsed_is_refused_before_anything_is_written() {
    let too_large = format!("{{{}}}", " ".repeat(8 << 20));
    let hooks = [
        "{\"hooks\": {",
        "[]",
        "null",
        r#"{"hooks": []}"#,
        r#"{"hooks": {"preCompact": {}}}"#,
        r#"{"hooks": {}, "hooks": {}}"#,
        "{'hooks': {}}",
        &too_large,
    ];
    let cases = hooks.map(|text| (HOOKS, text.as_bytes())).into_iter();
    for (file, content) in cases.chain([
        (HOOKS, &b"\xFF\xFE{\0}\0"[..]),
        (SERVERS, br#"{"mcpServers": 1}"#),
    ]) {
        let home = Home::new();
        home.write(file, content);
        let before = home.files();
        assert_has(
            &home.run(&["install", "--mcp"]).fails(1),
            &[&file[8..], "; "],
        );
        assert!(home.files() == before);
    }
}

#[cfg(unix)]
#[test]
fn links_and_modes_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::new();
    let real = home.write("dotfiles/hooks.json", "{}\n");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    std::fs::create_dir(home.path(".cursor")).unwrap();
    symlink("../dotfiles/hooks.json", home.path(HOOKS)).unwrap();
    symlink("../dotfiles/not-yet.json", home.path(SERVERS)).unwrap();
    for (command, installed) in [(&["install", "--mcp"][..], true), (&["uninstall"], false)] {
        home.run(command).ok();
        assert!(home.path(HOOKS).is_symlink() && home.path(SERVERS).is_symlink());
        assert_eq!(
            (
                home.mode(HOOKS),
                home.read(HOOKS) != "{}\n",
                home.path(SERVERS).exists()
            ),
            (0o640, installed, installed)
        );
    }
}

fn layouts() -> impl Strategy<Value = String> {
    let gap = || {
        prop::sample::select(vec![
            "",
            " ",
            "\n",
            "\r\n\t",
            "\n\n    ",
            " /* c */ ",
            " // c\n",
        ])
    };
    let member = prop::sample::subsequence(vec!["stop", START, PROMPT, TOOL], 0..4);
    (prop::collection::vec(gap(), 9), member, any::<[bool; 4]>()).prop_map(
        |(g, events, [bom, version, filled, comma])| {
            let entry = if filled {
                format!("{}{{\"command\":\"x\"}}", g[0])
            } else {
                String::new()
            };
            let lists = events
                .iter()
                .map(|event| format!("{}\"{event}\":{}[{entry}{}]", g[1], g[2], g[3]));
            let (bom, version) = (
                if bom { "\u{feff}" } else { "" },
                if version { "\"version\":1," } else { "" },
            );
            let (lists, comma) = (
                Vec::from_iter(lists).join(","),
                if comma { "," } else { "" },
            );
            format!(
                "{bom}{}{{{}{version}\"hooks\":{{{lists}{}}}{comma}{}}}{}",
                g[4], g[5], g[6], g[7], g[8]
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_file_is_given_back_or_never_touched(text in layouts(), mutations in prop::option::of(mutations())) {
        let (home, bytes) = (Home::new(), mutated(text.as_bytes(), &mutations.clone().unwrap_or_default()));
        home.write(HOOKS, &bytes);
        let install = home.run(&["install"]);
        prop_assert!(install.code == 0 || (install.code == 1 && mutations.is_some()), "{install:?}");
        if install.code == 0 {
            let installed = home.read(HOOKS);
            prop_assert_eq!(installed.matches(" c").count(), String::from_utf8_lossy(&bytes).matches(" c").count());
            let root = jsonc_parser::cst::CstRootNode::parse(&installed, &Default::default()).unwrap().object_value();
            let entries = root.and_then(|root| root.object_value("hooks")?.array_value(PROMPT));
            prop_assert!(entries.unwrap().to_string().contains("cursor-usage-hook"));
            home.run(&["install", "--every-tool"]).ok();
            home.run(&["uninstall"]).ok();
        }
        prop_assert_eq!(&home.files()[HOOKS], &bytes);
    }

    #[test]
    fn without_a_receipt_uninstall_still_keeps_every_comment(text in layouts()) {
        let home = Home::new();
        home.write(HOOKS, &text);
        home.run(&["install"]).ok();
        std::fs::remove_dir_all(home.path(".cursor-usage")).unwrap();
        home.run(&["uninstall"]).ok();
        let left = home.read(HOOKS);
        let kept = |text: &str| [" c", "\"x\"", "cursor-usage"].map(|part| text.matches(part).count());
        prop_assert_eq!(kept(&left), kept(&text), "{}", left);
    }
}
