//! Reports of cost.

pub mod csv;
pub mod progress;
pub mod record;
pub mod report;

use cursor_usage::environment::Environment;
use cursor_usage::text::grouped;

use super::terminal;
use crate::prices::Prices;

/// What a reader must know to trust the figures: what they are, and what they leave out.
fn notes(
    env: &Environment,
    prices: &Prices,
    unpriced: &[String],
    skipped_lines: u64,
) -> Vec<String> {
    let mut notes = vec![prices.basis()];
    if !unpriced.is_empty() {
        let (models, file) = (unpriced.join(", "), terminal::short_path(env, &prices.file));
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
