//! What a host sends to the hook, and what that means.

use std::path::Path;

use serde_json::Value;

use super::{Event, Host};

/// The members of a host's JSON that we use. Every one may be missing.
#[derive(Debug, Default)]
pub struct Payload {
    pub event_name: Option<String>,
    pub session_id: Option<String>,
    pub model: Option<String>,
    /// Only the status line of Cursor's command line is told this.
    pub max_mode: Option<bool>,
    pub cursor: super::cursor::Members,
    pub claude: super::claude::Members,
}

/// Puts one member's value into a payload. A value of the wrong type counts as missing.
pub type Setter = fn(&mut Payload, Value);

impl Payload {
    /// The one member that is cut short. Only its first few words are ever looked at.
    pub const PROMPT: &str = "prompt";

    /// How to keep the member with this name, or `None` if we do not use it.
    pub fn setter(name: &str) -> Option<Setter> {
        Some(match name {
            "hook_event_name" => |payload, value| payload.event_name = text(value),
            "session_id" => |payload, value| payload.session_id = text(value),
            "model" => Self::set_model,
            _ => return super::cursor::setter(name).or_else(|| super::claude::setter(name)),
        })
    }

    /// The model is a name in an event, and an object in a status line's input.
    fn set_model(&mut self, mut model: Value) {
        if model.is_object() {
            self.max_mode = model["max_mode"].as_bool();
            model = model["id"].take();
        }
        self.model = text(model);
    }
}

/// A string's text. Hosts send an empty string for what they do not know.
pub(super) fn text(value: Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}

/// One event, in terms that are the same for every host.
#[derive(Clone, Debug)]
pub struct Message<'a> {
    pub host: Host,
    pub event: Event,
    /// The host's own name for the event.
    pub name: &'static str,
    /// Empty if the host gives none.
    pub chat_id: &'a str,
    /// Set inside a subagent that shares its parent's chat id.
    pub subagent_id: Option<&'a str>,
    /// Changes with each prompt.
    pub turn_id: Option<&'a str>,
    pub model: Option<&'a str>,
    pub workspace: Option<&'a str>,
    pub transcript: Option<&'a Path>,
    /// The prompt is the result of a background task, which has already been paid for.
    pub is_task_result: bool,
    /// The prompt is our own `/cost-track`.
    pub asks_for_cost: bool,
    /// The chat starts only because it was compacted.
    pub follows_compaction: bool,
    /// The host will throw our reply away, so nothing in it counts as heard.
    pub reply_is_discarded: bool,
    /// Our text will take the place of the last one, so it must say everything again.
    pub reply_replaces_the_last: bool,
}
