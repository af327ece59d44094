//! Chats' titles and prompts. They are the user's text, so they are read when shown and never
//! stored. One that cannot be read only leaves its chat unnamed.

use std::collections::HashMap;
use std::io::IsTerminal;

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use jiff::Timestamp;

use super::{ChatId, History};
use crate::cursor::chats;

#[derive(Default)]
pub struct Titles {
    given: HashMap<String, String>,
    first_prompts: HashMap<String, String>,
}

impl Titles {
    /// The title that the host gave the chat.
    pub fn given(&self, chat: &str) -> Option<&str> {
        self.given.get(chat).map(String::as_str)
    }

    /// For a screen only. JSON, CSV and the page take `given`.
    pub fn or_first_prompt(&self, chat: &str) -> Option<&str> {
        let first_prompt = self.first_prompts.get(chat).map(String::as_str);
        self.given(chat).or(first_prompt)
    }
}

impl History {
    /// Reads these chats' titles from their hosts' files, so ask only for those that are shown.
    pub fn titles<'a>(
        &self,
        env: &Environment,
        chats: impl IntoIterator<Item = (Host, &'a str)>,
    ) -> Titles {
        let mut titles = Titles::default();
        let mut in_cursor = Vec::new();
        for (host, id) in chats {
            match host {
                Host::Cursor => in_cursor.push(id),
                Host::Claude => self.add_claude_title(&mut titles, id),
            }
        }
        // `--from` reads only what it is given, which the editor's list of chats is not.
        if !in_cursor.is_empty() && self.query.is_local() {
            titles.given.extend(chats::titles(env, in_cursor));
        }
        titles
    }

    /// The start of the prompt that began a turn. `None` unless the output is a terminal.
    pub fn prompt(&self, chat: &ChatId, turn: Timestamp) -> Option<String> {
        if !may_show_prompts() {
            return None;
        }
        match chat.source {
            Host::Cursor => None,
            Host::Claude => self.sources.claude()?.prompt(&chat.id, turn).ok()?,
        }
    }

    fn add_claude_title(&self, titles: &mut Titles, id: &str) {
        let Some(mut ledger) = self.sources.claude() else {
            return;
        };
        if let Ok(Some(title)) = ledger.title(id) {
            titles.given.insert(id.into(), title);
        } else if may_show_prompts()
            && let Ok(Some(prompt)) = ledger.first_prompt(id)
        {
            titles.first_prompts.insert(id.into(), prompt);
        }
    }
}

/// Output that goes to a file or a pipe may reach a client or an agent, so it holds no prompt.
fn may_show_prompts() -> bool {
    std::io::stdout().is_terminal()
}
