//! What a chat would be told, moment by moment.

use super::terminal::{DIM, wrap};
use crate::analysis::preview::rehearsal::PreviewText;
use crate::sys::times;

pub fn render(script: &PreviewText, width: usize) -> String {
    let repeat = format!("Then every {}", times::length(script.repeat_seconds));
    let prompt = match script.blocked.as_str() {
        "" => ("With the first prompt", &script.first_prompt),
        _ => ("The prompt is blocked, and you see", &script.blocked),
    };
    let moments = [
        ("When a chat starts", &script.session_start),
        prompt,
        (&repeat, &script.repeat),
        ("Status line, where there is one", &script.status_line),
    ];
    moments
        .map(|(moment, text)| said(moment, text, width))
        .concat()
}

pub fn said(moment: &str, text: &str, width: usize) -> String {
    format!(
        "  {DIM}{moment}:{DIM:#}\n{}",
        wrap(if text.is_empty() { "(nothing)" } else { text }, 4, width)
    )
}
