//! The period at a glance: use so far, where its pace leads, and an even pace.

use anstyle::Style;
use cursor_usage::period::Period;

use super::terminal::{ACCENT, BAD, DIM};
use super::times;
use crate::trail::Trail;

const ROWS: usize = 6;
const AXIS: usize = 9;

/// `projected` is the percent that the end of the period would see.
pub fn render(trail: &Trail, period: Period, projected: Option<f64>, width: usize) -> String {
    let Some(&(elapsed, used)) = trail.points.last() else { return String::new() };
    let columns = (width - AXIS - 1).min(60);
    let measured = ((elapsed * columns as f64).round() as usize).clamp(1, columns);
    let row_pct = 100.0 / ROWS as f64;
    let cell = |row: usize, column: usize| -> (&str, Style) {
        let share = (column + 1) as f64 / columns as f64;
        let ahead = projected.map(|end| used + (end - used) * (share - elapsed) / (1.0 - elapsed));
        let pct = if column < measured { trail.pct_at(share).or(Some(used)) } else { ahead };
        let fill = pct.map_or(0.0, |pct| pct / row_pct - row as f64);
        let style = if pct >= Some(100.0) { BAD } else { ACCENT };
        let on_even_pace = column * ROWS / columns == row && column.is_multiple_of(2);
        match fill {
            _ if column < measured && fill > 0.0 => {
                (["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][((fill * 8.0) as usize).min(7)], style)
            }
            _ if on_even_pace => ("·", Style::new()),
            _ if column >= measured && (fill >= 0.5 || (row == 0 && fill > 0.0)) => ("░", style),
            _ => (" ", Style::new()),
        }
    };

    let mut chart = String::new();
    for row in (0..ROWS).rev() {
        let label = match row + 1 {
            ROWS => "100% ┤",
            half if half == ROWS / 2 => "50% ┤",
            _ => "│",
        };
        let cells = (0..columns).map(|column| cell(row, column));
        let line: String = cells.map(|(mark, style)| format!("{style}{mark}{style:#}")).collect();
        chart += &format!("{DIM}{label:>AXIS$}{DIM:#}{}\n", line.trim_end());
    }
    let (start, end) = (times::day(period.start), times::day(period.end));
    let legend = if projected.is_some() {
        "█ used  ░ projected  · even pace"
    } else {
        "█ used  · even pace"
    };
    let room = columns.saturating_sub(start.len() + end.len());
    let legend = if legend.chars().count() + 2 <= room { legend } else { "" };
    chart
        + &format!(
            "{DIM}{:>AXIS$}{}\n{:AXIS$}{start}{legend:^room$}{end}{DIM:#}\n",
            "└",
            "─".repeat(columns),
            ""
        )
}
