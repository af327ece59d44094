//! Cursor: its editor, its command line and its SDK.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::payload::{Setter, text};
use super::{Event, Host, HostEvent, Installed, Message, Payload, Reply};
use crate::sys::environment::Environment;

const SESSION_START: &str = "sessionStart";
const BEFORE_PROMPT: &str = "beforeSubmitPrompt";

pub(super) const EVENTS: &[HostEvent] = &[
    HostEvent::new(SESSION_START, Event::Start, Installed::Always),
    HostEvent::new(BEFORE_PROMPT, Event::Prompt, Installed::Always),
    HostEvent::new(
        "preToolUse",
        Event::BeforeTool,
        Installed::WithEnforcedBudget,
    ),
    HostEvent::new("postToolUse", Event::Step, Installed::EveryStep),
    HostEvent::new("postToolUseFailure", Event::Step, Installed::WithBudget),
    HostEvent::new("preCompact", Event::Compact, Installed::Always),
];

/// The SDK gives this version whatever its real one is.
const SDK_VERSION: &str = "1.0.0";

/// The folder that holds `cli-config.json`, the settings of Cursor's command line.
pub fn cli_folder(env: &Environment) -> PathBuf {
    let under_xdg = || Some(env.path_variable("XDG_CONFIG_HOME")?.join("cursor"));
    env.path_variable("CURSOR_CONFIG_DIR")
        .or_else(under_xdg)
        .unwrap_or_else(|| env.home.join(".cursor"))
}

/// The members of a payload that only Cursor sends.
#[derive(Debug, Default)]
pub struct Members {
    conversation_id: Option<String>,
    generation_id: Option<String>,
    version: Option<String>,
    workspace_root: Option<String>,
    /// The input has a member that only the status line of Cursor's command line is sent.
    pub is_status_line: bool,
}

pub(super) fn setter(name: &str) -> Option<Setter> {
    Some(match name {
        "conversation_id" => |payload, value| payload.cursor.conversation_id = text(value),
        "generation_id" => |payload, value| payload.cursor.generation_id = text(value),
        "cursor_version" => |payload, value| payload.cursor.version = text(value),
        "workspace_roots" => {
            |payload, value| payload.cursor.workspace_root = text(value[0].clone())
        }
        "render_width_chars" | "autorun" => |payload, _| payload.cursor.is_status_line = true,
        _ => return None,
    })
}

impl Members {
    fn is_from_the_sdk(&self) -> bool {
        self.version.as_deref() == Some(SDK_VERSION) && self.generation_id == self.conversation_id
    }

    /// The first folder that is open.
    pub fn workspace(&self) -> Option<&str> {
        let root = self.workspace_root.as_deref()?;
        // On Windows, Cursor writes a folder as in a URL: /c:/code/shop.
        match root.as_bytes() {
            [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => Some(&root[1..]),
            _ => Some(root),
        }
    }
}

pub(super) fn read<'a>(known: &HostEvent, payload: &'a Payload) -> Message<'a> {
    let own = &payload.cursor;
    // The SDK discards the reply to its prompt event. It sends `sessionStart` before every prompt
    // instead, so there that event is the prompt.
    let is_sdk = own.is_from_the_sdk();
    let is_sdk_prompt = is_sdk && known.name == SESSION_START;
    let chat_id = own.conversation_id.as_ref().or(payload.session_id.as_ref());
    Message {
        host: Host::Cursor,
        event: if is_sdk_prompt {
            Event::Prompt
        } else {
            known.event
        },
        name: known.name,
        chat_id: chat_id.map_or("", String::as_str),
        subagent_id: None,
        turn_id: own.generation_id.as_deref().filter(|_| !is_sdk),
        // The SDK's tool events name the model "unknown".
        model: payload.model.as_deref().filter(|name| *name != "unknown"),
        workspace: own.workspace(),
        transcript: None,
        is_task_result: false,
        asks_for_cost: false,
        follows_compaction: false,
        reply_is_discarded: is_sdk && known.name == BEFORE_PROMPT,
        reply_replaces_the_last: is_sdk_prompt,
    }
}

pub(super) fn encode(reply: &Reply, message: &Message) -> Value {
    match reply {
        Reply::Nothing => json!({}),
        Reply::Say { to_agent, .. } if to_agent.is_empty() => json!({}),
        Reply::Say { to_agent, .. } if message.name == BEFORE_PROMPT => {
            json!({"continue": true, "additional_context": to_agent})
        }
        Reply::Say { to_agent, .. } => json!({"additional_context": to_agent}),
        Reply::RefusePrompt(why) => json!({"continue": false, "user_message": why}),
        // Cursor has no way to end a turn, but an agent that is denied every tool can only stop.
        // The editor gives the agent one of these messages, and the SDK the other.
        Reply::EndTurn(why) => {
            json!({"permission": "deny", "user_message": why, "agent_message": why})
        }
    }
}
