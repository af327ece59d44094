//! `cursor-usage-hook statusline`, for Claude Code and Cursor's CLI.

use cursor_usage::background;
use cursor_usage::claude::{Limit, Limits};
use cursor_usage::environment::Environment;
use cursor_usage::files::Disposable;
use cursor_usage::host::Host;
use cursor_usage::money::Usd;
use cursor_usage::period::{DAY, HOUR, Period, after};
use cursor_usage::situation::Situation;
use cursor_usage::templates::{Occasion, Template};
use cursor_usage::text::printable;
use jiff::Timestamp;
use serde_json::Value;

use crate::event::{voice, workspace};
use crate::payload::Payload;

pub fn answer(env: &Environment, payload: &Payload) -> Option<String> {
    let has = |name| !payload.get(name).is_null();
    let from_cursor = has("render_width_chars") || has("autorun");
    let from_claude = has("cost") || has("rate_limits");
    let claude = from_claude || (!from_cursor && env.variable("CLAUDECODE").is_some());
    let host = if claude { Host::Claude } else { Host::Cursor };
    let session = payload.text("session_id").unwrap_or_default();
    let mut situation = Situation::load(env, host, crate::settings(env), session);

    if claude {
        let known = &mut situation.claude;
        // The host's own figure is newer than ours, and includes calls that leave no transcript line.
        let own = payload.get("cost")["total_cost_usd"].as_f64().map(Usd::from_dollars);
        known.session = own.or(known.session);
        // Claude Code reports its limits nowhere else, so they are recorded for the hook.
        let limits = known.limits.merged(limits(payload.get("rate_limits")).current(env.now));
        if std::mem::replace(&mut known.limits, limits) != limits {
            let _ = limits.save(env);
        }
    } else if situation.cache.refresh_due(env.now) {
        background::refresh_cursor(env);
    }

    let model = payload.get("model");
    let (name, folder) = (model["id"].as_str().map(printable), workspace(env, payload));
    // A template may print these, and the line goes straight to a terminal.
    let folder = folder.filter(|folder| printable(folder) == *folder);
    let occasion = Occasion { event: "statusline", model: name.as_deref(), workspace: folder };
    let (renderer, context) = voice(env, &situation, occasion, model["max_mode"] == true);
    Some(renderer.render(Template::StatusLine, &context))
}

fn limits(reported: &Value) -> Limits {
    let limit = |name: &str, seconds: i64| {
        let end = Timestamp::from_second(reported[name]["resets_at"].as_f64()? as i64).ok()?;
        let used_pct = reported[name]["used_percentage"].as_f64().filter(|pct| *pct >= 0.0)?;
        Some(Limit { used_pct, period: Period::new(after(end, -seconds), end)? })
    };
    Limits { five_hour: limit("five_hour", 5 * HOUR), seven_day: limit("seven_day", 7 * DAY) }
}
