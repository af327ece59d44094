//! What a chat would be told, moment by moment.

use super::terminal::{DIM, heading, wrap};
use crate::analysis::preview::Preview;
use crate::sys::times;

pub fn render(previews: &[Preview], width: usize) -> String {
    let sections = previews.iter().map(|preview| section(preview, width));
    Vec::from_iter(sections).join("\n")
}

fn section(Preview { title, text, .. }: &Preview, width: usize) -> String {
    let mut section = heading(title, width);
    section += &said("When a chat starts", &text.session_start, width);
    if text.blocked.is_empty() {
        section += &said("With the first prompt", &text.first_prompt, width);
    } else {
        section += &said("The prompt is blocked, and you see", &text.blocked, width);
    }
    if !text.shown_to_user.is_empty() {
        section += &said(
            "You see, and the agent does not",
            &text.shown_to_user,
            width,
        );
    }
    let repeat = format!("Then every {}", times::length(text.repeat_seconds));
    section += &said(&repeat, &text.repeat, width);
    section + &said("Status line, where there is one", &text.status_line, width)
}

/// A moment, with what is said at it.
pub fn said(moment: &str, text: &str, width: usize) -> String {
    let text = if text.is_empty() { "(nothing)" } else { text };
    format!("  {DIM}{moment}:{DIM:#}\n{}", wrap(text, 4, width))
}
