//! Claude Code's transcripts: where they are, and the paid calls in them.

mod call;
mod json;
mod line;
mod lines;
pub mod locate;
mod piece;

pub use call::{Call, Usage};
pub use lines::LINE_LIMIT;
pub use piece::{Piece, SessionFacts, Transcript};
