//! Chats' titles. They are the user's text, so they are read when shown and never stored.

use std::collections::HashMap;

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

    /// For a terminal only: files and agents are never given a prompt.
    pub fn or_first_prompt(&self, chat: &str) -> Option<&str> {
        let first_prompt = self.first_prompts.get(chat).map(String::as_str);
        self.given(chat).or(first_prompt)
    }
}
