//! A chat's context and cost from its first call to its last, as two charts with one axis.
//!
//! The axis counts calls and not hours, so that a night's pause takes no room.

use anstyle::Style;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::abbreviated;

use crate::analysis::history::History;
use crate::analysis::why::Point;
use crate::views::costs::amounts::amount;
use crate::views::costs::words::day_and_time;
use crate::views::terminal::{self, ACCENT, DIM, WARN, styled};

/// The columns left of the bars.
const AXIS: usize = 10;
const CONTEXT_ROWS: usize = 5;
const COST_ROWS: usize = 3;
const WIDEST_BAR: usize = 4;
const COMPACTION: char = 'c';
const PAUSE: char = 'p';

/// Nothing, for a chat too short to have a shape.
pub fn render(history: &History, points: &[Point], width: usize) -> String {
    let [first, _, .., last] = points else {
        return String::new();
    };
    let room = width - AXIS - 1;
    let calls_per_bar = points.len().div_ceil(room);
    let bars = Vec::from_iter(points.chunks(calls_per_bar));
    let bar_width = (room / bars.len()).min(WIDEST_BAR);

    let largest = |bar: &&[Point]| bar.iter().map(|point| point.context).max().unwrap_or(0);
    let contexts = Panel {
        title: "Context".into(),
        values: bars.iter().map(|bar| largest(bar) as f64).collect(),
        label: |tokens| abbreviated(tokens as u64),
        rows: CONTEXT_ROWS,
        style: ACCENT,
    };
    let cost = |bar: &&[Point]| bar.iter().map(|point| point.cost).sum::<Usd>();
    let costs = Panel {
        title: match calls_per_bar {
            1 => "Cost of each call".into(),
            count => format!("Cost of each {count} calls"),
        },
        values: bars.iter().map(|bar| cost(bar).dollars()).collect(),
        label: |dollars| amount(Usd::from_dollars(dollars)),
        rows: COST_ROWS,
        style: WARN,
    };
    let panels = contexts.render(bar_width) + &costs.render(bar_width);
    if panels.is_empty() {
        return panels;
    }

    let axis: String = bars.iter().map(|bar| mark(bar, bar_width)).collect();
    let start = day_and_time(history, first.time);
    let end = day_and_time(history, last.time);
    let gap = (bars.len() * bar_width).saturating_sub(start.len() + end.len());
    let between = if gap < 4 {
        " to ".into()
    } else {
        " ".repeat(gap)
    };
    let mut footer = format!("{:>AXIS$}{axis}\n{:AXIS$}{start}{between}{end}\n", "└", "");
    for (mark, meaning) in [
        (COMPACTION, "compaction"),
        (PAUSE, "pause that lost the cache"),
    ] {
        if axis.contains(mark) {
            footer += &format!("{:AXIS$}{mark} {meaning}\n", "");
        }
    }
    panels + &styled(DIM, &footer)
}

/// The piece of the axis under one bar.
fn mark(bar: &[Point], bar_width: usize) -> String {
    let mark = if bar.iter().any(|point| point.follows_compaction) {
        COMPACTION
    } else if bar.iter().any(|point| point.follows_pause) {
        PAUSE
    } else {
        '─'
    };
    format!("{mark:─<bar_width$}")
}

struct Panel {
    title: String,
    /// One for each bar.
    values: Vec<f64>,
    /// Puts the largest value into words.
    label: fn(f64) -> String,
    rows: usize,
    style: Style,
}

impl Panel {
    /// Nothing, if no value is known.
    fn render(&self, bar_width: usize) -> String {
        let top = self.values.iter().copied().fold(0.0, f64::max);
        if top == 0.0 {
            return String::new();
        }
        let mut text = format!("{DIM}{:AXIS$}{}{DIM:#}\n", "", self.title);
        for row in (0..self.rows).rev() {
            let block = |value: &f64| {
                let eighths = (value / top * (8 * self.rows) as f64).ceil() as usize;
                let block = terminal::block(eighths.saturating_sub(8 * row));
                block.to_string().repeat(bar_width)
            };
            let blocks: String = self.values.iter().map(block).collect();
            let label = if row + 1 == self.rows {
                format!("{} ┤", (self.label)(top))
            } else {
                "│".into()
            };
            let style = self.style;
            text += &format!(
                "{DIM}{label:>AXIS$}{DIM:#}{style}{}{style:#}\n",
                blocks.trim_end()
            );
        }
        text
    }
}
