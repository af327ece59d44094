//! The manual's examples run, its links lead somewhere, and its lists are whole.

use std::path::{Path, PathBuf};

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root
        .join("docs")
        .read_dir()
        .unwrap()
        .flatten()
        .map(|entry| entry.path());
    let paths = docs.chain([root.join("README.md"), root.join("CHANGELOG.md")]);
    let pages = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'));
    fenced
        .filter(|(named, _)| *named == language)
        .map(|(_, body)| body)
        .collect()
}

/// An export, two other ledgers, a chat in this folder, and Claude's limits.
fn add_what_the_examples_name(home: &Home) {
    home.write(
        "export.csv",
        "Date,User,Model,Cost\n2026-12-07T09:00:00Z,ada,auto,1.50\n",
    );
    let ledger = std::fs::read(fixture("format-1/ledger.db")).unwrap();
    home.write("laptop/ledger.db", &ledger);
    home.write("desktop/ledger.db", &ledger);

    let call = crate::costs::call(1);
    let call = crate::costs::With::with(call, "cwd", home.root.to_str().unwrap());
    home.write(".claude/projects/here/chat.jsonl", format!("{call}\n"));

    let resets_at = jiff::Timestamp::now().as_second() + 3600;
    let window = serde_json::json!({"used_percentage": 20, "resets_at": resets_at});
    let input = serde_json::json!({"session_id": "a", "rate_limits": {"five_hour": window}});
    run(
        home.command(HOOK).arg("statusline"),
        input.to_string().as_bytes(),
    )
    .ok();
}

#[test]
fn every_command_in_the_manual_runs() {
    let mut count = 0;
    for (path, page) in pages() {
        let mut cursor = Cursor::on("team-requests");
        cursor.reply("/release", 200, serde_json::json!({"tag_name": "v0.0.1"}));
        let session = fixture("transcripts/plain-session/projects/-home-dev-shop")
            .read_dir()
            .unwrap()
            .next();
        let session = std::fs::read(session.unwrap().unwrap().path()).unwrap();
        cursor.write(".claude/projects/-home-dev-shop/session.jsonl", session);
        cursor.set("TRACK_CWD", "/home/dev/shop");
        if cfg!(windows) {
            cursor.set(
                "TRACK_SESSION",
                "~/.claude/projects/-home-dev-shop/session.jsonl",
            );
        }
        add_what_the_examples_name(&cursor);
        for line in blocks(&page, "sh").iter().flat_map(|block| block.lines()) {
            let mut words = line
                .split(['#', '>', '|'])
                .next()
                .unwrap()
                .split_whitespace();
            // `--watch` never ends, and has a test of its own.
            if words.next() == Some("cursor-usage") && !line.contains("--watch") {
                let outcome = cursor.run(&Vec::from_iter(words));
                // Wine has no PowerShell for `doctor` to run the hook through.
                let excused = std::env::var_os("WINEPREFIX").is_some()
                    && outcome.stdout.contains("PowerShell");
                assert!(
                    outcome.code == 0 || excused,
                    "{}: {line}\n{outcome:?}",
                    path.display()
                );
                count += 1;
            }
        }
    }
    assert!(count > 30, "{count}");
}

#[test]
fn the_worked_templates_give_what_the_manual_shows() {
    let page = include_str!("../../docs/advice.md");
    let examples = Vec::from_iter(blocks(page, "jinja").into_iter().zip(blocks(page, "text")));
    assert_eq!(examples.len(), 3);
    for (source, shown) in examples {
        let (home, heading) = (Home::new(), Vec::from_iter(source.split([' ', ','])));
        home.write(&format!(".cursor-usage/templates/{}", heading[1]), source);
        home.run(&["templates", "check"]).ok();
        assert_has(&home.run(&["preview", heading[6]]).ok(), &[shown.trim()]);
    }
}

#[test]
fn every_variable_and_command_is_in_the_manual() {
    fn keys(value: &serde_json::Value) -> Vec<String> {
        value
            .as_object()
            .into_iter()
            .flatten()
            .flat_map(|(key, inner)| [keys(inner), vec![key.clone()]].concat())
            .collect()
    }
    let mut names = Vec::new();
    for scenario in [
        "team-requests",
        "legacy-requests",
        "pro-bonus",
        "enterprise-pooled",
        "bot-wall",
    ] {
        names.extend(keys(&Cursor::on(scenario).usage()));
    }
    for name in names {
        assert!(
            include_str!("../../docs/templates.md").contains(&format!("`{name}`")),
            "{name}"
        );
    }
    let help = Home::new().run(&["--help"]).ok();
    let listed = help
        .split("\n\n")
        .find(|part| part.starts_with("Commands:"))
        .unwrap()
        .lines()
        .skip(1);
    for command in listed
        .filter_map(|line| line[2..].split(' ').next())
        .filter(|name| !["", "help"].contains(name))
    {
        assert!(
            include_str!("../../docs/commands.md").contains(&format!("`{command}")),
            "{command}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_status_line_chained_by_hand_shows_both() {
    let mut home = Home::new();
    home.program("your-status-line", "grep -o total_cost_usd");
    home.copy_program(HOOK);
    let command = r#"input=$(cat); printf %s "$input" | your-status-line;
                     printf %s "$input" | cursor-usage-hook statusline"#;
    let shown = run(
        home.command("sh").args(["-c", command]),
        br#"{"cost": {"total_cost_usd": 2}}"#,
    )
    .ok();
    assert_eq!(shown, "total_cost_usd\n$2.00 session\n");
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.parent().unwrap().join(file)
            };
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(['`', ',', '\'', '?'], "")
                    .replace(' ', "-")
            };
            let has_anchor = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {link}",
                path.display()
            );
        }
    }
}
