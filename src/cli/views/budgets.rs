//! Each budget, with how much of it is spent.

use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::{Budget, BudgetStatus, Level, Span};
use cursor_usage::units::text::printable;
use jiff::Timestamp;

use super::terminal::{BOLD, DIM, meter, urgency, wrap};
use crate::analysis::budgets::{Budgets, Checked};
use crate::sys::times;

/// The room that the figures beside a meter need.
const FIGURES_WIDTH: usize = 44;

pub fn render(budgets: &Budgets, width: usize) -> String {
    if budgets.each.is_empty() {
        let hint = "No budget is set. Try `cursor-usage budget set 20 --period day --enforce`.";
        return wrap(hint, 0, width);
    }
    let mut sections = Vec::from_iter(budgets.each.iter().map(|checked| section(checked, width)));
    if budgets.snoozed_until.is_some() {
        sections.push(wrap(&snooze(budgets.snoozed_until), 0, width));
    }
    sections.join("\n")
}

pub fn snooze(until: Option<Timestamp>) -> String {
    match until {
        Some(until) => format!("Nothing is stopped until {}.", times::day_and_time(until)),
        None => "Enforced budgets stop the work again.".into(),
    }
}

pub fn title(budget: &Budget) -> String {
    let what = match budget.source {
        Host::Cursor if budget.period == Span::Cycle => "Cursor on-demand",
        Host::Cursor => "Cursor, included and on-demand",
        Host::Claude => "Claude Code at list prices",
    };
    match budget.period {
        Span::Day => format!("{what}, today"),
        span => format!("{what}, this {}", span.name()),
    }
}

fn section(checked: &Checked, width: usize) -> String {
    let budget = &checked.budget;
    let mut details = String::new();
    if let Some(account) = &checked.account {
        details += &format!(" · {account}");
    }
    if budget.enforce {
        details += " · enforced";
    }
    let mut text = format!("{BOLD}{}{BOLD:#}{DIM}{details}{DIM:#}\n", title(budget));
    text += &match checked.status() {
        Some(status) => figures(&status, width),
        None => format!("  unknown of {}  {}\n", budget.usd, Level::Unknown.key()),
    };
    for note in notes(checked) {
        text += &wrap(&printable(&note), 2, width);
    }
    text
}

fn figures(status: &BudgetStatus, width: usize) -> String {
    let BudgetStatus {
        utilization_pct: pct,
        spent_usd,
        budget_usd,
        ..
    } = status;
    let style = urgency(pct.0);
    let meter = meter(
        pct.0,
        width.saturating_sub(FIGURES_WIDTH).clamp(6, 30),
        style,
    );
    let at_least = if status.level == Level::Unknown {
        "≥"
    } else {
        ""
    };
    let level = status.level.key();
    format!("  {meter} {pct}%  {at_least}{spent_usd} of {budget_usd}  {style}{level}{style:#}\n")
}

fn notes(checked: &Checked) -> Vec<String> {
    let mut notes = Vec::new();
    if checked.level() > Level::Ok {
        notes.push(checked.action());
    }
    let Ok(spend) = &checked.spend else {
        return notes;
    };
    if checked.level() != Level::Unknown && !spend.unpriced_models.is_empty() {
        let models = spend.unpriced_models.join(", ");
        notes.push(format!("This leaves out unpriced tokens of {models}."));
    }
    if !spend.estimated_models.is_empty() {
        let models = spend.estimated_models.join(", ");
        notes.push(match checked.budget.source {
            Host::Cursor => format!(
                "Cursor gives no cost for some calls to {models}, so theirs is an estimate, at \
                 list prices."
            ),
            Host::Claude => {
                format!("The cost of {models} is an estimate, at the newest price of its family.")
            }
        });
    }
    for warning in &spend.warnings {
        notes.push(format!("The true figure may be higher: {warning}."));
    }
    notes
}
