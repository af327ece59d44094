//! Saying what a chat is due, and remembering that it was said.

use std::path::PathBuf;

use cursor_usage::advice::reminder::{Modes, Reminder};
use cursor_usage::advice::{Advice, Notice};
use cursor_usage::hosts::{Event, Host, Reply};
use cursor_usage::state::chat::{self, Chat, Claim, Place};
use cursor_usage::state::{check_code, notices};
use cursor_usage::sys::clock::within;
use cursor_usage::sys::fingerprint::fingerprint;
use cursor_usage::sys::paths::ChatFile;
use cursor_usage::templates::{Context, Renderer, Template};

use crate::call::HookCall;

/// Two installed copies of the hook fire this close together.
const ECHO_SECONDS: i64 = 5;

pub fn at_start(call: &mut HookCall) -> Reply {
    speak(call, ChatFile::Start)
}

pub fn in_turn(call: &mut HookCall) -> Reply {
    speak(call, ChatFile::Turns)
}

pub fn forget(call: &mut HookCall) {
    take_turn(call, ChatFile::Turns);
}

fn speak(call: &mut HookCall, file: ChatFile) -> Reply {
    let Some(reminder) = take_turn(call, file) else {
        return Reply::Nothing;
    };
    let HookCall {
        env,
        message,
        situation,
        ..
    } = call;
    let shows_footer = message.event == Event::Prompt
        && message.host.can_tell_the_user()
        && situation.settings.verbose;
    let code = check_code::current(env, message.event);
    let reminder = reminder.or(code.map(|_| Reminder::empty()));
    if reminder.is_none() && !shows_footer {
        return Reply::Nothing;
    }
    let renderer = Renderer::of(env, situation);
    let context = Context::of(situation, message.name).with("checkCode", code);
    Reply::Say {
        to_agent: reminder
            .map(|due| renderer.reminder(&due, &context))
            .unwrap_or_default(),
        to_user: if shows_footer {
            renderer.render(Template::Footer, &context)
        } else {
            String::new()
        },
    }
}

fn path(call: &HookCall, file: ChatFile) -> PathBuf {
    let key = [
        call.message.chat_id,
        call.message.subagent_id.unwrap_or_default(),
    ]
    .concat();
    chat::file(call.env, call.message.host, &key, file)
}

fn take_turn(call: &mut HookCall, file: ChatFile) -> Option<Option<Reminder>> {
    let event = call.message.event;
    let held = match chat::claim(&path(call, file)) {
        Claim::Busy => return None,
        Claim::Held(held) => Some(held),
        Claim::Unwritable => None,
    };
    let mut chat = held
        .as_ref()
        .map(|held| held.chat.clone())
        .unwrap_or_default();
    if event != Event::Start && chat == Chat::default() {
        let start = Chat::peek(&path(call, ChatFile::Start)).unwrap_or_default();
        chat.told = start.told;
        chat.max_mode = start.max_mode;
    }
    chat.max_mode = call.message.max_mode.unwrap_or(chat.max_mode);
    call.situation.chat.max_mode = chat.max_mode;
    if is_echo(call, &mut chat) {
        return None;
    }
    let HookCall {
        env,
        message,
        situation,
        ..
    } = &*call;
    if chat.place.is_none() && message.host == Host::Cursor && !message.chat_id.is_empty() {
        chat.place = message.workspace.map(|workspace| Place {
            id: message.chat_id.into(),
            workspace: workspace.into(),
        });
    }
    let reminder = if event == Event::Compact {
        chat.heard_at = None;
        None
    } else {
        Reminder::due(situation, event, &mut chat, || {
            Notice::first_unheard(situation, |key| notices::claim(env, key))
        })
    };
    let remembered = held.is_some_and(|held| held.store(&chat).is_ok());
    (remembered || event != Event::Step).then_some(reminder)
}

fn is_echo(call: &HookCall, chat: &mut Chat) -> bool {
    let turn = match call.message.event {
        Event::Start => Some("start"),
        Event::Prompt => call.message.turn_id,
        _ => None,
    };
    let Some(turn) = turn else { return false };
    let modes = Modes::new(&call.situation, &Advice::new(&call.situation));
    let mark = fingerprint(&format!("{turn} {modes:?}"));
    let last = chat.last_turn.replace((mark.clone(), call.env.now));
    last.is_some_and(|(last, at)| last == mark && within(at, call.env.now, ECHO_SECONDS))
}
