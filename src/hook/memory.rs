//! A chat's memory during one run of the hook: locked, brought up to date, and stored again.

use std::path::PathBuf;

use cursor_usage::hosts::{Event, Host};
use cursor_usage::state::chat::{self, Chat, Held, LockedChat, Place};
use cursor_usage::sys::paths::ChatFile;

use crate::call::HookCall;

pub struct Memory {
    /// `None` where nothing can be written, as on a read-only disk.
    held: Option<Held>,
    pub chat: Chat,
}

impl Memory {
    /// Locks the chat's state, and adds what it remembers to the facts about the chat.
    ///
    /// Gives `None` if a parallel run is answering for this chat.
    pub fn open(call: &mut HookCall, file: ChatFile) -> Option<Self> {
        let held = match chat::lock(&path(call, file)) {
            LockedChat::Held(held) => Some(held),
            LockedChat::Unwritable => None,
            LockedChat::Busy => return None,
        };
        let stored = held.as_ref().map(|held| held.chat.clone());
        let mut chat = stored
            .filter(|chat| *chat != Chat::default())
            .unwrap_or_else(|| new_chat(call));
        take_note(call, &mut chat);
        call.situation.chat.model.clone_from(&chat.model);
        call.situation.chat.is_subagent = Some(chat.is_subagent);
        Some(Self { held, chat })
    }

    /// Stores the chat, and says whether that worked.
    pub fn store(self) -> bool {
        self.held.is_some_and(|held| held.store(&self.chat).is_ok())
    }
}

/// A subagent may share its parent's chat id, but never its context, so it has its own memory.
fn path(call: &HookCall, file: ChatFile) -> PathBuf {
    let subagent_id = call.message.subagent_id.unwrap_or_default();
    let key = [call.message.chat_id, subagent_id].concat();
    chat::file(call.env, call.message.host, &key, file)
}

/// The state of a chat that is seen here for the first time.
fn new_chat(call: &HookCall) -> Chat {
    match call.message.host {
        Host::Claude => Chat {
            is_subagent: call.message.subagent_id.is_some(),
            ..Chat::default()
        },
        Host::Cursor => match Chat::peek(&path(call, ChatFile::Start)) {
            Some(start) => Chat {
                told: start.told,
                ..Chat::default()
            },
            // Cursor marks no subagent. It is the chat that has had no start and no prompt.
            None => Chat {
                is_subagent: true,
                ..Chat::default()
            },
        },
    }
}

/// Remembers what this event shows and later ones may not.
fn take_note(call: &HookCall, chat: &mut Chat) {
    let message = &call.message;
    if matches!(message.event, Event::Start | Event::Prompt) {
        chat.is_subagent = message.subagent_id.is_some();
    }
    // A compaction starts the chat again too, but in the middle of its work.
    chat.awaits_first_prompt = message.event == Event::Start && !message.follows_compaction;
    if let Some(model) = message.model {
        chat.model = Some(model.into());
    }
    let needs_a_place = match message.host {
        // Cursor's usage events name the chat, but not its folder.
        Host::Cursor => chat.place.is_none() && !message.chat_id.is_empty(),
        Host::Claude => false,
    };
    if needs_a_place && let Some(workspace) = message.workspace {
        chat.place = Some(Place {
            id: message.chat_id.into(),
            workspace: workspace.into(),
        });
    }
}
