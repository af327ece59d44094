//! The home screen: a section for each host in use, and then the best suggestion.

mod claude;
mod cursor;
mod gauges;

use cursor_usage::advice::{Advice, Stance};
use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::{Level, Span};
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;

pub use self::claude::label;
pub use self::cursor::figures;
use super::terminal::{self, BOLD, DIM, GOOD, labelled, styled, wrap};
use crate::analysis::budgets::{Budgets, Checked};
use crate::analysis::home::Home;
use crate::analysis::optimize::Suggestion;

/// Where the text beside each label starts.
const COLUMN: usize = 14;
const WIDEST: usize = 88;

/// The chart is left out if the screen would otherwise be taller than `height`.
pub fn render(env: &Environment, home: &Home, height: Option<usize>) -> String {
    let whole = sections(env, home, true);
    match height {
        Some(height) if whole.lines().count() >= height => sections(env, home, false),
        _ => whole,
    }
}

fn sections(env: &Environment, home: &Home, with_chart: bool) -> String {
    let mut sections = Vec::new();
    if let Some(Ok(cursor)) = &home.cursor {
        let curve = cursor.curve.as_ref().filter(|_| with_chart);
        sections.extend(cursor::render(env, &cursor.situation, curve, &home.budgets));
    }
    if let Some(claude) = &home.claude {
        sections.extend(claude::render(env, claude, &home.budgets));
    }
    if let Some(best) = &home.suggestion {
        sections.push(suggestion(best, width(env)));
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn width(env: &Environment) -> usize {
    terminal::width(env).min(WIDEST)
}

/// A host's name, and a quieter remark if there is room for it on the line.
fn title(name: &str, remark: &str, width: usize) -> String {
    let line = format!("{BOLD}{name}{BOLD:#}{DIM} · {remark}{DIM:#}\n");
    if terminal::visible_width(line.trim_end()) <= width {
        return line;
    }
    let remark = wrap(remark, 0, width);
    terminal::heading(name, width) + &styled(DIM, &remark)
}

fn fact(label: &str, text: &str, width: usize) -> String {
    labelled(label, text, COLUMN, width)
}

fn advice(situation: &Situation, width: usize) -> String {
    let advice = Advice::new(situation);
    let stance = match advice.stance {
        Some(Stance::SaveRequests) => "Save requests",
        Some(Stance::SaveTokens | Stance::UserPays) => "Save tokens",
        Some(Stance::SaveEither) => "Avoid waste",
        Some(Stance::OrgPays) | None => "Work normally",
    };
    fact("Advice", &format!("{stance}: {}.", advice.reason), width)
}

/// Says so while a spent budget refuses every prompt in this host.
fn blocked(budgets: &Budgets, host: Host, width: usize) -> Option<String> {
    let blocks_every_chat = |checked: &&Checked| {
        let budget = checked.budget;
        let covers_all_use = match budget.period {
            Span::Day | Span::Week | Span::Month => true,
            Span::Session | Span::Cycle => false,
        };
        let is_spent = checked.level() == Level::HardStop;
        budget.source == host && budget.enforce && covers_all_use && is_spent
    };
    if budgets.snoozed_until.is_some() {
        return None;
    }
    let spent = budgets.each.iter().find(blocks_every_chat)?;
    let place = spent
        .account
        .as_ref()
        .map(|account| format!(" in {account}"));
    let text = format!(
        "A budget is spent, so prompts{} are refused. To go on, raise it or run \
         `cursor-usage budget snooze 1h`.",
        place.unwrap_or_default()
    );
    Some(fact("Blocked", &text, width))
}

fn suggestion(best: &Suggestion, width: usize) -> String {
    let how = "`cursor-usage optimize` says how, and what it costs you.";
    styled(GOOD.bold(), "Spend less")
        + &wrap(&best.sentence(), 2, width)
        + &styled(DIM, &wrap(how, 2, width))
}
