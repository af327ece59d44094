//! A short table of the largest parts of a cost, with the rest folded into one row.

use anstyle::Style;
use cursor_usage::units::text::{Figure, grouped};

use crate::analysis::optimize::Spent;
use crate::analysis::why::MOST_SHOWN;
use crate::views::costs::words::cost;
use crate::views::table::{Column, Table};
use crate::views::terminal::DIM;

pub struct Row {
    pub cells: Vec<String>,
    pub spent: Spent,
}

/// Adds to each row its calls, its cost and its share of `total`. Where no cost is known, the
/// share is that of the calls.
pub fn shares(mut columns: Vec<Column>, mut rows: Vec<Row>, total: &Spent) -> Table {
    let named_columns = columns.len();
    columns.extend([
        Column::right("Calls").optional(0),
        Column::right("Cost"),
        Column::right("Share").optional(3),
    ]);
    let mut table = Table::new(columns);
    let mut add = |row: Row, style: Style| {
        let pct = match (total.cost_usd, row.spent.cost_usd) {
            (Some(total), cost) => cost.map(|cost| cost.percent_of(total)),
            (None, _) => Some(100.0 * row.spent.calls as f64 / total.calls.max(1) as f64),
        };
        let share = pct.map(|pct| format!("{}%", Figure::percent(pct, 0)));
        let figures = [
            grouped(row.spent.calls),
            cost(&row.spent),
            share.unwrap_or_default(),
        ];
        let bar = pct.map(|pct| pct / 100.0);
        table.row(row.cells.into_iter().chain(figures), style, bar);
    };

    let rest = if rows.len() > MOST_SHOWN {
        rows.split_off(MOST_SHOWN - 1)
    } else {
        Vec::new()
    };
    rows.into_iter().for_each(|row| add(row, Style::new()));
    if !rest.is_empty() {
        let mut cells = vec![String::new(); named_columns];
        cells[0] = format!("{} more", grouped(rest.len() as u64));
        let mut spent = Spent::default();
        rest.iter().for_each(|row| spent += row.spent);
        add(Row { cells, spent }, DIM);
    }
    table
}
