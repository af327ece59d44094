//! A report in a terminal: a table with bars for each host, since their costs are not of one kind.

mod figures;
mod labels;

use std::path::Path;

use anstyle::Style;
use cursor_usage::state::reading::model_name;
use cursor_usage::sys::environment::Environment;

use self::figures::FigureColumns;
use self::labels::LabelColumns;
use super::amounts::{Cost, Measure};
use super::captions;
use crate::analysis::history::History;
use crate::analysis::reports::{Grouping, Report, Subtotal};
use crate::cost::Summary;
use crate::sys::paths::short_path;
use crate::views::table::Table;
use crate::views::terminal::{self, BOLD, DIM};

/// The lines around a table's rows: its heading, total and notes.
const LINES_AROUND_ROWS: usize = 13;
/// Fewer rows than this would say too little, even if the table then scrolls.
const FEWEST_ROWS: usize = 10;

/// How many rows of each host fit the terminal. `None` when the output goes to a file or a pipe.
pub fn rows_in_view(env: &Environment, history: &History, by_model: bool) -> Option<usize> {
    let tables = history.by_source().count().max(1);
    let lines = (terminal::height(env)? / tables).saturating_sub(LINES_AROUND_ROWS);
    // A row that is split by model usually takes about three lines.
    let rows = if by_model { lines / 3 } else { lines };
    Some(rows.max(FEWEST_ROWS))
}

pub fn render(env: &Environment, history: &History, report: &Report, by_model: bool) -> String {
    let width = terminal::width(env);
    if report.rows.is_empty() {
        let mut lines = vec![captions::nothing_found(env, history)];
        lines.extend(captions::in_no_project(history));
        lines.extend(captions::skipped(report.skipped.lines));
        return terminal::wrap(&lines.join("\n"), 0, width);
    }
    let by_model = by_model && report.by != Grouping::Model;
    let mut sections = Vec::new();
    for part in &report.sources {
        let heading = terminal::heading(&heading(env, history, report, part), width);
        let table = table(env, history, report, part, by_model).render(width);
        let notes = terminal::wrap(&notes(env, history, report, part).join("\n"), 0, width);
        let notes = notes.trim_end();
        sections.push(format!("{heading}\n{table}\n{DIM}{notes}{DIM:#}\n"));
    }
    sections.extend(captions::grand_total(report).map(|total| terminal::heading(&total, width)));
    if let Some(note) = captions::in_no_project(history) {
        sections.push(terminal::wrap(&note, 0, width));
    }
    sections.join("\n")
}

fn heading(env: &Environment, history: &History, report: &Report, part: &Subtotal) -> String {
    let mut heading = format!("{} cost by {}", part.source, report.by);
    if let Some(dates) = captions::dates(history) {
        heading += &format!(" {dates}");
    }
    if report.by.is_period() || report.by == Grouping::Chat || history.query.has_dates() {
        heading += &format!(" ({})", report.timezone);
    }
    if let Some(filters) = captions::filters(history, |path| short_path(env, Path::new(path))) {
        heading += &format!("\nOnly {filters}");
    }
    heading
}

fn notes(env: &Environment, history: &History, report: &Report, part: &Subtotal) -> Vec<String> {
    let mut notes = captions::about_figures(&part.basis, part);
    notes.extend(captions::about_gaps(env, history, part));
    notes.extend(captions::about_unnamed(report, part.source));
    if report.rows_of(part.source).any(|row| row.folded.is_some()) {
        notes.push("Add --all to see every row.".into());
    }
    notes
}

fn table(
    env: &Environment,
    history: &History,
    report: &Report,
    part: &Subtotal,
    by_model: bool,
) -> Table {
    let rows = Vec::from_iter(report.rows_of(part.source));
    let labels = LabelColumns::new(env, history, report.by, &rows, by_model);
    let figures = FigureColumns::new(&part.summary);
    let mut table = Table::new([labels.columns(), figures.columns()].concat());
    let add = |table: &mut Table, mut cells: Vec<String>, sum: &Summary, style, bar| {
        cells.extend(figures.cells(&sum.figures, Cost::of(sum)));
        table.row(cells, style, bar);
        if !by_model {
            return;
        }
        for share in &sum.models {
            let name = model_name(&share.model).trim_start_matches("claude-");
            let mut cells = labels.only(format!("  {name}"));
            cells.extend(figures.cells(&share.figures, Cost::of_model(share)));
            table.row(cells, DIM, None);
        }
    };

    let measure = Measure::of(&part.summary);
    let unfolded = rows.iter().filter(|row| row.folded.is_none());
    let sizes = unfolded.map(|row| measure.value(&row.summary.figures));
    let largest = sizes.fold(f64::MIN_POSITIVE, f64::max);
    for row in &rows {
        let share = measure.value(&row.summary.figures) / largest;
        let bar = row.folded.is_none().then_some(share);
        add(
            &mut table,
            labels.cells(row),
            &row.summary,
            Style::new(),
            bar,
        );
    }
    table.rule();
    let total = labels.only("Total".into());
    add(&mut table, total, &part.summary, BOLD, None);
    table
}
