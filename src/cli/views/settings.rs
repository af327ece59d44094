//! Settings with their values and origins.

use cursor_usage::settings::{Key, Layers};

use super::terminal::labelled;

const NAME_WIDTH: usize = 16;

pub fn render(layers: &Layers, keys: &[Key], width: usize) -> String {
    let line = |key: &Key| {
        let (value, origin) = layers.resolve(*key, &mut Vec::new());
        let text = format!("{value} ({origin}): {}", key.purpose());
        labelled(key.name(), &text, NAME_WIDTH, width)
    };
    keys.iter().map(line).collect()
}
