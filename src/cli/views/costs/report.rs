//! A report as a table with bars.

use std::path::Path;

use anstyle::Style;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::{Figure, grouped};

use crate::analysis::reports::{Grouping, History, Report, Row, Subtotal};
use crate::claude::transcripts::locate;
use crate::cost::{Figures, Summary, UNATTRIBUTED};
use crate::sys::paths::short_path;
use crate::views::table::{Column, Cut, Table};
use crate::views::terminal::{self, BOLD, DIM};

/// A table for each source, since their costs are not of one kind.
pub fn render(env: &Environment, history: &History, report: &Report, by_model: bool) -> String {
    let width = terminal::width(env);
    if report.rows.is_empty() {
        let mut lines = super::notes(env, &history.prices, &[], report.skipped.lines);
        lines[0] = nothing(env, history, report);
        return terminal::wrap(&lines.join("\n"), 0, width);
    }
    let section = |part: &Subtotal| {
        let title = terminal::wrap(&title(report, part.source), 0, width);
        let table =
            table(env, report, part, by_model && report.by != Grouping::Model).render(width);
        let mut notes = super::source_notes(env, history, part.source, &part.summary);
        let untraced = |row: &Row| row.source == part.source && row.key == UNATTRIBUTED;
        if report.rows.iter().any(untraced) {
            let cause = match report.by {
                Grouping::Project => {
                    "chats that the hook did not see, such as those before it was installed"
                }
                _ => "calls that Cursor ties to no chat",
            };
            notes.push(format!("Unattributed: {cause}."));
        }
        let notes = terminal::wrap(&notes.join("\n"), 0, width);
        format!(
            "{BOLD}{}{BOLD:#}\n\n{table}\n{DIM}{}{DIM:#}",
            title.trim_end(),
            notes.trim_end()
        )
    };
    Vec::from_iter(report.sources.iter().map(section)).join("\n\n")
}

fn title(report: &Report, source: Host) -> String {
    let dated = report.by.is_period() || report.since.or(report.until).is_some();
    let zone = if dated {
        format!(" ({})", report.timezone)
    } else {
        String::new()
    };
    format!(
        "{} cost by {}{}{zone}",
        source.title(),
        report.by.name(),
        dates(report)
    )
}

fn dates(report: &Report) -> String {
    let since = report.since.map(|day| format!(" from {day}"));
    since
        .into_iter()
        .chain(report.until.map(|day| format!(" up to {day}")))
        .collect()
}

fn nothing(env: &Environment, history: &History, report: &Report) -> String {
    if history.query.source == Some(Host::Cursor) {
        return format!("No Cursor usage found{}.", dates(report));
    }
    let roots: Vec<_> = locate::roots(env)
        .iter()
        .map(|root| short_path(env, root))
        .collect();
    format!(
        "No usage found{}. Claude Code's transcripts are read from {}; set CLAUDE_CONFIG_DIR if \
         they are elsewhere.",
        dates(report),
        roots.join(" and ")
    )
}

fn table(env: &Environment, report: &Report, part: &Subtotal, by_model: bool) -> Table {
    let key = match report.by {
        Grouping::Day => Column::left("Day"),
        Grouping::Week => Column::left("Week of"),
        Grouping::Month => Column::left("Month"),
        Grouping::Model => Column::left("Model"),
        Grouping::Project => Column::left("Project"),
        Grouping::Session => Column::left("Session"),
    };
    // The end of a path says the most, and the start of anything else.
    let cut = if report.by == Grouping::Project && !by_model {
        Cut::Start
    } else {
        Cut::End
    };
    let mut columns = vec![
        key.shrinks(28, cut),
        Column::right("Calls").optional(2),
        Column::right("Input").optional(1),
        Column::right("Output").optional(5),
        Column::right("Cache wr").optional(3),
        Column::right("Cache rd").optional(4),
        Column::right("Hit").optional(6),
        Column::right("Cost"),
    ];
    columns.extend(
        part.summary
            .figures
            .on_demand
            .map(|_| Column::right("On-demand")),
    );
    let mut table = Table::new(columns);
    let rows = || report.rows.iter().filter(|row| row.source == part.source);
    let dearest = rows()
        .map(|row| row.summary.figures.cost)
        .max()
        .unwrap_or_default();
    let add = |table: &mut Table, label, summary: &Summary, style, bar| {
        table.row(
            cells(label, &summary.figures, !summary.unpriced_models.is_empty()),
            style,
            bar,
        );
        for share in summary.models.iter().filter(|_| by_model) {
            let label = format!("  {}", share.model.trim_start_matches("claude-"));
            table.row(cells(label, &share.figures, share.unpriced), DIM, None);
        }
    };
    for row in rows() {
        let share = row.summary.figures.cost.percent_of(dearest) / 100.0;
        add(
            &mut table,
            label(env, report.by, row),
            &row.summary,
            Style::new(),
            Some(share),
        );
    }
    table.rule();
    add(&mut table, "Total".into(), &part.summary, BOLD, None);
    table
}

fn label(env: &Environment, by: Grouping, row: &Row) -> String {
    match &row.project {
        Some(_) if row.key == UNATTRIBUTED => row.key.clone(),
        Some(project) => format!("{:.8} {}", row.key, super::folder_name(project)),
        None if by == Grouping::Project => short_path(env, Path::new(&row.key)),
        None => row.key.clone(),
    }
}

fn cells(label: String, figures: &Figures, unpriced: bool) -> Vec<String> {
    let mut cells = vec![label, grouped(figures.calls)];
    cells.extend(figures.tokens.counts().map(compact));
    let hit = figures
        .tokens
        .cache_hit()
        .map(|share| format!("{}%", Figure::percent(share.0, 0)));
    cells.push(hit.unwrap_or_else(|| "-".into()));
    cells.push(super::cost(figures, unpriced));
    cells.extend(figures.on_demand.map(super::amount));
    cells
}

/// A count to three figures, such as `12.3M`.
pub fn compact(count: u64) -> String {
    let (mut value, mut unit) = (count as f64, "");
    for larger in ["k", "M", "B", "T"] {
        if value >= 999.5 {
            (value, unit) = (value / 1000.0, larger);
        }
    }
    let decimals = [9.995, 99.95]
        .iter()
        .filter(|&&limit| !unit.is_empty() && value < limit)
        .count();
    format!("{value:.decimals$}{unit}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_keep_three_figures() {
        let shown = [0, 999, 1000, 9_996, 999_499, 999_500, 12_345_678_901].map(super::compact);
        assert_eq!(
            shown,
            ["0", "999", "1.00k", "10.0k", "999k", "1.00M", "12.3B"]
        );
    }
}
