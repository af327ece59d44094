//! Tracking and reports, and what their tests share.

mod agentdb;
mod counting;
mod fetching;
pub mod ledger;
mod page;
mod prices;
mod properties;
mod report;
pub mod service;
mod sources;
mod track;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Home, fixture};

pub const FOLDER: &str = ".claude/projects/-work-shop";
pub const LEDGER: &str = ".cursor-usage/ledger.db";
const COUNTS: [&str; 4] = [
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
];

/// A finished call of session `s1` that costs $3: a million input tokens of Sonnet 4.6.
pub fn call(id: impl std::fmt::Display) -> Value {
    json!({
        "type": "assistant",
        "message": {
            "id": format!("msg_{id}"),
            "model": "claude-sonnet-4-6",
            "content": [{"type": "text", "text": "the secret recipe"}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 1_000_000},
        },
        "requestId": format!("req_{id}"),
        "timestamp": "2026-12-07T09:00:00.000Z",
        "cwd": "/work/shop",
        "sessionId": "s1",
    })
}

pub trait With {
    /// The same line with one member set, by a path such as `message.usage.speed`.
    fn with(self, path: &str, value: impl Into<Value>) -> Self;
}

impl With for Value {
    fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        *path
            .split('.')
            .fold(&mut self, |object, key| &mut object[key]) = value.into();
        self
    }
}

pub fn jsonl(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

/// Adds to the transcript of this name in the project's folder.
pub fn append(home: &Home, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
    let path = home.path(&format!("{FOLDER}/{name}.jsonl"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = fs::File::options()
        .create(true)
        .append(true)
        .open(&path)
        .unwrap();
    file.write_all(text.as_ref()).unwrap();
    path
}

pub fn home_with(lines: impl IntoIterator<Item = Value>) -> Home {
    let home = Home::new();
    append(&home, "s1", jsonl(lines));
    home
}

pub fn home_with_sample(name: &str) -> Home {
    let mut home = Home::new();
    home.set("CLAUDE_CONFIG_DIR", fixture("transcripts").join(name));
    home
}

#[track_caller]
pub fn report(home: &Home, args: &[&str]) -> Value {
    let args = [&["report", "--source", "claude", "--json"], args].concat();
    serde_json::from_str(&home.run(&args).ok()).unwrap()
}

#[track_caller]
pub fn cost(home: &Home) -> f64 {
    report(home, &[])["totals"]["cost_usd"].as_f64().unwrap()
}

/// Each row's cost under its key.
#[track_caller]
pub fn costs(home: &Home, args: &[&str]) -> Value {
    by_key(&report(home, args))
}

pub fn by_key(report: &Value) -> Value {
    let rows = report["rows"].as_array().unwrap().iter();
    rows.map(|row| (row["key"].as_str().unwrap(), row["cost_usd"].clone()))
        .collect()
}

/// Runs `track` on the project's transcript of this name.
pub fn track(home: &Home, name: &str, args: &[&str]) -> crate::support::Outcome {
    let path = home.path(&format!("{FOLDER}/{name}.jsonl"));
    home.run(&[&["track", "--session", path.to_str().unwrap()], args].concat())
}
