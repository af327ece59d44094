//! What runs out first: the advice, Claude Code's limits, the status line and the home screen.

mod advice;
mod home;
mod limits;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::costs::service::Service;
use crate::support::*;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

fn ago(seconds: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_secs(seconds)
}

/// Moves the user to this day of a Pro plan's 30, with these percents used.
fn serve_pro(cursor: &Cursor, day: f64, total_pct: f64, named_pct: f64) {
    cursor.serve(&scenario_on_day("pro-plus-two-pools", day));
    cursor.edit("/api/usage-summary", |summary| {
        summary["membershipType"] = json!("pro");
        summary["individualUsage"]["onDemand"]["enabled"] = json!(false);
        summary["individualUsage"]["plan"] = json!({
            "enabled": true, "used": 2000, "limit": 2000,
            "breakdown": {"included": 2000, "bonus": 2160, "total": 4160},
            "autoPercentUsed": 6, "apiPercentUsed": named_pct, "totalPercentUsed": total_pct,
        });
    });
}

/// The user of issue 11: named models run out 13 days early, while the total looks fine.
pub fn short_of_named_models() -> Cursor {
    let cursor = Cursor::on("pro-plus-two-pools");
    serve_pro(&cursor, 12.0, 21.0, 70.0);
    cursor
}

fn cursor_call(days_ago: f64, model: &str, cents: u32) -> Value {
    let time = ago((days_ago * DAY as f64) as i64).as_millisecond();
    json!({
        "timestamp": time.to_string(), "model": model, "conversationId": format!("chat-{time}"),
        "kind": "USAGE_EVENT_KIND_INCLUDED_IN_PRO", "chargedCents": cents,
        "tokenUsage": {"inputTokens": 10, "outputTokens": 20},
    })
}

/// A limit as the status line is given it.
pub fn limit(used_pct: f64, resets_in: i64) -> Value {
    json!({"used_percentage": used_pct, "resets_at": ago(-resets_in).as_second()})
}

pub fn status_line(home: &Home, input: &Value) -> String {
    let mut hook = home.command(HOOK);
    let outcome = run(hook.arg("statusline"), input.to_string().as_bytes());
    assert_eq!(outcome.stderr, "");
    outcome.ok().trim_end().into()
}

/// Draws a chat's status line after a reply that came with these limits.
pub fn report_limits(home: &Home, chat: &str, limits: Value) -> String {
    let cost = json!({"total_cost_usd": 1.25});
    status_line(
        home,
        &json!({"session_id": chat, "cost": cost, "rate_limits": limits}),
    )
}

/// A chat of one step a minute, whose context grows by 6,000 tokens a step. It ended `ended`
/// seconds ago.
pub fn claude_chat(home: &Home, id: &str, title: &str, steps: i64, ended: i64) {
    let mut text = format!("{}\n", json!({"type": "ai-title", "aiTitle": title}));
    for step in 0..steps {
        let usage = json!({
            "input_tokens": 4, "output_tokens": 500,
            "cache_creation_input_tokens": 6000, "cache_read_input_tokens": 20_000 + 6000 * step,
        });
        let message = json!({
            "id": format!("msg_{id}_{step}"), "role": "assistant", "model": "claude-opus-4-6",
            "stop_reason": "tool_use", "usage": usage,
        });
        // Half a minute off, so that no call lies on the edge of a window.
        let time = ago(ended + (steps - step) * MINUTE - 30);
        let line = json!({
            "type": "assistant", "sessionId": id, "cwd": "/home/dev/shop", "message": message,
            "requestId": format!("req_{id}_{step}"), "timestamp": time,
        });
        text += &format!("{line}\n");
    }
    home.write(&format!(".claude/projects/shop/{id}.jsonl"), text);
}

/// Gives the home a subscriber's day in Claude Code, at about noon.
pub fn add_a_day_in_claude_code(home: &mut Home) {
    home.move_to_noon();
    claude_chat(home, "aaaa", "Fix the checkout race", 60, 5 * MINUTE);
    claude_chat(home, "bbbb", "Migrate search to Postgres", 31, 40 * MINUTE);
    claude_chat(home, "cccc", "Write the release notes", 9, 2 * HOUR);
    claude_chat(home, "dddd", "Before this window", 20, 6 * HOUR);
    claude_chat(home, "eeee", "Rewrite the importer", 140, 3 * DAY);
    let limits = json!({
        "five_hour": limit(42.0, 2 * HOUR + 10 * MINUTE),
        "seven_day": limit(31.0, 3 * DAY + 4 * HOUR),
    });
    report_limits(home, "aaaa", limits);
}

/// Someone who uses only Claude Code.
pub fn only_claude_code() -> Home {
    let mut home = Home::new();
    add_a_day_in_claude_code(&mut home);
    home
}

/// Someone with both hosts, whose named models were used in three bursts.
pub fn with_both_hosts() -> Cursor {
    let named = [(11.6, 150), (10.6, 100), (7.6, 300), (6.6, 450), (5.6, 150)];
    let lately = [(2.6, 300), (1.6, 750), (0.6, 600)];
    let named = named.into_iter().chain(lately);
    let calls = named.map(|(days_ago, cents)| cursor_call(days_ago, "claude-4.6-opus", cents));
    let on_auto = cursor_call(9.1, "default", 1360);
    let (mut cursor, _) = Service::of(calls.chain([on_auto])).start();
    serve_pro(&cursor, 12.01, 21.0, 70.0);
    add_a_day_in_claude_code(&mut cursor);
    cursor.run(&["report"]).ok();
    cursor
}

/// Fails if the text names Cursor, other than in our own names.
#[track_caller]
pub fn assert_no_word_of_cursor(text: &str) {
    let text = text.to_lowercase();
    let without_us = text.replace("cursor-usage", "").replace("cursor_usage", "");
    assert!(!without_us.contains("cursor"), "{text}");
}
