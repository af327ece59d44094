//! Each budget on its ladder.

use cursor_usage::settings::budget::{Budget, Level, Span};

use super::terminal::{BOLD, DIM, meter, urgency, wrap};
use crate::analysis::budgets::Budgets;
use crate::sys::times;

pub fn render(budgets: &Budgets, width: usize) -> String {
    if budgets.each.is_empty() {
        let hint =
            "No budget is set. Try `cursor-usage budget set 20 --source cursor --period cycle`.";
        return wrap(hint, 0, width);
    }
    let mut sections = Vec::new();
    for checked in &budgets.each {
        let enforced = if checked.budget.enforce {
            " · enforced"
        } else {
            ""
        };
        let mut text = format!(
            "{BOLD}{}{BOLD:#}{DIM}{enforced}{DIM:#}\n",
            title(&checked.budget)
        );
        match checked.standing() {
            None => {
                text += &wrap(
                    &format!(
                        "Spend against {} is unknown: {}.",
                        checked.budget.usd,
                        checked.action()
                    ),
                    2,
                    width,
                )
            }
            Some(standing) => {
                let (pct, level) = (standing.utilization_pct, standing.level.key());
                let (style, cells) = (urgency(pct.0), width.saturating_sub(44).clamp(6, 30));
                let (meter, spent, limit) = (
                    meter(pct.0, cells, style),
                    standing.spent_usd,
                    standing.budget_usd,
                );
                text += &format!("  {meter} {pct}%  {spent} of {limit}  {style}{level}{style:#}\n");
                if standing.level > Level::Ok {
                    text += &wrap(checked.action(), 2, width);
                }
            }
        }
        if let Some(spend) = checked
            .spend
            .as_ref()
            .ok()
            .filter(|spend| !spend.unpriced_models.is_empty())
        {
            text += &wrap(
                &format!(
                    "This leaves out unpriced tokens of {}.",
                    spend.unpriced_models.join(", ")
                ),
                2,
                width,
            );
        }
        for warning in checked.spend.iter().flat_map(|spend| &spend.warnings) {
            text += &wrap(
                &format!("The true figure may be higher: {warning}."),
                2,
                width,
            );
        }
        sections.push(text);
    }
    let snoozed = budgets.snoozed_until.map(times::day_and_time);
    sections.extend(
        snoozed.map(|until| wrap(&format!("No prompt is blocked until {until}."), 0, width)),
    );
    sections.join("\n")
}

pub fn title(budget: &Budget) -> String {
    match budget.period {
        Span::Cycle => "Cursor on-demand, this cycle".into(),
        Span::Day => "Claude Code at list prices, today".into(),
        span => format!("Claude Code at list prices, this {}", span.key()),
    }
}
