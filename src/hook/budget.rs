//! Stopping the work when an enforced budget is spent.

use std::io::Write;
use std::path::PathBuf;

use cursor_usage::advice::{Notice, budgets};
use cursor_usage::hosts::{Event, Host, Reply};
use cursor_usage::settings::budget::BudgetStatus;
use cursor_usage::state::chat;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::ChatFile;
use cursor_usage::templates::{Context, Lookup, Renderer, Template};

use crate::call::HookCall;

/// The reply that refuses this prompt, if a budget calls for that.
pub fn refuse_prompt(call: &HookCall) -> Option<Reply> {
    let budget = budgets::blocker(&call.situation)?;
    // A task's result is already paid for, and a refusal would erase it.
    if call.message.is_task_result {
        return None;
    }
    if call.message.asks_for_cost {
        allow_one_step(call);
        return None;
    }
    Some(Reply::RefusePrompt(explanation(
        call,
        call.message.name,
        &budget,
    )))
}

/// The reply to a task's result while a budget is spent. The host calls a task that we stopped
/// "finished", and shows no one why it ended.
pub fn explain_task_result(call: &HookCall) -> Option<Reply> {
    if !call.message.is_task_result {
        return None;
    }
    let budget = budgets::blocker(&call.situation)?;
    let text = explanation(call, "taskResult", &budget);
    Some(Reply::Say {
        to_agent: text.clone(),
        to_user: text,
    })
}

/// The reply that ends the running turn, if a budget calls for that.
pub fn end_turn(call: &HookCall) -> Option<Reply> {
    let event_that_can_stop = match call.message.host {
        Host::Cursor => Event::BeforeTool,
        Host::Claude => Event::Step,
    };
    if call.message.event != event_that_can_stop {
        return None;
    }
    let budget = budgets::blocker(&call.situation)?;
    if take_allowed_step(call) {
        return None;
    }
    Some(Reply::EndTurn(explanation(
        call,
        call.message.name,
        &budget,
    )))
}

/// `/cost-track` runs one command and then shows its output, so its turn needs one step.
fn allow_one_step(call: &HookCall) {
    if let Ok(mut file) = files::open_private(&allowance_file(call)) {
        let _ = file.set_len(0).and_then(|()| file.write_all(turn(call)));
    }
}

fn take_allowed_step(call: &HookCall) -> bool {
    let path = allowance_file(call);
    let allowed_turn = files::read_bytes(&path, files::CONFIG_LIMIT).unwrap_or_default();
    allowed_turn.as_deref() == Some(turn(call)) && files::remove(&path).unwrap_or(false)
}

fn allowance_file(HookCall { env, message, .. }: &HookCall) -> PathBuf {
    chat::file(env, message.host, message.chat_id, ChatFile::CostTrack)
}

fn turn<'a>(call: &'a HookCall) -> &'a [u8] {
    call.message.turn_id.unwrap_or_default().as_bytes()
}

/// What the user is shown: the figures, and how to go on.
fn explanation(call: &HookCall, event: &str, budget: &BudgetStatus) -> String {
    let mut context = Context::of(&call.situation, event).with_budget(budget);
    if call.situation.settings.store_is_broken {
        context = context.with("notice", Notice::SettingsDamaged.key());
    }
    let own = Renderer::of(call.env, &call.situation).render(Template::Blocked, &context);
    // A block with no way out would be a trap, so an empty template does not count.
    if own.is_empty() {
        return Renderer::new(Lookup::default()).render(Template::Blocked, &context);
    }
    own
}
