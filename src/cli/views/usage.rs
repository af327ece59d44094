//! The screen that `cursor-usage` shows.

use anstyle::Style;
use cursor_usage::advice::usage::Pace;
use cursor_usage::advice::{Notice, Stance};
use cursor_usage::state::reading::{Allowance, OnDemand, Payer, Reading};
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::short_percent;
use cursor_usage::units::money::Usd;

use super::chart;
use super::terminal::{self, ACCENT, BOLD, DIM, WARN, labelled, urgency, wrap};
use crate::analysis::answer::Answer;
use crate::refresh::plan::trail::UsageHistory;
use crate::sys::times;

/// Where the text beside each label starts.
const COLUMN: usize = 14;

pub fn render(
    env: &Environment,
    situation: &Situation,
    reading: &Reading,
    answer: &Answer,
) -> String {
    let width = terminal::width(env).min(88);
    let no_cache = Default::default();
    let cache = situation.cache().unwrap_or(&no_cache);
    let mut sections = vec![figures(env, situation, reading)];
    let pace = answer.usage.pace.as_ref();
    if let Some((trail, period)) = UsageHistory::to(env, cache).zip(reading.period) {
        let projected = pace
            .and_then(|pace| pace.projected_pct_of_limit)
            .filter(|_| !reading.exhausted());
        sections.push(chart::render(
            &trail,
            period,
            projected.map(|pct| pct.0),
            width,
        ));
    }

    let mut facts = Vec::new();
    if let Some(pace) = pace.filter(|_| !reading.exhausted()) {
        facts.extend([("Pace", outlook(pace)), ("Allowance", allowance(pace))]);
    }
    facts.extend(team(reading.on_demand).map(|text| ("Team", text)));
    let stance = match answer.advice.stance {
        Some(Stance::SaveRequests) => "Save requests",
        Some(Stance::SaveTokens | Stance::SaveEither | Stance::UserPays) => "Save tokens",
        Some(Stance::OrgPays) | None => "Work normally",
    };
    facts.push(("Advice", format!("{stance}: {}.", answer.advice.reason)));
    let mut rest: String = facts
        .iter()
        .map(|(label, text)| labelled(label, text, COLUMN, width))
        .collect();
    if !answer.text.is_empty() {
        rest += &labelled("Agent gets", &answer.text, COLUMN, width);
    }
    sections.push(rest);

    let outage = cache.failure.as_ref();
    let outage = outage.map(|failure| {
        format!(
            "This was read {}: {failure}.",
            times::ago(reading.fetched_at, env.now)
        )
    });
    let partial = cache
        .partial
        .then(|| "Cursor answered only in part, so the plan's kind or limit may be wrong.".into());
    let notices = Notice::all(situation).filter_map(|notice| warning(notice, reading.on_demand));
    let warnings = outage.into_iter().chain(partial).chain(notices);
    sections.push(
        warnings
            .map(|text| format!("{WARN}{}{WARN:#}\n", wrap(&text, 2, width).trim_end()))
            .collect(),
    );
    sections.join("\n")
}

/// The title and a meter for each pool.
pub fn figures(env: &Environment, situation: &Situation, reading: &Reading) -> String {
    let width = terminal::width(env).min(88);
    let payer = if reading.payer == Payer::User {
        "you pay"
    } else {
        "your organisation pays"
    };
    let read = match times::ago(reading.fetched_at, env.now) {
        age if age.ends_with("ago") => format!(" · read {age}"),
        _ => String::new(),
    };
    let mut text = format!(
        "{BOLD}Cursor {}{BOLD:#}{DIM} · {payer}{read}{DIM:#}\n\n",
        plan_name(reading)
    );
    let cells = (width.saturating_sub(COLUMN + 32)).clamp(6, 30);
    for Gauge {
        label,
        pct,
        style,
        detail,
    } in gauges(situation, reading)
    {
        text += &match pct {
            None => labelled(label, &detail, COLUMN, width),
            Some(pct) => {
                let (meter, pct) = (
                    terminal::meter(pct, cells, style.unwrap_or(urgency(pct))),
                    short_percent(pct),
                );
                let line = format!(
                    "  {label:<pad$}{meter} {BOLD}{pct:>4}%{BOLD:#}",
                    pad = COLUMN - 2
                );
                if detail.is_empty() {
                    line + "\n"
                } else {
                    format!("{line}  {DIM}{detail}{DIM:#}\n")
                }
            }
        };
    }
    text
}

struct Gauge {
    label: &'static str,
    pct: Option<f64>,
    /// `None` to colour it by how full it is.
    style: Option<Style>,
    detail: String,
}

