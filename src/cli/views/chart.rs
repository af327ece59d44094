//! The cycle at a glance: use so far as blocks, and two dotted lines for where its pace leads and
//! for an even pace.

use anstyle::Style;
use cursor_usage::advice::pace::Meter;

use super::terminal::{ACCENT, BAD, DIM, WARN, block};
use crate::analysis::home::{Curve, Point};
use crate::sys::times;

const ROWS: usize = 4;
/// The columns left of the drawing. It starts under the meters.
const AXIS: usize = 14;
const MOST_COLUMNS: usize = 64;
/// A braille character has two columns of four dots. These are their bits, from the bottom up.
const LEFT_DOTS: [u32; 4] = [0x40, 0x04, 0x02, 0x01];
const RIGHT_DOTS: [u32; 4] = [0x80, 0x20, 0x10, 0x08];
const NO_DOTS: u32 = 0x2800;

struct Chart<'a> {
    curve: &'a Curve,
    columns: usize,
    /// The percent that the pace reaches by the reset.
    projected: Option<f64>,
}

pub fn render(curve: &Curve, width: usize) -> String {
    let forecast = &curve.forecast;
    let chart = Chart {
        curve,
        columns: (width - AXIS - 1).min(MOST_COLUMNS),
        projected: forecast.projected_pct().filter(|_| !forecast.is_full()),
    };
    let mut text = String::new();
    for row in (0..ROWS).rev() {
        let label = match row + 1 {
            ROWS => "100% ┤",
            half if half == ROWS / 2 => "50% ┤",
            _ => "│",
        };
        let cells = (0..chart.columns).map(|column| chart.cell(row, column));
        let line = String::from_iter(cells);
        text += &format!("{DIM}{label:>AXIS$}{DIM:#}{}\n", line.trim_end());
    }
    let axis = "─".repeat(chart.columns);
    text += &format!("{DIM}{:>AXIS$}{axis}{DIM:#}\n", "└");
    text + &format!("{DIM}{:AXIS$}{}{DIM:#}\n", "", chart.caption())
}

impl Chart<'_> {
    /// Row 0 is the lowest.
    fn cell(&self, row: usize, column: usize) -> String {
        let left = (column as f64 + 0.25) / self.columns as f64;
        let right = (column as f64 + 0.75) / self.columns as f64;
        let Point { elapsed, pct: used } = self.curve.end();
        let is_past = column == 0 || (left + right) / 2.0 <= elapsed;

        if is_past {
            // The last column of the past stands for all of it, up to the reading.
            let is_last = (column as f64 + 1.5) / self.columns as f64 > elapsed;
            let pct = if is_last {
                used
            } else {
                self.curve.pct_at(right)
            };
            let height = height_in(row, pct);
            if height > 0.0 {
                let block = block((height * 8.0) as usize + 1);
                return coloured(block, if pct >= 100.0 { BAD } else { ACCENT });
            }
        } else if let Some(projected) = self.projected {
            let pct_at = |at: f64| used + (projected - used) * (at - elapsed) / (1.0 - elapsed);
            let dots = dot(LEFT_DOTS, row, pct_at(left)) | dot(RIGHT_DOTS, row, pct_at(right));
            if dots != 0 {
                return coloured(braille(dots), if projected > 100.0 { WARN } else { ACCENT });
            }
        }
        match dot(LEFT_DOTS, row, 100.0 * left) {
            even_pace @ 1.. if column.is_multiple_of(2) => coloured(braille(even_pace), DIM),
            _ => " ".into(),
        }
    }

    /// The cycle's dates, with a legend between them if there is room.
    fn caption(&self) -> String {
        let forecast = &self.curve.forecast;
        let start = times::day(forecast.period.start);
        let end = times::day(forecast.period.end);
        let mut legend = String::from(match forecast.meter {
            Meter::Named => "▆ named models  ",
            _ => "▆ used  ",
        });
        if self.projected.is_some() {
            legend += "⠒⠒ projected  ";
        }
        legend += "⠂ ⠂ even pace";
        let room = self.columns.saturating_sub(start.len() + end.len());
        if legend.chars().count() + 2 > room {
            legend.clear();
        }
        format!("{start}{legend:^room$}{end}")
    }
}

/// Where a percent stands in a row: 0 at its foot, and 1 at its top.
fn height_in(row: usize, pct: f64) -> f64 {
    pct / 100.0 * ROWS as f64 - row as f64
}

/// The bit of the dot at this percent, or 0 if that is in another row.
fn dot(bits: [u32; 4], row: usize, pct: f64) -> u32 {
    match height_in(row, pct) {
        height @ 0.0..1.0 => bits[(height * 4.0) as usize],
        _ => 0,
    }
}

fn braille(dots: u32) -> char {
    char::from_u32(NO_DOTS + dots).unwrap_or(' ')
}

fn coloured(mark: char, style: Style) -> String {
    format!("{style}{mark}{style:#}")
}
