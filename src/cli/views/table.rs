//! Tables that fit the terminal: columns are dropped, then shortened, until the rest fit.

use std::fmt::Write;

use anstyle::Style;
use cursor_usage::units::text::printable;
use unicode_width::UnicodeWidthStr;

pub use super::terminal::Cut;
use super::terminal::{self, ACCENT, DIM};

const GAP: &str = "  ";
const SHORTEST_BAR: usize = 6;
const LONGEST_BAR: usize = 24;
const NARROWEST_COLUMN: usize = 4;

#[derive(Clone)]
pub struct Column {
    title: String,
    is_right_aligned: bool,
    /// Columns that may go, go in this order.
    drop_order: Option<u8>,
    shrink: Option<Shrink>,
}

/// How narrow a column's text may be cut before other columns go, and which end is lost.
#[derive(Clone, Copy)]
struct Shrink {
    width: usize,
    cut: Cut,
}

pub struct Table {
    columns: Vec<Column>,
    lines: Vec<Line>,
}

enum Line {
    Row(Row),
    Rule,
}

struct Row {
    cells: Vec<String>,
    style: Style,
    bar: Option<f64>,
}

/// A column that is shown.
struct Placed<'a> {
    column: &'a Column,
    /// Which of a row's cells it holds.
    index: usize,
    width: usize,
    /// The width that would cut nothing.
    full_width: usize,
}

impl Column {
    pub fn left(title: &str) -> Self {
        Self {
            title: title.into(),
            is_right_aligned: false,
            drop_order: None,
            shrink: None,
        }
    }

    pub fn right(title: &str) -> Self {
        Self {
            is_right_aligned: true,
            ..Self::left(title)
        }
    }

    /// May be left out when room is short, the lowest `order` first.
    pub fn optional(self, order: u8) -> Self {
        Self {
            drop_order: Some(order),
            ..self
        }
    }

    /// Is cut down to `width` before any column is dropped, and further only once all have been.
    pub fn shrinks(self, width: usize, cut: Cut) -> Self {
        Self {
            shrink: Some(Shrink { width, cut }),
            ..self
        }
    }
}

impl Table {
    pub fn new(columns: Vec<Column>) -> Self {
        Self {
            columns,
            lines: Vec::new(),
        }
    }

    /// Adds a cell for each column, made safe to print, and a bar for a share from 0 to 1.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>, style: Style, bar: Option<f64>) {
        let cells = cells.into_iter().map(|cell| printable(&cell).into_owned());
        let cells = cells.collect();
        self.lines.push(Line::Row(Row { cells, style, bar }));
    }

    pub fn rule(&mut self) {
        self.lines.push(Line::Rule);
    }

    pub fn render(&self, width: usize) -> String {
        let has_bars = self.rows().any(|row| row.bar.is_some());
        let for_bars = if has_bars { 1 + SHORTEST_BAR } else { 0 };
        let placed = self.fit(width.saturating_sub(for_bars));
        let used = total_width(&placed);
        let bar_cells = width.saturating_sub(used + 1).min(LONGEST_BAR);

        let titles = Vec::from_iter(self.columns.iter().map(|column| column.title.clone()));
        let mut text = format!("{DIM}{}{DIM:#}\n", lay_out(&placed, &titles).trim_end());
        for line in &self.lines {
            let Line::Row(Row { cells, style, bar }) = line else {
                _ = writeln!(text, "{DIM}{}{DIM:#}", "─".repeat(used));
                continue;
            };
            let cells = lay_out(&placed, cells);
            _ = match bar {
                Some(share) if *share > 0.0 => {
                    let bar = terminal::bar(*share, bar_cells);
                    writeln!(text, "{style}{cells}{style:#} {ACCENT}{bar}{ACCENT:#}")
                }
                _ => writeln!(text, "{style}{}{style:#}", cells.trim_end()),
            };
        }
        text
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.lines.iter().filter_map(|line| match line {
            Line::Row(row) => Some(row),
            Line::Rule => None,
        })
    }

    /// Chooses the columns to show, and their widths.
    fn fit(&self, room: usize) -> Vec<Placed<'_>> {
        let mut placed = Vec::from_iter((0..self.columns.len()).map(|index| self.place(index)));
        while total_width(&placed) > room {
            let orders = placed.iter().filter_map(|one| one.column.drop_order);
            let Some(lowest) = orders.min() else {
                break;
            };
            placed.retain(|one| one.column.drop_order != Some(lowest));
        }
        // What can shrink takes up the room that is over, or gives up what is still lacking.
        for place in 0..placed.len() {
            let others = total_width(&placed) - placed[place].width;
            let one = &mut placed[place];
            if one.column.shrink.is_some() {
                let left = room.saturating_sub(others).max(NARROWEST_COLUMN);
                one.width = left.min(one.full_width);
            }
        }
        placed
    }

    /// A column, as narrow as it may be while others can still be dropped.
    fn place(&self, index: usize) -> Placed<'_> {
        let column = &self.columns[index];
        let widths = self.rows().map(|row| row.cells[index].width());
        let full_width = widths.fold(column.title.width(), usize::max);
        let limit = column.shrink.map_or(usize::MAX, |shrink| shrink.width);
        Placed {
            column,
            index,
            width: full_width.min(limit),
            full_width,
        }
    }
}

fn total_width(placed: &[Placed]) -> usize {
    let with_gaps: usize = placed.iter().map(|one| one.width + GAP.len()).sum();
    with_gaps.saturating_sub(GAP.len())
}

/// One line, with each cell cut or padded to its column.
fn lay_out(placed: &[Placed], cells: &[String]) -> String {
    let mut line = String::new();
    for one in placed {
        if !line.is_empty() {
            line += GAP;
        }
        let cut = one.column.shrink.map_or(Cut::End, |shrink| shrink.cut);
        let text = terminal::shorten(&cells[one.index], one.width, cut);
        let fill = std::iter::repeat_n(' ', one.width.saturating_sub(text.width()));
        if one.column.is_right_aligned {
            line.extend(fill);
            line += &text;
        } else {
            line += &text;
            line.extend(fill);
        }
    }
    line
}
