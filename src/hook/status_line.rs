//! `cursor-usage-hook statusline`, for Claude Code and Cursor's CLI.

use cursor_usage::hosts::Host;
use cursor_usage::state::claude::Limits;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::background;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::{EventInfo, Template};
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;

use crate::payload::Payload;

pub fn answer(env: &Environment, payload: &Payload) -> Option<String> {
    let has = |name| !payload.get(name).is_null();
    let from_cursor = has("render_width_chars") || has("autorun");
    let from_claude = has("cost") || has("rate_limits");
    let claude = from_claude || (!from_cursor && env.variable("CLAUDECODE").is_some());
    let host = if claude { Host::Claude } else { Host::Cursor };
    let session = payload.text("session_id").unwrap_or_default();
    let cost = payload.get("cost")["total_cost_usd"]
        .as_f64()
        .map(Usd::from_dollars);

    // Claude Code reports its limits nowhere else, and only once it has had a reply.
    let limits = payload.limits();
    let replied = limits != Limits::default() || cost > Some(Usd::ZERO);
    let recorded = claude && replied && limits.record(env, session).is_ok();
    let mut situation = Situation::load(env, host, crate::settings(env), session);
    situation.claude.reported_cost = cost;
    if !recorded && replied {
        situation.claude.limits = limits.current(env.now);
    }
    if !claude && situation.cache.check_due(env.now) {
        background::refresh_cursor(env);
    }

    let model = payload.get("model");
    // A template may print these, and the line goes straight to a terminal.
    let name = model["id"].as_str().map(printable);
    let workspace = payload
        .workspace(env)
        .filter(|folder| printable(folder) == *folder);
    let occasion = EventInfo {
        event: "statusline",
        model: name.as_deref(),
        workspace,
    };
    let (renderer, context) = crate::voice(env, &situation, occasion, model["max_mode"] == true);
    Some(renderer.render(Template::StatusLine, &context))
}
