//! Saying what a chat is due to hear, once.

use cursor_usage::advice::Advice;
use cursor_usage::advice::reminder::{Modes, Reminder};
use cursor_usage::hosts::Reply;
use cursor_usage::state::chat::{Answered, Chat};
use cursor_usage::state::{check_code, notices};
use cursor_usage::sys::clock::within;
use cursor_usage::sys::fingerprint::fingerprint;
use cursor_usage::templates::{Context, Renderer, Words};

use crate::call::HookCall;

/// Two installed copies of the hook fire this close together.
const ECHO_SECONDS: i64 = 5;

/// What the chat is due at a prompt or a step.
pub fn due(call: &HookCall, chat: &mut Chat) -> Option<Reminder> {
    let claim = |key: &str| notices::claim(call.env, key);
    Reminder::due(&call.situation, call.message.event, chat, &claim)
}

/// Puts a reminder into words.
pub fn say(call: &HookCall, reminder: Option<Reminder>) -> Reply {
    let HookCall {
        env,
        message,
        situation,
        ..
    } = call;
    let code = check_code::current(env, message.event);
    if reminder.is_none() && code.is_none() {
        return Reply::Nothing;
    }
    let reminder = reminder.unwrap_or_else(Reminder::empty);
    let context = Context::of(situation, message.name).with("checkCode", code);
    let Words { to_agent, to_user } =
        Renderer::of(env, situation).words(message.host, &reminder, &context);
    Reply::Say { to_agent, to_user }
}

/// Whether another copy of the hook has just answered this very event with the same advice.
pub fn is_echo(call: &HookCall, event_id: &str, chat: &mut Chat) -> bool {
    let modes = Modes::new(&call.situation, &Advice::new(&call.situation));
    let mark = fingerprint(&format!("{event_id} {modes:?}"));
    let is_echo = chat
        .last_answered
        .as_ref()
        .is_some_and(|last| last.mark == mark && within(last.at, call.env.now, ECHO_SECONDS));
    chat.last_answered = Some(Answered {
        mark,
        at: call.env.now,
    });
    is_echo
}
