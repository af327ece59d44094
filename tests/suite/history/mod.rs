//! Choosing and grouping calls: periods, filters, titles, `--from` and the page for a client.

mod chats;
mod filters;
pub mod foreign;
mod page;
mod periods;
mod properties;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::costs::{append, by_key, call, jsonl};
use crate::support::{Home, assert_has};

/// One call in Claude Code. Its id is made of all its fields.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub chat: &'a str,
    pub folder: &'a str,
    pub branch: &'a str,
    pub model: &'a str,
    pub time: &'a str,
    /// What it costs on Sonnet 4.6, as a multiple of $3.
    pub millions_of_tokens: u64,
}

/// A call of $3.
pub const WORK: Work = Work {
    chat: "aaaa1111-0000",
    folder: "/work/acme/shop",
    branch: "main",
    model: "claude-sonnet-4-6",
    time: "2026-12-07T09:00:00Z",
    millions_of_tokens: 1,
};

impl Work<'_> {
    pub fn add_to(self, home: &Home) {
        let mut line = call([self.chat, self.folder, self.branch, self.model, self.time].concat());
        line["sessionId"] = json!(self.chat);
        line["cwd"] = json!(self.folder);
        line["gitBranch"] = json!(self.branch);
        line["timestamp"] = json!(self.time);
        line["message"]["model"] = json!(self.model);
        line["message"]["usage"]["input_tokens"] = json!(self.millions_of_tokens * 1_000_000);
        append(home, self.chat, jsonl([line]));
    }
}

pub fn give_title(home: &Home, chat: &str, title: &str) {
    let line = json!({"type": "ai-title", "aiTitle": title, "sessionId": chat});
    append(home, chat, jsonl([line]));
}

/// Work for two clients. The shop costs $18 in December and $3 in November, and the blog $30.
pub fn two_clients() -> Home {
    let home = Home::new();
    add_two_clients(&home);
    home
}

pub fn add_two_clients(home: &Home) {
    let in_november = Work {
        time: "2026-11-30T22:10:05Z",
        ..WORK
    };
    let on_a_branch = Work {
        branch: "checkout",
        millions_of_tokens: 2,
        ..WORK
    };
    let in_a_worktree = Work {
        chat: "aaaa2222-0000",
        folder: "/work/acme/shop/.claude/worktrees/search",
        branch: "search",
        time: "2026-12-08T14:30:00Z",
        millions_of_tokens: 3,
        ..WORK
    };
    let for_another_client = Work {
        chat: "bbbb3333-0000",
        folder: "/work/globex/blog",
        branch: "launch",
        model: "claude-opus-4-6",
        millions_of_tokens: 6,
        ..WORK
    };
    for work in [
        in_november,
        WORK,
        on_a_branch,
        in_a_worktree,
        for_another_client,
    ] {
        work.add_to(home);
    }
    give_title(home, "aaaa1111-0000", "Fix the checkout");
    give_title(home, "aaaa2222-0000", "Add product search");
    give_title(home, "bbbb3333-0000", "Announce the merger");
}

/// What a command prints when its output is a terminal.
#[cfg(target_os = "linux")]
pub fn in_terminal(home: &Home, words: &str) -> String {
    let mut script = home.command("/usr/bin/script");
    script
        .env("PROGRAM", crate::support::CLI)
        .env("NO_COLOR", "1");
    script.args(["-qec", &format!("\"$PROGRAM\" {words}"), "/dev/null"]);
    crate::support::run(&mut script, b"").ok()
}

/// Runs `report` with these words.
fn run(home: &Home, words: &str) -> crate::support::Outcome {
    let arguments = Vec::from_iter(["report"].into_iter().chain(words.split_whitespace()));
    home.run(&arguments)
}

#[track_caller]
fn report(home: &Home, words: &str) -> Value {
    serde_json::from_str(&run(home, &format!("--json {words}")).ok()).unwrap()
}

/// Each row's cost under its key.
#[track_caller]
fn costs(home: &Home, words: &str) -> Value {
    by_key(&report(home, words))
}

#[track_caller]
fn total(home: &Home, words: &str) -> f64 {
    report(home, words)["totals"]["cost_usd"].as_f64().unwrap()
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "found {part:?} in:\n{text}");
    }
}

/// Everything in the home: each file's bytes, and `None` for each folder.
fn contents(home: &Home) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = walkdir::WalkDir::new(&home.root).into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths
        .map(|path| (path.clone(), std::fs::read(path).ok()))
        .collect()
}
