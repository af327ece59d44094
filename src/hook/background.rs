//! Starting the slow work that keeps the hook's figures fresh.
//!
//! With a budget the figures follow every step. Without one they are brought up to date every two
//! minutes, and after each turn of Claude Code.

use std::ffi::OsString;
use std::path::Path;

use cursor_usage::advice::budgets;
use cursor_usage::hosts::Event;
use cursor_usage::state::cache::{Cache, FRESH_FOR};
use cursor_usage::state::chat;
use cursor_usage::state::situation::Plan;
use cursor_usage::state::spend::request::{self, Follow, Request};
use cursor_usage::sys::background;
use cursor_usage::sys::paths::ChatFile;
use cursor_usage::sys::stamp::Stamp;

use crate::call::HookCall;

/// A project that has an AgentDB has one of these, or one of the variables below.
const RUFLO_FILES: [&str; 3] = [".swarm", ".claude-flow", "claude-flow.config.json"];
const RUFLO_VARIABLES: [&str; 3] = [
    "CLAUDE_FLOW_CWD",
    "CLAUDE_FLOW_DB_PATH",
    "CLAUDE_FLOW_MEMORY_PATH",
];

pub fn start(call: &HookCall) {
    match &call.situation.plan {
        Plan::Cursor(cache) => for_cursor(call, cache),
        Plan::Claude(_) => for_claude(call),
    }
}

fn for_cursor(call: &HookCall, cache: &Cache) {
    if has_budget(call) && ask(call, Follow::WhileWorking) {
        return request::start_worker(call.env, &call.account);
    }
    if cache.check_due(call.env.now) {
        background::refresh_cursor(call.env);
    }
}

fn for_claude(call: &HookCall) {
    let Some(transcript) = call.message.transcript else {
        return;
    };
    let is_due = is_chat_due(call) || call.message.event == Event::Finish;
    if !is_due && !has_budget(call) {
        return;
    }
    let is_working = call.message.event != Event::Finish && !is_refused_prompt(call);
    let follow = if is_working && has_budget(call) {
        Follow::WhileWorking
    } else {
        Follow::Briefly
    };
    if ask(call, follow) {
        request::start_worker(call.env, &call.account);
    }
    if is_due && may_have_agentdb(call) {
        copy_to_agentdb(call, transcript);
    }
}

fn has_budget(call: &HookCall) -> bool {
    call.situation.settings.has_budget(call.message.host)
}

fn is_refused_prompt(
    HookCall {
        message, situation, ..
    }: &HookCall,
) -> bool {
    message.event == Event::Prompt && budgets::blocker(situation).is_some()
}

/// True once every two minutes for each chat.
fn is_chat_due(HookCall { env, message, .. }: &HookCall) -> bool {
    let path = chat::file(env, message.host, message.chat_id, ChatFile::Tracked);
    Stamp::at(path).claim(env.now, FRESH_FOR)
}

/// Leaves a request for this chat, and says whether that worked.
fn ask(call: &HookCall, follow: Follow) -> bool {
    let mut request = Request::new(call.env, &call.account, call.message.chat_id, follow);
    request.transcript = call.message.transcript.map(Path::to_owned);
    request.leave(call.env).is_ok()
}

fn may_have_agentdb(HookCall { env, message, .. }: &HookCall) -> bool {
    let is_set = |name: &&str| env.variable(name).is_some();
    let is_in_project = |name: &&str| {
        let project = message.workspace.map(Path::new);
        project.is_some_and(|project| project.join(name).exists())
    };
    RUFLO_VARIABLES.iter().any(is_set) || RUFLO_FILES.iter().any(is_in_project)
}

/// This gets a process of its own: ruflo is slow, and it needs this chat's own variables.
fn copy_to_agentdb(call: &HookCall, transcript: &Path) {
    let mut argument = OsString::from("--agentdb=");
    argument.push(transcript);
    background::refresh(call.env, &[&argument]);
}
