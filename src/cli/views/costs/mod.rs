//! Reports of cost.

pub mod csv;
pub mod page;
pub mod progress;
pub mod record;
pub mod report;

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::grouped;

use crate::analysis::reports::History;
use crate::cost::prices::Prices;
use crate::cost::{Figures, Summary};
use crate::sys::paths::short_path;

fn source_notes(
    env: &Environment,
    history: &History,
    source: Host,
    summary: &Summary,
) -> Vec<String> {
    let unpriced = &summary.unpriced_models;
    if source == Host::Claude {
        return notes(env, &history.prices, unpriced, history.skipped.lines);
    }
    let missing = (!unpriced.is_empty()).then(|| {
        format!(
            "The cost leaves out calls to {} that Cursor gives no price for.",
            unpriced.join(", ")
        )
    });
    [history.basis(source)].into_iter().chain(missing).collect()
}

/// A cost that never passes for more exact, or for nearer nothing, than it is.
fn cost(figures: &Figures, unpriced: bool) -> String {
    match (figures.cost, unpriced) {
        (Usd::ZERO, true) => "unpriced".into(),
        (cost, true) => format!("≥{cost}"),
        (cost, _) => amount(cost),
    }
}

fn amount(usd: Usd) -> String {
    if usd > Usd::ZERO && usd.rounded_to_cents() == Usd::ZERO {
        "<$0.01".into()
    } else {
        usd.to_string()
    }
}

fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\'])
        .find(|part| !part.is_empty())
        .unwrap_or(path)
}

/// What a reader must know to trust the figures: what they are, and what they leave out.
fn notes(
    env: &Environment,
    prices: &Prices,
    unpriced: &[String],
    skipped_lines: u64,
) -> Vec<String> {
    let mut notes = vec![prices.basis()];
    if !unpriced.is_empty() {
        let (models, file) = (unpriced.join(", "), short_path(env, &prices.file));
        notes.push(format!(
            "The cost leaves out unpriced tokens of {models}. Add the prices to {file}."
        ));
    }
    if skipped_lines > 0 {
        let lines = if skipped_lines == 1 { "line" } else { "lines" };
        notes.push(format!(
            "Skipped {} cut-off, damaged or foreign {lines}.",
            grouped(skipped_lines)
        ));
    }
    notes
}
