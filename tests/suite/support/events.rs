//! Firing the hook as a host does, and letting time pass for it.

use std::sync::atomic::{AtomicU64, Ordering};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{HOOK, Home, run};

pub const START: &str = "sessionStart";
pub const PROMPT: &str = "beforeSubmitPrompt";
pub const TOOL: &str = "postToolUse";
pub const CACHE: &str = ".cursor-usage/cache.json";
pub const STORE: &str = ".cursor-usage/store.json";

impl Home {
    /// A payload for one of either host's events, in the workspace `~/shop`.
    pub fn event(&self, name: &str, chat: &str) -> Value {
        static TURN: AtomicU64 = AtomicU64::new(0);
        let (turn, workspace) = (
            TURN.fetch_add(1, Ordering::Relaxed).to_string(),
            self.path("shop"),
        );
        if name.starts_with(char::is_uppercase) {
            return json!({"session_id": chat, "cwd": workspace, "prompt_id": turn, "hook_event_name": name});
        }
        json!({
            "conversation_id": chat, "generation_id": turn, "model": "default", "prompt": "private words",
            "session_id": chat, "hook_event_name": name, "cursor_version": "3.20.17",
            "workspace_roots": [workspace], "user_email": "ada@example.com", "transcript_path": null,
        })
    }

    /// The hook's reply, which must be one JSON object with exit code 0.
    #[track_caller]
    pub fn send(&self, input: &[u8]) -> Value {
        let outcome = run(&mut self.command(HOOK), input);
        assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
        let reply = outcome.json();
        assert!(
            reply
                .as_object()
                .is_some_and(|members| members.values().all(|v| !v.is_null())),
            "{reply}"
        );
        reply
    }

    #[track_caller]
    pub fn fire(&self, name: &str, chat: &str) -> Value {
        self.send(self.event(name, chat).to_string().as_bytes())
    }

    /// What the agent is told, or nothing.
    #[track_caller]
    pub fn told(&self, name: &str, chat: &str) -> String {
        text_of(&self.fire(name, chat))
    }

    pub fn config(&self, key: &str, value: &str) {
        self.run(&["config", "set", key, value]).ok();
    }

    /// Moves every time in one of our JSON files into the past.
    pub fn age(&self, relative: &str, seconds: i64) {
        fn shift(value: &mut Value, by: SignedDuration) {
            match value {
                Value::Object(members) => members.values_mut().for_each(|v| shift(v, by)),
                Value::Array(items) => items.iter_mut().for_each(|v| shift(v, by)),
                Value::String(text) => text
                    .parse()
                    .into_iter()
                    .for_each(|t: Timestamp| *text = (t - by).to_string()),
                _ => {}
            }
        }
        let mut json = self.read_json(relative);
        shift(&mut json, SignedDuration::from_secs(seconds));
        self.write(relative, json.to_string());
    }

    pub fn age_chats(&self, seconds: i64) {
        for (path, _) in self
            .files()
            .iter()
            .filter(|(path, _)| path.contains("/chats/") && path.ends_with(".json"))
        {
            self.age(path, seconds);
        }
    }

    pub fn age_stamps(&self, seconds: u64) {
        let then = std::time::SystemTime::now() - std::time::Duration::from_secs(seconds);
        for stamp in self
            .path(".cursor-usage/stamps")
            .read_dir()
            .unwrap()
            .flatten()
        {
            std::fs::File::options()
                .write(true)
                .open(stamp.path())
                .unwrap()
                .set_modified(then)
                .unwrap();
        }
    }

    /// Every file in the home, by its relative path.
    pub fn files(&self) -> std::collections::BTreeMap<String, Vec<u8>> {
        let files = walkdir::WalkDir::new(&self.root)
            .into_iter()
            .flatten()
            .filter(|e| !e.file_type().is_dir());
        let relative = |path: &std::path::Path| {
            path.strip_prefix(&self.root)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        };
        files
            .map(|file| {
                (
                    relative(file.path()),
                    std::fs::read(file.path()).unwrap_or_default(),
                )
            })
            .collect()
    }
}

pub fn text_of(reply: &Value) -> String {
    let text = reply["additional_context"]
        .as_str()
        .or(reply["hookSpecificOutput"]["additionalContext"].as_str());
    text.unwrap_or_default().into()
}
