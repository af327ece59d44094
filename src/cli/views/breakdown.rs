//! This cycle's use by model, as a table.

use anstyle::Style;
use cursor_usage::state::reading::model_name;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{Figure, abbreviated};

use super::table::{Column, Cut, Table};
use super::terminal::{BOLD, DIM, heading, styled, wrap};
use crate::cursor::dashboard::breakdown::{Breakdown, ModelUse};

pub fn render(breakdown: &Breakdown, width: usize) -> String {
    if breakdown.models.is_empty() {
        return "Cursor reports no usage by model for this cycle.".into();
    }
    let total = breakdown.total();
    let mut table = Table::new(columns(&total));
    for model in &breakdown.models {
        let bar = share_pct(model, &total).map(|pct| pct / 100.0);
        table.row(cells(model, &total), Style::new(), bar);
    }
    table.rule();
    table.row(cells(&total, &total), BOLD, None);

    let mut note = "Cost is what you consumed, included usage too. It is not a bill.".to_owned();
    if breakdown.models.iter().any(|model| model.cost.is_none()) {
        note += " The total leaves out the models whose cost Cursor does not give.";
    }
    format!(
        "{}\n{}\n{}",
        heading("Your Cursor usage this cycle", width),
        table.render(width),
        styled(DIM, &wrap(&note, 0, width))
    )
}

fn columns(total: &ModelUse) -> Vec<Column> {
    let mut columns = vec![Column::left("Model").shrinks(22, Cut::End)];
    if total.requests.is_some() {
        columns.push(Column::right("Requests").optional(5));
    }
    columns.extend([
        Column::right("Input").optional(1),
        Column::right("Output").optional(4),
        Column::right("Cache wr").optional(2),
        Column::right("Cache rd").optional(3),
        Column::right("Cost"),
        Column::right("Share"),
    ]);
    columns
}

fn cells(model: &ModelUse, total: &ModelUse) -> Vec<String> {
    let mut cells = vec![model_name(&model.model).to_owned()];
    if total.requests.is_some() {
        let requests = model.requests.map(|count| Figure::rounded(count, 2));
        cells.push(requests.map_or("-".into(), |count| count.to_string()));
    }
    cells.extend(model.tokens.counts().map(abbreviated));
    cells.push(model.cost.as_ref().map_or("unknown".into(), Usd::to_string));
    let share = share_pct(model, total).map(|pct| Figure::rounded(pct, 0));
    cells.push(share.map_or("-".into(), |pct| format!("{pct}%")));
    cells
}

fn share_pct(model: &ModelUse, total: &ModelUse) -> Option<f64> {
    Some(model.cost?.percent_of(total.cost?))
}
