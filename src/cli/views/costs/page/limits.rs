//! The page's view of the present: the plan's pace, and budgets.

use cursor_usage::advice::usage::Pace;
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::{Cache, FRESH_FOR};
use cursor_usage::state::reading::Allowance;
use cursor_usage::sys::clock::within;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::short_percent;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::extent;
use crate::analysis::budgets::{Budgets, Checked};
use crate::refresh::plan::trail::UsageHistory;
use crate::sys::times;
use crate::views;

/// The drawing's height in percent of the limit, unless more is used.
const HEADROOM: f64 = 115.0;

/// `None` without a reading, or where nothing caps use.
pub fn plan(env: &Environment, cache: &Cache, zone: &TimeZone) -> Option<Value> {
    let reading = cache.reading_at(env.now)?;
    let (period, pace, trail) = (
        reading.period?,
        Pace::of(reading, env.now)?,
        UsageHistory::to(env, cache)?,
    );
    let &(elapsed, used) = trail.points.last()?;
    let projected = pace
        .projected_pct_of_limit
        .filter(|_| !reading.exhausted())
        .map(|pct| pct.0);

    let top = HEADROOM.max(used);
    let y = |pct: f64| extent(100.0 - 100.0 * pct / top);
    let point = |(share, pct): (f64, f64)| format!("{},{}", extent(100.0 * share), y(pct));
    let line = Vec::from_iter([(0.0, 0.0)].into_iter().chain(trail.points).map(point)).join(" ");
    // A projection that leaves the drawing ends at its edge.
    let end = |pct: f64| match (top - used) / (pct - used) {
        reach if pct > top => (elapsed + (1.0 - elapsed) * reach, top),
        _ => (1.0, pct),
    };
    let day = |moment: Timestamp| zone.to_datetime(moment).strftime("%b %-d").to_string();
    let fresh = within(reading.fetched_at, env.now, FRESH_FOR);
    let amount = match reading.allowance {
        Allowance::Requests { used, limit } => Some(format!("{used} of {limit} requests")),
        Allowance::Dollars {
            used,
            limit,
            shared,
        } => limit.map(|limit| {
            format!(
                "{used} of {}{limit}",
                if shared { "the team's " } else { "" }
            )
        }),
        _ => reading
            .named_pct()
            .map(|pct| format!("Named models {}%", short_percent(pct))),
    };
    Some(json!({
        "used": short_percent(used),
        "elapsed": short_percent(100.0 * elapsed),
        "amount": amount,
        "exhausted": reading.exhausted(),
        "projected": projected.map(short_percent),
        "runs_out": pace.runs_out_at.map(day),
        "on_demand": reading.on_demand.used.map(|used| used.to_string()),
        "cap": reading.on_demand.limit.map(|limit| limit.to_string()),
        "stale": (!fresh).then(|| times::ago(reading.fetched_at, env.now)),
        "start": day(period.start),
        "end": day(period.end),
        "line": line,
        "x": extent(100.0 * elapsed),
        "y": y(used),
        "limit_y": y(100.0),
        "ahead": projected.map(|pct| point(end(pct))),
    }))
}

pub fn budgets(budgets: &Budgets, only: Option<Host>) -> Vec<Value> {
    let wanted = |checked: &&Checked| {
        only.is_none_or(|only| (only == Host::Cursor) == (checked.budget.source == Host::Cursor))
    };
    let view = |checked: &Checked| {
        let unpriced = checked
            .spend
            .as_ref()
            .is_ok_and(|spend| !spend.unpriced_models.is_empty());
        let standing = checked.standing().map(|standing| {
            json!({
                "spent": format!("{}{}", if unpriced { "≥" } else { "" }, standing.spent_usd),
                "pct": short_percent(standing.utilization_pct.0),
                "width": extent(standing.utilization_pct.0),
                "level": standing.level.key(),
            })
        });
        json!({
            "title": views::budgets::title(&checked.budget),
            "limit": checked.budget.usd.to_string(),
            "enforced": checked.budget.enforce,
            "snoozed": budgets.snoozed_until.is_some(),
            "standing": standing,
            "action": checked.action(),
        })
    };
    budgets.each.iter().filter(wanted).map(view).collect()
}
