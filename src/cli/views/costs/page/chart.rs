//! The page's columns of cost over time.

use cursor_usage::units::money::Usd;
use serde_json::{Value, json};

use super::extent;
use crate::analysis::reports::Step;
use crate::analysis::reports::timeline::{Slot, Timeline};
use crate::views::costs::amounts::{amount, brief};

/// How many columns get a label under them.
const TICKS: usize = 4;
const LOWEST_TOP_DOLLARS: f64 = 0.1;

/// `None` where there is no cost to draw.
pub fn of(timeline: &Timeline) -> Option<Value> {
    let tallest = timeline.slots.iter().map(Slot::total).max()?;
    if tallest <= Usd::ZERO {
        return None;
    }
    let top = round_up(tallest.dollars().max(LOWEST_TOP_DOLLARS));
    let label_format = match timeline.step {
        Step::Hour if timeline.slots.len() <= 24 => "%H:%M",
        Step::Hour => "%a %H:%M",
        Step::Day | Step::Week => "%b %-d",
        Step::Month => "%b %Y",
    };
    // The middle column of each run of this many has the label.
    let run = timeline.slots.len().div_ceil(TICKS);
    let column = |(place, slot): (usize, &Slot)| {
        json!({
            "label": slot.start.strftime(label_format).to_string(),
            "ticked": place % run == (run - 1) / 2,
            "total": amount(slot.total()),
            "parts": parts(slot, top),
        })
    };
    let left_out = timeline.left_out;
    let scale = [top, top / 2.0, 0.0].map(Usd::from_dollars).map(brief);
    Some(json!({
        "step": timeline.step.to_string(),
        "scale": scale,
        "columns": Vec::from_iter(timeline.slots.iter().enumerate().map(column)),
        "left_out": (left_out > Usd::ZERO).then(|| amount(left_out)),
    }))
}

/// Each model's piece of a column.
fn parts(slot: &Slot, top_dollars: f64) -> Vec<Value> {
    let mut parts = Vec::new();
    for (series, &cost) in slot.costs.iter().enumerate() {
        if cost > Usd::ZERO {
            let height = extent(100.0 * cost.dollars() / top_dollars);
            parts.push(json!({"series": series, "cost": amount(cost), "height": height}));
        }
    }
    parts
}

/// The least round number that is no smaller, and whose half is round too.
fn round_up(value: f64) -> f64 {
    let unit = 10f64.powf(value.log10().floor());
    let round = [1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].map(|step| step * unit);
    let top = round.into_iter().find(|top| *top >= value);
    top.unwrap_or(10.0 * unit)
}
