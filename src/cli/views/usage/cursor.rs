//! Cursor's section of the home screen.

use cursor_usage::advice::Notice;
use cursor_usage::advice::pace::{Forecast, Meter};
use cursor_usage::advice::usage::Pace;
use cursor_usage::hosts::Host;
use cursor_usage::state::reading::{Allowance, OnDemand, Payer, Pools, Reading};
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::short_percent;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;
use jiff::Timestamp;

use super::gauges::{self, Gauge};
use super::{advice, blocked, fact, title, width};
use crate::analysis::budgets::Budgets;
use crate::analysis::home::Curve;
use crate::sys::times;
use crate::views::chart;
use crate::views::costs::amounts::brief;
use crate::views::costs::words::capitalized;
use crate::views::terminal::{ACCENT, WARN, styled, wrap};

/// Its paragraphs, of which some may be empty.
pub fn render(
    env: &Environment,
    situation: &Situation,
    curve: Option<&Curve>,
    budgets: &Budgets,
) -> Vec<String> {
    let Some(reading) = situation.reading() else {
        return Vec::new();
    };
    let width = width(env);
    let blocked = blocked(budgets, Host::Cursor, width);
    let budgets = Vec::from_iter(gauges::of_budgets(budgets, Host::Cursor));
    let meters = figures(env, situation, reading) + &gauges::render(&budgets, width);
    let chart = curve.map(|curve| chart::render(curve, width));

    let mut facts = String::new();
    if let Some(trusted) = situation.trusted_reading()
        && let Some(pace) = Pace::of(trusted, situation.now)
        && !reading.exhausted()
    {
        facts += &outlook(&pace, reading, width);
    }
    if let Some(team) = team(reading.on_demand) {
        facts += &fact("Team", &team, width);
    }
    facts += &blocked.unwrap_or_else(|| advice(situation, width));

    let paragraph = |text: &String| styled(WARN, &wrap(text, 2, width));
    let warnings = warnings(situation, reading).iter().map(paragraph).collect();
    vec![meters, chart.unwrap_or_default(), facts, warnings]
}

/// The title and a meter for each pool.
pub fn figures(env: &Environment, situation: &Situation, reading: &Reading) -> String {
    let width = width(env);
    let mut remark = String::from(match reading.payer {
        Payer::User => "you pay",
        Payer::Organisation => "your organisation pays",
    });
    if reading.age_minutes(situation.now) > 0 {
        remark += &format!(" · read {}", times::ago(reading.fetched_at, situation.now));
    }
    let mut rows = included(reading, situation.trusted_reading());
    rows.extend(time(reading, situation.now));
    rows.extend(on_demand(reading.on_demand));
    let name = format!("Cursor {}", plan_name(reading));
    title(&name, &remark, width) + &gauges::render(&rows, width)
}

/// Only a trusted reading is projected.
fn included(reading: &Reading, trusted: Option<&Reading>) -> Vec<Gauge> {
    let total = |label, detail| {
        let alert = runs_out(trusted.and_then(Forecast::of_total));
        Gauge::new(label, reading.used_pct(), detail).with_alert(alert)
    };
    match reading.allowance {
        Allowance::Requests { used, limit } => {
            vec![total("Requests", format!("{used} of {limit}"))]
        }
        Allowance::Dollars {
            used,
            limit,
            shared,
        } => {
            let label = if shared { "Team pool" } else { "Included" };
            vec![total(label, spent(used, limit))]
        }
        Allowance::Unlimited => vec![total("Included", "unlimited".into())],
        Allowance::Pools(pools) => {
            let mut rows = vec![total("Included", dollars_used(pools))];
            if pools.auto_pct.is_some() {
                rows.push(Gauge::new("  Auto", pools.auto_pct, String::new()));
            }
            if pools.named_pct.is_some() {
                let alert = runs_out(trusted.and_then(Forecast::of_named_pool));
                rows.push(Gauge::new("  Named", pools.named_pct, String::new()).with_alert(alert));
            }
            rows
        }
    }
}

fn runs_out(forecast: Option<Forecast>) -> Option<String> {
    Some(format!("runs out {}", times::day(forecast?.runs_out_at()?)))
}

fn dollars_used(pools: Pools) -> String {
    match (pools.used, pools.bonus) {
        (Some(used), Some(bonus)) if bonus > Usd::ZERO => {
            format!("{} + {} bonus", brief(used), brief(bonus))
        }
        (Some(used), _) => format!("{} used", brief(used)),
        (None, _) => String::new(),
    }
}

fn time(reading: &Reading, now: Timestamp) -> Option<Gauge> {
    let period = reading.period?;
    let left = times::length(period.end.as_second() - now.as_second());
    let detail = format!("resets {}, in {left}", times::day(period.end));
    let elapsed_pct = 100.0 * period.share_elapsed(now);
    Some(Gauge::new("Time", Some(elapsed_pct), detail).styled(ACCENT))
}

