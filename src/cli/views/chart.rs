//! The period at a glance: use so far, where its pace leads, and an even pace.

use anstyle::Style;
use cursor_usage::units::period::Period;

use super::terminal::{ACCENT, BAD, DIM, WARN};
use crate::refresh::plan::trail::UsageHistory;
use crate::sys::times;

const ROWS: usize = 6;
const AXIS: usize = 9;
/// The bit of each dot in a braille character: the left and right columns, from the bottom up.
const DOTS: [[u32; 4]; 2] = [[0x40, 0x04, 0x02, 0x01], [0x80, 0x20, 0x10, 0x08]];

/// `projected` is the percent that the end of the period would see.
pub fn render(
    trail: &UsageHistory,
    period: Period,
    projected: Option<f64>,
    width: usize,
) -> String {
    let Some(&(elapsed, used)) = trail.points.last() else {
        return String::new();
    };
    let columns = (width - AXIS - 1).min(64);
    let measured = ((elapsed * columns as f64).round() as usize).clamp(1, columns);
    let ahead_style = if projected > Some(100.0) {
        WARN
    } else {
        ACCENT
    };
    let cell = |row: usize, column: usize| -> (char, Style) {
        // Where a percent stands in this row: 0 at its foot, 1 at its top.
        let height = |pct: f64| pct / 100.0 * ROWS as f64 - row as f64;
        let share = |side: usize| (column as f64 + 0.25 + side as f64 / 2.0) / columns as f64;
        let dot = |side: usize, pct: f64| match height(pct) {
            within @ 0.0..1.0 => DOTS[side][(within * 4.0) as usize],
            _ => 0,
        };
        let so_far = trail
            .pct_at(share(1))
            .filter(|_| column + 1 < measured)
            .unwrap_or(used);
        let ahead = projected.filter(|_| column >= measured).map_or(0, |end| {
            let at = |side| {
                dot(
                    side,
                    used + (end - used) * (share(side) - elapsed) / (1.0 - elapsed),
                )
            };
            at(0) | at(1)
        });
        let braille = |dots| char::from_u32(0x2800 + dots).unwrap_or(' ');
        match (ahead, dot(0, 100.0 * share(0))) {
            _ if column < measured && height(so_far) > 0.0 => {
                let block = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                    [((height(so_far) * 8.0) as usize).min(7)];
                (block, if so_far >= 100.0 { BAD } else { ACCENT })
            }
            (1.., _) => (braille(ahead), ahead_style),
            (_, even @ 1..) if column.is_multiple_of(2) => (braille(even), DIM),
            _ => (' ', Style::new()),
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
        let line: String = cells
            .map(|(mark, style)| format!("{style}{mark}{style:#}"))
            .collect();
        chart += &format!("{DIM}{label:>AXIS$}{DIM:#}{}\n", line.trim_end());
    }
    let (start, end) = (times::day(period.start), times::day(period.end));
    let room = columns.saturating_sub(start.len() + end.len());
    let ahead = if projected.is_some() {
        "⠒⠒ projected  "
    } else {
        ""
    };
    let legend = Some(format!("▆ used  {ahead}⠂ ⠂ even pace"))
        .filter(|text| text.chars().count() + 2 <= room);
    let axis = format!("{:>AXIS$}{}", "└", "─".repeat(columns));
    chart
        + &format!(
            "{DIM}{axis}\n{:AXIS$}{start}{:^room$}{end}{DIM:#}\n",
            "",
            legend.unwrap_or_default()
        )
}
