//! Stopping the work when an enforced budget is spent.

use cursor_usage::advice::budgets;
use cursor_usage::hosts::Reply;
use cursor_usage::templates::{Context, Lookup, Renderer, Template};

use crate::call::HookCall;

/// The reply that refuses this prompt, if a budget calls for that.
pub fn refuse_prompt(call: &HookCall) -> Option<Reply> {
    why_stopped(call).map(Reply::RefusePrompt)
}

/// The reply that ends the running turn, if a budget calls for that.
pub fn end_turn(_call: &HookCall) -> Option<Reply> {
    None
}

fn why_stopped(call: &HookCall) -> Option<String> {
    let budget = budgets::blocker(&call.situation)?;
    let context = Context::of(&call.situation, call.message.name).with_budget(&budget);
    let own = Renderer::of(call.env, &call.situation).render(Template::Blocked, &context);
    // A block with no way out would be a trap, so an empty template does not count.
    if own.is_empty() {
        return Some(Renderer::new(Lookup::default()).render(Template::Blocked, &context));
    }
    Some(own)
}