fn on_demand(own: OnDemand) -> Option<Gauge> {
    let detail = match (own.enabled, own.used) {
        (Some(false), Some(used)) if used > Usd::ZERO => format!("off, after {used}"),
        (Some(false), _) => "off".into(),
        (_, Some(used)) => spent(used, own.limit),
        (Some(true), None) => "on; your own spend is not reported".into(),
        (None, None) => return None,
    };
    let pct = own
        .used
        .zip(own.limit)
        .map(|(used, cap)| used.percent_of(cap));
    Some(Gauge::new("On-demand", pct, detail))
}

fn spent(used: Usd, limit: Option<Usd>) -> String {
    match limit {
        Some(limit) => format!("{} of {}", brief(used), brief(limit)),
        None => format!("{used}, no cap of your own"),
    }
}

/// `pro_plus` as `Pro+`, and `free_trial` as `Free Trial`.
fn plan_name(reading: &Reading) -> String {
    let id = reading.membership.as_deref().unwrap_or("plan");
    let id = printable(id).replace("_plus", "+");
    Vec::from_iter(id.split('_').map(capitalized)).join(" ")
}

/// Where the pace leads, and what would last.
fn outlook(pace: &Pace, reading: &Reading, width: usize) -> String {
    let forecast = &pace.forecast;
    if forecast.is_full() {
        // Only the named pool can be full here, and a warning says so. Auto goes on with the rest.
        let total = Forecast::of_total(reading).and_then(|total| trend(&total, None));
        let line = |text| fact("Pace", &format!("All included usage: {text}"), width);
        return total.map(line).unwrap_or_default();
    }
    let rate = pace
        .requests_per_day
        .map(|count| format!("{count} requests"));
    let trend = trend(forecast, rate).unwrap_or("It is too early in the cycle to project.".into());
    let mut to_last = format!("{} a day", pace.allowance());
    match forecast.pace_that_lasts() {
        Some(slower) => to_last += &format!(", {slower}"),
        None => to_last += " lasts until the reset",
    }
    if let (Meter::Named, Some(pct)) = (forecast.meter, pace.move_to_auto_pct) {
        to_last += &format!(". Or move {pct}% to Auto");
    }
    fact("Pace", &trend, width) + &fact("Allowance", &format!("{to_last}."), width)
}

/// `rate` is a day's use in the plan's own unit, if that is not a percent.
fn trend(forecast: &Forecast, rate: Option<String>) -> Option<String> {
    let pct_per_day = short_percent(forecast.pct_per_day()?);
    let rate = rate.unwrap_or(format!("{pct_per_day}%"));
    let subject = match forecast.meter {
        Meter::Named => "Named models: ",
        _ => "",
    };
    let end = match forecast.runs_out_at() {
        Some(at) => {
            let early = times::length(forecast.period.end.as_second() - at.as_second());
            format!("runs out on {}, {early} early", times::day(at))
        }
        None => format!(
            "reaches {}% by the reset",
            short_percent(forecast.projected_pct()?)
        ),
    };
    Some(format!("{subject}{rate} a day {end}."))
}

fn team(on_demand: OnDemand) -> Option<String> {
    let mut sentences = Vec::new();
    if let Some(cap) = on_demand.team_default_limit {
        sentences.push(format!("A member's default cap is {}.", brief(cap)));
    }
    if let Some(used) = on_demand.team_used {
        let of_cap = on_demand
            .team_limit
            .map(|cap| format!(" of {}", brief(cap)));
        let spend = brief(used) + &of_cap.unwrap_or_default();
        sentences.push(format!("The whole team's on-demand is {spend}."));
    }
    Some(sentences.join(" ")).filter(|text| !text.is_empty())
}

fn warnings(situation: &Situation, reading: &Reading) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(cache) = situation.cache() {
        if let Some(failure) = &cache.failure {
            let age = times::ago(reading.fetched_at, situation.now);
            warnings.push(format!("This was read {age}: {failure}."));
        }
        if cache.partial {
            let doubt = "Cursor answered only in part, so the plan's kind or limit may be wrong.";
            warnings.push(doubt.into());
        }
    }
    let notices = Notice::all(situation).filter_map(|notice| warning(notice, reading.on_demand));
    warnings.extend(notices.map(String::from));
    warnings
}

/// `None` where the screen already shows it, or the command has failed for it.
fn warning(notice: Notice, on_demand: OnDemand) -> Option<&'static str> {
    Some(match notice {
        Notice::CapNear if on_demand.at_cap() => "Your on-demand cap is spent, so work stops.",
        Notice::CapNear => "Your on-demand cap is nearly spent, and work stops there.",
        Notice::TeamCapNear if on_demand.team_at_cap() => {
            "The whole team's on-demand cap is spent, which stops your on-demand use too."
        }
        Notice::TeamCapNear => {
            "The whole team's on-demand cap is nearly spent, and it stops you too."
        }
        Notice::OnDemand if on_demand.enabled == Some(false) => {
            "On-demand is off, so work may stop until the reset."
        }
        Notice::NamedPoolEmpty => "The pool for named models is empty; Auto still has room.",
        Notice::Update => "A newer version is out; see `cursor-usage update`.",
        _ => return None,
    })
}
