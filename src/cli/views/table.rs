//! Tables that fit the terminal: columns are dropped, then shortened, until the rest fit.

use anstyle::Style;
use cursor_usage::units::text::printable;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::terminal::{self, ACCENT, DIM};

const GAP: &str = "  ";
const BAR_CELLS: (usize, usize) = (6, 24);

pub struct Column {
    title: String,
    right: bool,
    /// Columns that may go, go in this order.
    drop_order: Option<u8>,
    /// How narrow its text may be cut, and which end is lost.
    shrink: Option<(usize, Cut)>,
}

#[derive(Clone, Copy)]
pub enum Cut {
    Start,
    End,
}

pub struct Table {
    columns: Vec<Column>,
    /// `None` is a rule.
    rows: Vec<Option<Row>>,
}

struct Row {
    cells: Vec<String>,
    style: Style,
    bar: Option<f64>,
}

impl Column {
    pub fn left(title: &str) -> Self {
        Self {
            title: title.into(),
            right: false,
            drop_order: None,
            shrink: None,
        }
    }

    pub fn right(title: &str) -> Self {
        Self {
            right: true,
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
            shrink: Some((width, cut)),
            ..self
        }
    }
}

impl Table {
    pub fn new(columns: Vec<Column>) -> Self {
        Self {
            columns,
            rows: Vec::new(),
        }
    }

    /// Adds a cell for each column, made safe to print, and a bar for a share from 0 to 1.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>, style: Style, bar: Option<f64>) {
        let cells = cells
            .into_iter()
            .map(|cell| printable(&cell).into_owned())
            .collect();
        self.rows.push(Some(Row { cells, style, bar }));
    }

    pub fn rule(&mut self) {
        self.rows.push(None);
    }

    pub fn render(&self, width: usize) -> String {
        let has_bars = self.rows.iter().flatten().any(|row| row.bar.is_some());
        let shown = self.fit(width.saturating_sub(if has_bars { 1 + BAR_CELLS.0 } else { 0 }));
        let used = span(&shown);
        let bar_cells = width.saturating_sub(used + 1).min(BAR_CELLS.1);
        let line = |cells: &[String], style: Style| {
            let padded = shown
                .iter()
                .map(|&(index, width)| self.columns[index].pad(&cells[index], width));
            format!(
                "{style}{}{style:#}",
                padded.collect::<Vec<_>>().join(GAP).trim_end()
            )
        };
        let titles: Vec<_> = self
            .columns
            .iter()
            .map(|column| column.title.clone())
            .collect();
        let mut text = line(&titles, DIM) + "\n";
        for row in &self.rows {
            text += &match row {
                None => format!("{DIM}{}{DIM:#}\n", "─".repeat(used)),
                Some(Row {
                    cells,
                    style,
                    bar: Some(share),
                }) if *share > 0.0 => {
                    let plain = anstream::adapter::strip_str(&line(cells, *style)).to_string();
                    let (gap, bar) = (
                        1 + used.saturating_sub(plain.width()),
                        terminal::bar(*share, bar_cells),
                    );
                    format!(
                        "{}{:gap$}{ACCENT}{bar}{ACCENT:#}\n",
                        line(cells, *style),
                        ""
                    )
                }
                Some(Row { cells, style, .. }) => line(cells, *style) + "\n",
            };
        }
        text
    }

    /// The index and width of each column to show.
    fn fit(&self, room: usize) -> Vec<(usize, usize)> {
        let natural = |index: usize| {
            let cells = self
                .rows
                .iter()
                .flatten()
                .map(|row| row.cells[index].width());
            cells.fold(self.columns[index].title.width(), usize::max)
        };
        let narrow = |index: usize| {
            self.columns[index]
                .shrink
                .map_or(usize::MAX, |(width, _)| width)
        };
        let mut shown: Vec<_> = (0..self.columns.len())
            .map(|i| (i, natural(i).min(narrow(i))))
            .collect();
        while span(&shown) > room {
            let optional = shown
                .iter()
                .filter_map(|&(i, _)| Some((self.columns[i].drop_order?, i)));
            let Some((_, dropped)) = optional.min() else {
                break;
            };
            shown.retain(|&(index, _)| index != dropped);
        }
        // What can shrink takes up the room that is over, or gives up what is still lacking.
        for place in 0..shown.len() {
            let (index, width) = shown[place];
            if self.columns[index].shrink.is_some() {
                shown[place].1 = (width + room)
                    .saturating_sub(span(&shown))
                    .max(4)
                    .min(natural(index));
            }
        }
        shown
    }
}

fn span(shown: &[(usize, usize)]) -> usize {
    shown
        .iter()
        .map(|(_, width)| width + GAP.len())
        .sum::<usize>()
        .saturating_sub(GAP.len())
}

impl Column {
    fn pad(&self, text: &str, width: usize) -> String {
        let text = match self.shrink {
            Some((_, cut)) if text.width() > width => shorten(text, width, cut),
            _ => text.into(),
        };
        let fill = " ".repeat(width.saturating_sub(text.width()));
        if self.right {
            fill + &text
        } else {
            text + &fill
        }
    }
}

fn shorten(text: &str, width: usize, cut: Cut) -> String {
    let mut used = 1;
    let fits = |c: &char| {
        // The selector that makes a symbol an emoji has no width itself, but widens the symbol.
        used += if *c == '\u{fe0f}' {
            1
        } else {
            c.width().unwrap_or(0)
        };
        used <= width
    };
    match cut {
        Cut::End => text.chars().take_while(fits).chain(['…']).collect(),
        Cut::Start => {
            let kept: usize = text
                .chars()
                .rev()
                .take_while(fits)
                .map(char::len_utf8)
                .sum();
            format!("…{}", &text[text.len() - kept..])
        }
    }
}
