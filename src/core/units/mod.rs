//! Money, tokens, periods and text, and how people type them.

pub mod money;
pub mod period;
pub mod text;
pub mod tokens;
pub mod typed;
