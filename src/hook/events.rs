//! A handler for each event.

use cursor_usage::hosts::{Event, Host, Payload, Reply};
use cursor_usage::state::fired;
use cursor_usage::sys::clock::MINUTE;
use cursor_usage::sys::environment::Environment;

use crate::call::HookCall;
use crate::{background, budget, speech};

/// The host's reply to a payload, or `None` if it is no event that we answer.
pub fn answer(env: &Environment, payload: &Payload) -> Option<String> {
    let message = Host::read_event(env, payload)?;
    fired::stamp(env, message.host, message.name).claim(env.now, MINUTE);
    if message.reply_is_discarded {
        return None;
    }
    let mut call = HookCall::new(env, message);
    let reply = match call.message.event {
        Event::Start => start(&mut call),
        Event::Prompt => prompt(&mut call),
        Event::BeforeTool => before_tool(&call),
        Event::Step => step(&mut call),
        Event::Compact => compact(&mut call),
        Event::Finish => Reply::Nothing,
    };
    // This comes last, so that a child process can never inherit a chat's lock.
    background::start(&call);
    Some(call.message.host.encode(&reply, &call.message).to_string())
}

fn start(call: &mut HookCall) -> Reply {
    speech::at_start(call)
}

fn prompt(call: &mut HookCall) -> Reply {
    budget::refuse_prompt(call).unwrap_or_else(|| speech::in_turn(call))
}

fn before_tool(call: &HookCall) -> Reply {
    budget::end_turn(call).unwrap_or(Reply::Nothing)
}

fn step(call: &mut HookCall) -> Reply {
    budget::end_turn(call).unwrap_or_else(|| speech::in_turn(call))
}

fn compact(call: &mut HookCall) -> Reply {
    speech::forget(call);
    Reply::Nothing
}
