//! A report as CSV that a spreadsheet can open safely.

use anyhow::Result;
use cursor_usage::units::text::printable;

use crate::analysis::reports::{Grouping, Report, Row};
use crate::cost::Figures;

const FIGURES: [&str; 9] = [
    "calls",
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "cache_hit_pct",
    "cost_usd",
    "on_demand_usd",
    "unpriced_models",
];

/// A line for each row, or with `by_model` for each model of each row. There is no total to sum twice.
pub fn render(report: &Report, by_model: bool) -> Result<String> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let has_projects = report.by == Grouping::Session;
    let labels = ["key", "source"]
        .into_iter()
        .chain(has_projects.then_some("project"));
    csv.write_record(labels.chain(by_model.then_some("model")).chain(FIGURES))?;
    for row in &report.rows {
        let summary = &row.summary;
        if !by_model {
            csv.write_record(line(
                row,
                None,
                &summary.figures,
                &summary.unpriced_models.join(" "),
            ))?;
            continue;
        }
        for share in &summary.models {
            let unpriced = if share.unpriced { &share.model } else { "" };
            csv.write_record(line(row, Some(&share.model), &share.figures, unpriced))?;
        }
    }
    Ok(String::from_utf8(csv.into_inner()?)?)
}

fn line(row: &Row, model: Option<&str>, figures: &Figures, unpriced: &str) -> Vec<String> {
    let labels = [
        Some(&*row.key),
        Some(row.source.key()),
        row.project.as_deref(),
        model,
    ];
    let mut cells: Vec<_> = labels.into_iter().flatten().map(inert).collect();
    cells.push(figures.calls.to_string());
    cells.extend(figures.tokens.counts().map(|count| count.to_string()));
    cells.push(
        figures
            .tokens
            .cache_hit()
            .map(|share| share.to_string())
            .unwrap_or_default(),
    );
    let on_demand = figures
        .on_demand
        .map(|part| part.dollars().to_string())
        .unwrap_or_default();
    cells.extend([
        figures.cost.dollars().to_string(),
        on_demand,
        inert(unpriced),
    ]);
    cells
}

/// Text that no spreadsheet runs as a formula, even one that splits lines at semicolons.
fn inert(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@']) {
            format!("'{part}")
        } else {
            part.into()
        }
    };
    printable(text)
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
}
