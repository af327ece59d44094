//! Shortens `usage --json` for an agent, which pays for every token on each later step.

use cursor_usage::hosts::Host;
use jiff::Timestamp;
use serde_json::{Value, json};

/// What an agent in Cursor is not told of Claude Code. It keeps the limits and today's cost.
const DETAILS_OF_CLAUDE: [&str; 5] = [
    "weekDollars",
    "monthDollars",
    "limitedBy",
    "projectedPctOfLimit",
    "projectedToExceed",
];
const TIMES: [&str; 3] = ["/fetchedAt", "/billingCycle/start", "/billingCycle/end"];

/// `host` is the one that the agent runs in. The `report` tool has the other's budgets.
pub fn shorten(usage: &mut Value, host: Host) {
    if let Some(Value::Array(budgets)) = usage.get_mut("budgets") {
        budgets.retain(|budget| budget["source"] == host.key());
    }
    if let Some(Value::Object(claude)) = usage.get_mut("claude") {
        match host {
            Host::Cursor => claude.retain(|key, _| !DETAILS_OF_CLAUDE.contains(&key.as_str())),
            Host::Claude => {}
        }
    }
    for place in TIMES {
        if let Some(time) = usage.pointer_mut(place)
            && let Some(rounded) = in_whole_seconds(time)
        {
            *time = json!(rounded);
        }
    }
}

fn in_whole_seconds(time: &Value) -> Option<Timestamp> {
    let time: Timestamp = time.as_str()?.parse().ok()?;
    Timestamp::from_second(time.as_second()).ok()
}
