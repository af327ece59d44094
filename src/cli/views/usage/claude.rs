//! Claude Code's section of the home screen.

use cursor_usage::advice::Advice;
use cursor_usage::advice::pace::{Forecast, Meter};
use cursor_usage::hosts::Host;
use cursor_usage::sys::clock::{HOUR, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::short_percent;
use cursor_usage::units::text::{counted, printable};

use super::gauges::{self, Gauge};
use super::{COLUMN, advice, blocked, fact, title, width};
use crate::analysis::budgets::Budgets;
use crate::analysis::home::{AccountLimits, Chats, ClaudeUse};
use crate::sys::paths::short_path;
use crate::sys::times;
use crate::views::costs::amounts::Cost;
use crate::views::costs::words::capitalized;
use crate::views::terminal::{Cut, DIM, shorten};

const NO_LIMITS: &str = "None seen. A subscription reports them to our status line.";

/// Its paragraphs, of which some may be empty.
pub fn render(env: &Environment, claude: &ClaudeUse, budgets: &Budgets) -> Vec<String> {
    let width = width(env);
    let remark = match &claude.today {
        Some(today) => format!("{} today, at list prices", Cost::of(&today.total).text()),
        None => "today's cost is unknown".into(),
    };
    let blocked = blocked(budgets, Host::Claude, width).unwrap_or_default();
    let budgets = Vec::from_iter(gauges::of_budgets(budgets, Host::Claude));
    let budgets = gauges::render(&budgets, width) + &blocked;
    let today = claude.today.as_ref();
    let today = today.map(|today| chats("Today", today, width));

    let mut head = title("Claude Code", &remark, width);
    match &claude.accounts[..] {
        [] => {
            head += &fact("Limits", NO_LIMITS, width);
            vec![head + &budgets, today.unwrap_or_default()]
        }
        [only] => {
            head += &meters(env, only, width);
            let chats = window(only, width).or(today).unwrap_or_default();
            vec![head + &budgets, outlook(env, only, width) + &chats]
        }
        several => {
            let section = |account: &AccountLimits| {
                fact("Account", &short_path(env, &account.folder), width)
                    + &meters(env, account, width)
                    + &outlook(env, account, width)
                    + &window(account, width).unwrap_or_default()
            };
            let mut paragraphs = vec![head + &budgets];
            paragraphs.extend(several.iter().map(section));
            paragraphs
        }
    }
}

/// A limit's name beside its meter.
pub fn label(meter: Meter) -> &'static str {
    match meter {
        Meter::FiveHour => "5 hours",
        Meter::SevenDay => "Week",
        Meter::SpendLimit => "Spend limit",
        Meter::Total => "Included",
        Meter::Named => "Named",
    }
}

fn meters(env: &Environment, account: &AccountLimits, width: usize) -> String {
    if account.limits.is_empty() {
        return fact("Limits", "All have been reset since your last chat.", width);
    }
    let gauge = |forecast: Forecast| {
        let mut detail = format!("resets {}", times::soon(forecast.period.end, env.now));
        let runs_out = forecast.runs_out_at().map(|at| times::soon(at, env.now));
        if let Some(pct) = forecast.projected_pct().filter(|pct| *pct <= 100.0) {
            detail += &format!(" · on pace for {}%", short_percent(pct));
        }
        Gauge::new(label(forecast.meter), Some(forecast.used_pct), detail)
            .with_alert(runs_out.map(|at| format!("runs out {at}")))
    };
    let rows = Vec::from_iter(Forecast::of_limits(account.limits, env.now).map(gauge));
    gauges::render(&rows, width)
}

/// What would make the tightest limit last, the advice, and the age of old figures.
/// Nothing while all is well.
fn outlook(env: &Environment, account: &AccountLimits, width: usize) -> String {
    let mut text = String::new();
    if let Some(forecast) = Forecast::of_tightest_limit(account.limits, env.now)
        && let (Some(at), Some(slower)) = (forecast.runs_out_at(), forecast.pace_that_lasts())
    {
        let limit = capitalized(forecast.meter.name());
        let early = times::length(forecast.period.end.as_second() - at.as_second());
        text += &fact("Pace", &format!("{limit} runs out {early} early."), width);
        let allowance = format!("{} lasts until the reset.", capitalized(&slower));
        text += &fact("Allowance", &allowance, width);
    }
    if Advice::new(&account.situation).conserve() {
        text += &advice(&account.situation, width);
    }
    if let Some(at) = account.limits.seen_at()
        && !within(at, env.now, HOUR)
    {
        let age = times::ago(at, env.now);
        let seen = format!("{age}. Your next chat adds any use elsewhere.");
        text += &fact("Seen", &seen, width);
    }
    text
}

fn window(account: &AccountLimits, width: usize) -> Option<String> {
    Some(chats("This window", account.window.as_ref()?, width))
}

/// The most expensive chats, one to a line, each after its cost.
fn chats(label: &str, chats: &Chats, width: usize) -> String {
    let costs = Vec::from_iter(chats.largest.iter().map(|it| Cost::of(&it.summary).text()));
    let cost_width = costs.iter().map(|cost| cost.chars().count()).max();
    let cost_width = cost_width.unwrap_or_default();
    let name_width = width - COLUMN - cost_width - 2;

    let mut text = String::new();
    let pad = COLUMN - 2;
    for (chat, cost) in chats.largest.iter().zip(&costs) {
        let label = if text.is_empty() { label } else { "" };
        let name = printable(&chat.name);
        let name = shorten(&name, name_width, Cut::End);
        text += &format!("  {DIM}{label:<pad$}{DIM:#}{cost:>cost_width$}  {name}\n");
    }
    if chats.others > 0 {
        let all = counted((chats.largest.len() + chats.others) as u64, "chat");
        let total = Cost::of(&chats.total).text();
        text += &format!("{:COLUMN$}{DIM}{total} in all {all}{DIM:#}\n", "");
    }
    text
}
