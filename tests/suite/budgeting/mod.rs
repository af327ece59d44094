//! Budgets that warn and stop, in both hosts, and the worker that keeps their figures.

mod claude;
mod cursor;
mod on_demand;
mod real_claude_code;
mod ways_out;
mod worker;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::budgets::budget;
use crate::support::*;

const SUBMIT: &str = "UserPromptSubmit";
const STEP: &str = "PostToolBatch";

fn home_at_noon() -> Home {
    let mut home = Home::new();
    home.move_to_noon();
    home
}

/// A Claude Code chat, played by writing its transcript and firing its events.
struct Chat<'a> {
    home: &'a Home,
    id: String,
    transcript: PathBuf,
}

impl<'a> Chat<'a> {
    fn new(home: &'a Home, id: &str) -> Self {
        Self::in_account(home, ".claude", id)
    }

    fn in_account(home: &'a Home, folder: &str, id: &str) -> Self {
        let transcript = home.write(&format!("{folder}/projects/-shop/{id}.jsonl"), "");
        let id = id.into();
        Self {
            home,
            id,
            transcript,
        }
    }

    /// Makes a call that costs $3.
    fn call(&self) {
        self.call_at(Timestamp::now());
    }

    fn call_at(&self, time: Timestamp) {
        self.log("claude-sonnet-4-6", json!({"output_tokens": 200_000}), time);
    }

    fn log(&self, model: &str, usage: Value, time: Timestamp) {
        let mut file = File::options().append(true).open(&self.transcript).unwrap();
        let id = format!("{}-{}", self.id, file.metadata().unwrap().len());
        let line = json!({
            "type": "assistant",
            "sessionId": self.id,
            "cwd": "/shop",
            "timestamp": time,
            "message": {"id": id, "model": model, "stop_reason": "end_turn", "usage": usage},
        });
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn fire(&self, name: &str) -> Value {
        self.fire_with(name, json!({}))
    }

    fn fire_with(&self, name: &str, members: Value) -> Value {
        let mut event = self.home.event(name, &self.id);
        event["transcript_path"] = json!(self.transcript);
        let members = members.as_object().unwrap().clone();
        event.as_object_mut().unwrap().extend(members);
        self.home.send(event.to_string().as_bytes())
    }

    fn is_blocked(&self) -> bool {
        self.fire(SUBMIT)["decision"] == "block"
    }

    fn status_line(&self) -> String {
        let input = json!({"session_id": self.id, "transcript_path": self.transcript, "cost": {}});
        status_line(self.home, input)
    }

    /// Waits for the worker, with no event that would ask it for anything.
    #[track_caller]
    fn wait_for(&self, shown: &str) {
        eventually(shown, || self.status_line().contains(shown));
    }
}

fn status_line(home: &Home, input: Value) -> String {
    let input = input.to_string();
    run(home.command(HOOK).arg("statusline"), input.as_bytes()).ok()
}

/// Our files with this ending, by their path in the home.
fn files_ending(home: &Home, ending: &str) -> Vec<String> {
    let paths = home.files().into_keys();
    paths.filter(|path| path.ends_with(ending)).collect()
}

/// Waits until the worker has answered every request.
fn wait_until_idle(home: &Home) {
    let requests = home.path(".cursor-usage/requests");
    eventually("the worker is idle", || {
        fs::read_dir(&requests).unwrap().next().is_none()
    });
}
