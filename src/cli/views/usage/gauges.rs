//! The rows of meters on the home screen.

use anstyle::Style;
use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::{Level, Span};
use cursor_usage::templates::short_percent;

use super::{COLUMN, fact};
use crate::analysis::budgets::{Budgets, Checked};
use crate::views::costs::amounts::brief;
use crate::views::terminal::{self, BOLD, DIM, WARN, urgency, wrap};

/// The columns that a percent takes, with the gaps on both sides.
const PERCENT: usize = 8;
/// The columns that are kept for the words after a meter.
const DETAIL: usize = 38;

pub struct Gauge {
    label: &'static str,
    /// Without one, the row has words only.
    pct: Option<f64>,
    style: Style,
    detail: String,
    /// What must not be missed, such as that it runs out.
    alert: Option<String>,
}

impl Gauge {
    pub fn new(label: &'static str, pct: Option<f64>, detail: String) -> Self {
        Self {
            label,
            pct,
            style: urgency(pct.unwrap_or_default()),
            detail,
            alert: None,
        }
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The meter then has at least the colour of a warning.
    pub fn with_alert(self, alert: Option<String>) -> Self {
        let is_calm = self.style == terminal::GOOD;
        let style = if alert.is_some() && is_calm {
            WARN
        } else {
            self.style
        };
        Self {
            style,
            alert,
            ..self
        }
    }

    fn render(&self, width: usize) -> String {
        let Some(pct) = self.pct else {
            return fact(self.label, &self.detail, width);
        };
        let cells = width
            .saturating_sub(COLUMN + PERCENT + DETAIL)
            .clamp(10, 26);
        let meter = terminal::meter(pct, cells, self.style);
        let pct = short_percent(pct);
        let pad = COLUMN - 2;
        let line = format!("  {:<pad$}{meter} {BOLD}{pct:>4}%{BOLD:#}", self.label);

        let detail = &self.detail;
        let words = match &self.alert {
            None if detail.is_empty() => return line + "\n",
            None => format!("{DIM}{detail}{DIM:#}"),
            Some(alert) if detail.is_empty() => format!("{WARN}{alert}{WARN:#}"),
            Some(alert) => format!("{DIM}{detail} · {DIM:#}{WARN}{alert}{WARN:#}"),
        };
        if COLUMN + cells + PERCENT + terminal::visible_width(&words) <= width {
            return format!("{line}  {words}\n");
        }
        let plain = anstream::adapter::strip_str(&words).to_string();
        format!("{line}\n{}", wrap(&plain, COLUMN, width))
    }
}

pub fn render(gauges: &[Gauge], width: usize) -> String {
    gauges.iter().map(|gauge| gauge.render(width)).collect()
}

pub fn of_budgets(budgets: &Budgets, host: Host) -> impl Iterator<Item = Gauge> {
    let is_snoozed = budgets.snoozed_until.is_some();
    let own = budgets
        .each
        .iter()
        .filter(move |it| it.budget.source == host);
    own.map(move |checked| of_budget(checked, is_snoozed))
}

fn of_budget(checked: &Checked, is_snoozed: bool) -> Gauge {
    let budget = checked.budget;
    let when = match budget.period {
        Span::Cycle => "on demand",
        Span::Session => "in the latest chat",
        Span::Day => "today",
        Span::Week => "this week",
        Span::Month => "this month",
    };
    let force = match (budget.enforce, is_snoozed) {
        (false, _) => "",
        (true, false) => ", enforced",
        (true, true) => ", snoozed",
    };
    let mut limit = format!("{} {when}{force}", brief(budget.usd));
    if let Some(account) = &checked.account {
        limit += &format!(", for {account}");
    }
    let Some(status) = checked.status() else {
        let detail = format!("{limit}. The spend is unknown: see `cursor-usage budget check`.");
        return Gauge::new("Budget", None, detail);
    };
    let at_least = if status.level == Level::Unknown {
        "≥"
    } else {
        ""
    };
    let detail = format!("{at_least}{} of {limit}", brief(status.spent_usd));
    Gauge::new("Budget", Some(status.utilization_pct.0), detail)
}
