//! `cursor-usage-hook statusline`, for Claude Code and Cursor's CLI.

use cursor_usage::hosts::{Host, Payload};
use cursor_usage::state::account::Account;
use cursor_usage::state::limits::{Limit, Limits};
use cursor_usage::state::load;
use cursor_usage::state::situation::Plan;
use cursor_usage::sys::background;
use cursor_usage::sys::clock::{DAY, HOUR, after};
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::{Context, Renderer, Template};
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use cursor_usage::units::text::printable;
use jiff::Timestamp;
use serde_json::Value;

pub fn answer(env: &Environment, payload: &Payload) -> Option<String> {
    let own = &payload.claude;
    let from_claude = !own.cost.is_null() || !own.rate_limits.is_null();
    let claude =
        from_claude || (!payload.cursor.is_status_line && env.variable("CLAUDECODE").is_some());
    let host = if claude { Host::Claude } else { Host::Cursor };
    let session = payload.session_id.as_deref().unwrap_or_default();
    let cost = own.cost["total_cost_usd"].as_f64().map(Usd::from_dollars);

    // Claude Code reports its limits nowhere else, and only once it has had a reply.
    let limits = limits(&own.rate_limits);
    let replied = limits != Limits::default() || cost > Some(Usd::ZERO);
    let recorded = claude && replied && limits.record(env, session).is_ok();

    let account = Account::of_chat(env, host, own.transcript_path.as_deref());
    let mut situation = load::situation(env, crate::call::settings(env), &account, session);
    if !recorded && replied {
        situation.plan = Plan::Claude(limits.current(env.now));
    }
    situation.chat.reported_usd = cost;
    if situation
        .cache()
        .is_some_and(|cache| cache.check_due(env.now))
    {
        background::refresh_cursor(env);
    }
    // A template may print these, and the line goes straight to a terminal.
    let workspace = payload.cursor.workspace().or(own.workspace(env));
    situation.chat.workspace = workspace
        .filter(|folder| printable(folder) == *folder)
        .map(String::from);
    situation.chat.model = payload
        .model
        .as_deref()
        .map(|name| printable(name).into_owned());
    situation.chat.max_mode = payload.max_mode == Some(true);
    let context = Context::of(&situation, "statusline");
    Some(Renderer::of(env, &situation).render(Template::StatusLine, &context))
}

fn limits(reported: &Value) -> Limits {
    let limit = |name: &str, seconds: i64| {
        let window = &reported[name];
        let end = Timestamp::from_second(window["resets_at"].as_f64()? as i64).ok()?;
        let used_pct = window["used_percentage"]
            .as_f64()
            .filter(|pct| *pct >= 0.0)?;
        Some(Limit {
            used_pct,
            period: Period::new(after(end, -seconds), end)?,
        })
    };
    Limits {
        five_hour: limit("five_hour", 5 * HOUR),
        seven_day: limit("seven_day", 7 * DAY),
    }
}
