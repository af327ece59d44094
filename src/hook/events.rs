//! A handler for each event. One that gives `None` has nothing to say.

use cursor_usage::advice::reminder::Reminder;
use cursor_usage::hosts::{Event, Host, Payload, Reply};
use cursor_usage::state::fired;
use cursor_usage::sys::clock::MINUTE;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::paths::ChatFile;

use crate::call::HookCall;
use crate::memory::Memory;
use crate::{background, budget, speech};

/// The host's reply to a payload, or `None` if it is no event that we answer.
pub fn answer(env: &Environment, payload: &Payload) -> Option<String> {
    let message = Host::read_event(env, payload)?;
    let mut call = HookCall::new(env, message);
    fired::stamp(env, &call.account, call.message.name).claim(env.now, MINUTE);
    if call.message.reply_is_discarded {
        return None;
    }
    let reply = match call.message.event {
        Event::Start => start(&mut call),
        Event::Prompt => prompt(&mut call),
        Event::BeforeTool => before_tool(&mut call),
        Event::Step => step(&mut call),
        Event::Compact => compact(&mut call),
        Event::Finish => None,
    };
    // This comes last, so that a child process can never inherit a chat's lock.
    background::start(&call);
    let reply = reply.unwrap_or(Reply::Nothing);
    Some(call.message.host.encode(&reply, &call.message).to_string())
}

fn start(call: &mut HookCall) -> Option<Reply> {
    if call.message.host.start_text_is_sure() {
        // The chat's one memory is enough here: it knows whether the advice was heard.
        let mut memory = Memory::open(call, ChatFile::Turns)?;
        let reminder = Reminder::at_start(&call.situation, &mut memory.chat);
        memory.store();
        return Some(speech::say(call, reminder));
    }
    let mut memory = Memory::open(call, ChatFile::Start)?;
    if speech::is_echo(call, "start", &mut memory.chat) {
        return None;
    }
    let reminder = Reminder::at_start(&call.situation, &mut memory.chat);
    memory.store();
    Some(speech::say(call, reminder))
}

fn prompt(call: &mut HookCall) -> Option<Reply> {
    // A budget acts even while another run holds the chat's memory.
    let memory = Memory::open(call, ChatFile::Turns);
    if let Some(refusal) = budget::refuse_prompt(call) {
        return Some(refusal);
    }
    if let Some(explanation) = budget::explain_task_result(call) {
        return Some(explanation);
    }
    let mut memory = memory?;
    if let Some(turn_id) = call.message.turn_id
        && speech::is_echo(call, turn_id, &mut memory.chat)
    {
        return None;
    }
    if call.message.reply_replaces_the_last {
        memory.chat.forget();
    }
    let reminder = speech::due(call, &mut memory.chat);
    memory.store();
    Some(speech::say(call, reminder))
}

fn before_tool(call: &mut HookCall) -> Option<Reply> {
    // Whether a budget applies can depend on the model, which this event may not name.
    Memory::open(call, ChatFile::Turns);
    budget::end_turn(call)
}

fn step(call: &mut HookCall) -> Option<Reply> {
    let memory = Memory::open(call, ChatFile::Turns);
    if let Some(stop) = budget::end_turn(call) {
        return Some(stop);
    }
    let mut memory = memory?;
    let reminder = speech::due(call, &mut memory.chat);
    // A reminder that cannot be remembered would go out after every step, at great cost.
    if !memory.store() {
        return None;
    }
    Some(speech::say(call, reminder))
}

fn compact(call: &mut HookCall) -> Option<Reply> {
    let mut memory = Memory::open(call, ChatFile::Turns)?;
    memory.chat.forget();
    memory.store();
    None
}
