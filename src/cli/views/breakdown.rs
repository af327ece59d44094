//! This cycle's use by model.

use anstyle::Style;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;

use super::costs::report::compact;
use super::table::{Column, Cut, Table};
use super::terminal::{BOLD, DIM, heading, wrap};
use crate::cursor::dashboard::breakdown::Breakdown;

pub fn render(breakdown: &Breakdown, width: usize) -> String {
    let Breakdown {
        models,
        total_cost_dollars: total,
        ..
    } = breakdown;
    if models.is_empty() {
        return "Cursor reports no usage by model for this cycle.".into();
    }
    let requests = models
        .iter()
        .filter_map(|model| Some(model.requests?.0))
        .reduce(|a, b| a + b);
    let mut columns = vec![Column::left("Model").shrinks(22, Cut::End)];
    columns.extend(requests.map(|_| Column::right("Requests").optional(5)));
    let counts = [
        ("Input", 1),
        ("Output", 4),
        ("Cache wr", 2),
        ("Cache rd", 3),
    ];
    columns.extend(counts.map(|(title, order)| Column::right(title).optional(order)));
    columns.extend([Column::right("Cost"), Column::right("Share")]);

    let cells = |label: &str, counted: Option<Figure>, tokens: [u64; 4], cost: Usd| {
        let mut cells = vec![label.to_owned()];
        cells.extend(requests.map(|_| counted.map_or("-".into(), |count| count.to_string())));
        cells.extend(tokens.map(compact));
        cells.extend([
            cost.to_string(),
            format!("{}%", Figure::rounded(cost.percent_of(*total), 0)),
        ]);
        cells
    };
    let mut table = Table::new(columns);
    for model in models {
        let label = if model.model == "default" {
            "Auto"
        } else {
            &model.model
        };
        let tokens = [
            model.input_tokens,
            model.output_tokens,
            model.cache_write_tokens,
            model.cache_read_tokens,
        ];
        let share = model.cost_dollars.percent_of(*total) / 100.0;
        table.row(
            cells(label, model.requests, tokens, model.cost_dollars),
            Style::new(),
            Some(share),
        );
    }
    table.rule();
    let tokens = [
        breakdown.total_input_tokens,
        breakdown.total_output_tokens,
        breakdown.total_cache_write_tokens,
        breakdown.total_cache_read_tokens,
    ];
    table.row(
        cells(
            "Total",
            requests.map(|sum| Figure::rounded(sum, 2)),
            tokens,
            *total,
        ),
        BOLD,
        None,
    );
    let note = wrap(
        "Cost is what you consumed, included usage too. It is not a bill.",
        0,
        width,
    );
    format!(
        "{}\n{}\n{DIM}{}{DIM:#}",
        heading("Your Cursor usage this cycle", width),
        table.render(width),
        note.trim_end()
    )
}
