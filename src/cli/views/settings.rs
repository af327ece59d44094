//! Settings with their values and origins.

use cursor_usage::settings::{Key, Layers};

use super::terminal::labelled;
use crate::sys::settings::purpose;

pub fn render(layers: &Layers, keys: &[Key], width: usize) -> String {
    let line = |key: &Key| {
        let (value, origin) = layers.resolve(*key, &mut Vec::new());
        labelled(
            key.name(),
            &format!("{value} ({origin}): {}", purpose(*key)),
            16,
            width,
        )
    };
    keys.iter().map(line).collect()
}