fn gauges(situation: &Situation, reading: &Reading) -> Vec<Gauge> {
    let gauge = |label, pct, detail: String| Gauge {
        label,
        pct,
        style: None,
        detail,
    };
    let total = reading.used_pct();
    let mut gauges = match reading.allowance {
        Allowance::Requests { used, limit } => {
            vec![gauge("Requests", total, format!("{used} of {limit}"))]
        }
        Allowance::Dollars {
            used,
            limit,
            shared,
        } => {
            vec![gauge(
                if shared { "Team pool" } else { "Included" },
                total,
                spent(used, limit),
            )]
        }
        Allowance::Unlimited => vec![gauge("Included", None, "unlimited".into())],
        Allowance::Pools(pools) => {
            let bonus = pools.bonus.filter(|bonus| *bonus > Usd::ZERO);
            let detail = match (pools.used, bonus) {
                (Some(used), Some(bonus)) => format!("{} + {} bonus", brief(used), brief(bonus)),
                (Some(used), None) => format!("{} used", brief(used)),
                (None, _) => String::new(),
            };
            let parts = [("  Auto", pools.auto_pct), ("  Named", pools.named_pct)];
            let parts = parts.into_iter().filter(|(_, pct)| pct.is_some());
            [gauge("Included", total, detail)]
                .into_iter()
                .chain(parts.map(|(l, pct)| gauge(l, pct, String::new())))
                .collect()
        }
    };
    if let Some(period) = reading.period {
        let left = times::length(period.end.as_second() - situation.now.as_second());
        let detail = format!("resets {}, {left}", times::day(period.end));
        gauges.push(Gauge {
            style: Some(ACCENT),
            ..gauge(
                "Time",
                Some(100.0 * period.share_elapsed(situation.now)),
                detail,
            )
        });
    }
    let OnDemand {
        enabled,
        used,
        limit,
        ..
    } = reading.on_demand;
    let on_demand = match (enabled, used) {
        (Some(false), Some(used)) if used > Usd::ZERO => Some(format!("off, after {used}")),
        (Some(false), _) => Some("off".into()),
        (_, Some(used)) => Some(spent(used, limit)),
        (Some(true), None) => Some("on; your own spend is not reported".into()),
        (None, None) => None,
    };
    let share = used.zip(limit).map(|(used, limit)| used.percent_of(limit));
    gauges.extend(on_demand.map(|detail| gauge("On-demand", share, detail)));
    gauges.extend(
        cursor_usage::advice::budgets::statuses(situation)
            .iter()
            .map(|budget| {
                gauge(
                    "Budget",
                    Some(budget.utilization_pct.0),
                    spent(budget.spent_usd, Some(budget.budget_usd)),
                )
            }),
    );
    gauges
}

fn spent(used: Usd, limit: Option<Usd>) -> String {
    limit.map_or(format!("{used}, no cap of your own"), |limit| {
        format!("{} of {}", brief(used), brief(limit))
    })
}

fn brief(amount: Usd) -> String {
    amount.to_string().trim_end_matches(".00").into()
}

fn plan_name(reading: &Reading) -> String {
    let name = reading
        .membership
        .as_deref()
        .unwrap_or("plan")
        .replace("_plus", "+");
    let capitalised = |word: &str| {
        word.char_indices()
            .map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
            .collect()
    };
    name.split('_')
        .map(capitalised)
        .collect::<Vec<String>>()
        .join(" ")
}

fn outlook(pace: &Pace) -> String {
    let (Some(projected), Some(pct)) = (pace.projected_pct_of_limit, pace.pct_per_day) else {
        return "It is too early in the cycle to project.".into();
    };
    let rate = pace
        .requests_per_day
        .map_or(format!("{}%", short_percent(pct.0)), |requests| {
            format!("{requests} requests")
        });
    let projected = short_percent(projected.0);
    match pace.runs_out_at {
        Some(at) => {
            format!(
                "{rate} a day runs out on {} ({projected}% by the reset).",
                times::day(at)
            )
        }
        None => format!("{rate} a day reaches {projected}% by the reset."),
    }
}

fn allowance(pace: &Pace) -> String {
    format!("{} a day lasts until the reset.", pace.allowance())
}

fn team(on_demand: OnDemand) -> Option<String> {
    let default = on_demand
        .team_default_limit
        .map(|cap| format!("A member's default cap is {}.", brief(cap)));
    let whole = on_demand.team_used.map(|used| match on_demand.team_limit {
        Some(limit) => {
            format!(
                "The whole team's on-demand is {} of {}.",
                brief(used),
                brief(limit)
            )
        }
        None => format!("The whole team's on-demand is {}.", brief(used)),
    });
    Some(Vec::from_iter(default.into_iter().chain(whole)).join(" ")).filter(|text| !text.is_empty())
}

fn warning(notice: Notice, on_demand: OnDemand) -> Option<String> {
    let text = match notice {
        Notice::CapNear if on_demand.at_cap() => "Your on-demand cap is spent, so work stops.",
        Notice::CapNear => "Your on-demand cap is nearly spent, and work stops there.",
        Notice::OnDemand if on_demand.enabled == Some(false) => {
            "On-demand is off, so work may stop until the reset."
        }
        Notice::NamedPoolEmpty => "The pool for named models is empty; Auto still has room.",
        Notice::Update => "A newer version is out; see `cursor-usage update`.",
        _ => return None,
    };
    Some(text.into())
}
