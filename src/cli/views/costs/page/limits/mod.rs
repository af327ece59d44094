//! The page's cards for the present: the Cursor plan, Claude Code's limits, and budgets.

use cursor_usage::advice::pace::{Forecast, Meter};
use cursor_usage::advice::usage::Pace;
use cursor_usage::hosts::{Host, claude};
use cursor_usage::state::cache::{Cache, FRESH_FOR};
use cursor_usage::state::limits::Limits;
use cursor_usage::state::reading::{Allowance, Reading};
use cursor_usage::sys::clock::within;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::short_percent;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::extent;
use crate::analysis::budgets::{Budgets, Checked};
use crate::analysis::history::History;
use crate::analysis::home::{Curve, Point};
use crate::cost::folder_name;
use crate::sys::times;
use crate::views;
use crate::views::costs::dates;

/// It sees the value of `cards` as `limits`.
pub const TEMPLATE: &str = include_str!("cards.html.j2");

/// The drawing's height in percent of the limit, unless more is used.
const HEADROOM: f64 = 115.0;

pub fn cards(env: &Environment, history: &History, all_budgets: Option<&Budgets>) -> Value {
    let query = &history.query;
    let mut cards = json!({
        "plan": history.plan.as_ref().and_then(|cache| plan(env, cache, &query.zone)),
        "budgets": all_budgets.map(|all| budgets(all, query.source)),
    });
    if query.wants(Host::Claude) {
        cards["claude"] = claude_accounts(env, &query.zone).into();
    }
    cards
}

/// `None` without a reading, or where nothing caps use.
fn plan(env: &Environment, cache: &Cache, zone: &TimeZone) -> Option<Value> {
    let reading = cache.reading_at(env.now)?;
    let pace = Pace::of(reading, env.now)?;
    let curve = Curve::of(env, cache)?;
    let forecast = curve.forecast;
    let end = curve.end();
    let projected = forecast.projected_pct().filter(|_| !forecast.is_full());

    let top = HEADROOM.max(end.pct);
    let x = |elapsed: f64| extent(100.0 * elapsed);
    let y = |pct: f64| extent(100.0 - 100.0 * pct / top);
    let place = |point: &Point| format!("{},{}", x(point.elapsed), y(point.pct));
    let day = |moment: Timestamp| dates::day(moment, zone);
    let is_fresh = within(reading.fetched_at, env.now, FRESH_FOR);
    Some(json!({
        "is_named": forecast.meter == Meter::Named,
        "used": short_percent(end.pct),
        "elapsed": short_percent(100.0 * end.elapsed),
        "amount": amount(reading, forecast.meter),
        "exhausted": forecast.is_full(),
        "projected": projected.map(short_percent),
        "runs_out": forecast.runs_out_at().map(day),
        "allowance": pace.allowance(),
        "slower": forecast.pace_that_lasts(),
        "on_demand": reading.on_demand.used.map(|used| used.to_string()),
        "cap": reading.on_demand.limit.map(|limit| limit.to_string()),
        "stale": (!is_fresh).then(|| times::ago(reading.fetched_at, env.now)),
        "start": day(forecast.period.start),
        "end": day(forecast.period.end),
        "line": Vec::from_iter(curve.points.iter().map(place)).join(" "),
        "x": x(end.elapsed),
        "y": y(end.pct),
        "limit_y": y(100.0),
        "ahead": projected.map(|pct| place(&end_of_projection(end, pct, top))),
    }))
}

/// A projection that leaves the drawing ends at its edge.
fn end_of_projection(from: Point, projected: f64, top: f64) -> Point {
    let way = if projected > top {
        (top - from.pct) / (projected - from.pct)
    } else {
        1.0
    };
    Point {
        elapsed: from.elapsed + way * (1.0 - from.elapsed),
        pct: projected.min(top),
    }
}

/// What the drawn percent does not show.
fn amount(reading: &Reading, drawn: Meter) -> Option<String> {
    match reading.allowance {
        Allowance::Requests { used, limit } => Some(format!("{used} of {limit} requests")),
        Allowance::Dollars {
            used,
            limit,
            shared,
        } => {
            let whose = if shared { "the team's " } else { "" };
            Some(format!("{used} of {whose}{}", limit?))
        }
        Allowance::Pools(pools) if drawn == Meter::Named => Some(format!(
            "All included usage {}%",
            short_percent(pools.total_pct)
        )),
        Allowance::Pools(pools) => {
            Some(format!("Named models {}%", short_percent(pools.named_pct?)))
        }
        Allowance::Unlimited => None,
    }
}

/// The accounts that have a limit running. Each is named only if there are several.
fn claude_accounts(env: &Environment, zone: &TimeZone) -> Vec<Value> {
    let folders = claude::config_folders(env);
    let mut accounts = Vec::new();
    for folder in &folders {
        let forecasts = Forecast::of_limits(Limits::of_account(env, folder), env.now);
        let limits = Vec::from_iter(forecasts.map(|forecast| claude_limit(&forecast, zone)));
        if !limits.is_empty() {
            let path = folder.to_string_lossy();
            let name = (folders.len() > 1).then(|| folder_name(&path));
            accounts.push(json!({"name": name, "limits": limits}));
        }
    }
    accounts
}

fn claude_limit(forecast: &Forecast, zone: &TimeZone) -> Value {
    let time = |at: Timestamp| dates::day_and_time(at, zone);
    // These are the style sheet's names for its three colours.
    let level = match forecast.used_pct {
        90.0.. => "CRITICAL",
        75.0.. => "WARNING",
        _ if forecast.runs_out_at().is_some() => "WARNING",
        _ => "OK",
    };
    let projected = forecast.projected_pct().filter(|_| !forecast.is_full());
    json!({
        "title": views::usage::label(forecast.meter),
        "pct": short_percent(forecast.used_pct),
        "width": extent(forecast.used_pct),
        "level": level,
        "resets": time(forecast.period.end),
        "runs_out": forecast.runs_out_at().map(time),
        "projected": projected.map(short_percent),
    })
}

fn budgets(budgets: &Budgets, only: Option<Host>) -> Vec<Value> {
    let wanted = |checked: &&Checked| only.is_none_or(|only| only == checked.budget.source);
    let view = |checked: &Checked| {
        let unpriced = checked
            .spend
            .as_ref()
            .is_ok_and(|spend| !spend.unpriced_models.is_empty());
        let status = checked.status().map(|status| {
            json!({
                "spent": format!("{}{}", if unpriced { "≥" } else { "" }, status.spent_usd),
                "pct": short_percent(status.utilization_pct.0),
                "width": extent(status.utilization_pct.0),
                "level": status.level.key(),
            })
        });
        json!({
            "title": views::budgets::title(&checked.budget),
            "account": checked.account,
            "limit": checked.budget.usd.to_string(),
            "enforced": checked.budget.enforce,
            "snoozed": budgets.snoozed_until.is_some(),
            "status": status,
            "action": checked.action(),
        })
    };
    budgets.each.iter().filter(wanted).map(view).collect()
}
