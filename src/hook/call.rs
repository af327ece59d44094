//! One run of the hook: the event, and all that is known when it arrives.

use cursor_usage::hosts::Message;
use cursor_usage::settings::{Layers, McpVariables, Settings};
use cursor_usage::state::account::Account;
use cursor_usage::state::load;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;

pub struct HookCall<'a> {
    pub env: &'a Environment,
    pub message: Message<'a>,
    pub account: Account,
    pub situation: Situation,
}

impl<'a> HookCall<'a> {
    pub fn new(env: &'a Environment, message: Message<'a>) -> Self {
        let account = Account::of_chat(env, message.host, message.transcript);
        let mut situation = load::situation(env, settings(env), &account, message.chat_id);
        situation.chat.model = message.model.map(String::from);
        situation.chat.workspace = message.workspace.map(String::from);
        Self {
            env,
            message,
            account,
            situation,
        }
    }
}

/// The settings in force. The hook carries on past any that it cannot understand.
pub fn settings(env: &Environment) -> Settings {
    let variables = McpVariables::load(env).unwrap_or_default();
    Layers::load(env, variables).settings().0
}
