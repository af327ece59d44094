//! `cursor-usage-hook statusline`, for Claude Code and Cursor's CLI.

mod limits;
mod uncounted;

use cursor_usage::hosts::{Host, Payload};
use cursor_usage::state::account::Account;
use cursor_usage::state::load;
use cursor_usage::state::situation::{ChatFacts, Plan};
use cursor_usage::sys::background;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::{Context, Renderer, Template};
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;
use serde_json::Value;

pub fn answer(env: &Environment, payload: &Payload) -> Option<String> {
    let transcript = payload.claude.transcript_path.as_deref();
    let account = Account::of_chat(env, host(env, payload), transcript);
    let chat_id = payload.session_id.as_deref().unwrap_or_default();
    let mut situation = load::situation(env, crate::call::settings(env), &account, chat_id);
    add_facts(&mut situation.chat, env, payload);

    match &account {
        Account::Cursor => {
            if situation.cache()?.check_due(env.now) {
                background::refresh_cursor(env);
            }
        }
        Account::Claude(folder) => {
            uncounted::add_to(&mut situation, env, chat_id);
            let report = limits::read(&payload.claude.rate_limits, env.now);
            // Before its first reply a chat reports nothing, whatever limits it has.
            let has_cost = situation
                .chat
                .reported_usd
                .is_some_and(|usd| usd > Usd::ZERO);
            if has_cost || !report.is_empty() {
                situation.plan = Plan::Claude(limits::record(env, folder, chat_id, report));
            }
        }
    }
    let context = Context::of(&situation, "statusline");
    Some(Renderer::of(env, &situation).render(Template::StatusLine, &context))
}

/// A status line's input names no event, so its other members must show who sent it.
fn host(env: &Environment, payload: &Payload) -> Host {
    if !payload.claude.cost.is_null() || !payload.claude.rate_limits.is_null() {
        Host::Claude
    } else if payload.cursor.is_status_line || env.variable("CLAUDECODE").is_none() {
        Host::Cursor
    } else {
        Host::Claude
    }
}

fn add_facts(chat: &mut ChatFacts, env: &Environment, payload: &Payload) {
    let claude = &payload.claude;
    chat.reported_usd = claude.cost["total_cost_usd"]
        .as_f64()
        .map(Usd::from_dollars);
    chat.reported_context_tokens = context_tokens(&claude.context_window);
    chat.max_mode = payload.max_mode == Some(true);

    // A template may print these two, and the line goes straight to a terminal.
    chat.model = payload.model.as_deref().map(|id| printable(id).into());
    let workspace = payload.cursor.workspace().or(claude.workspace(env));
    chat.workspace = workspace
        .filter(|folder| printable(folder) == *folder)
        .map(String::from);
}

/// All that the model read for its last reply.
fn context_tokens(context_window: &Value) -> Option<u64> {
    let usage = &context_window["current_usage"];
    let cached = |name: &str| usage[name].as_u64().unwrap_or(0);
    let tokens = usage["input_tokens"]
        .as_u64()?
        .saturating_add(cached("cache_creation_input_tokens"))
        .saturating_add(cached("cache_read_input_tokens"));
    Some(tokens)
}
