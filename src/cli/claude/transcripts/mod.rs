//! Claude Code's transcripts: where they are, and the paid calls in them.
//!
//! A transcript is read in pieces. `lines` cuts the bytes into lines, `json` and `line` pick out
//! the members that matter, and `reader` gathers what they say into a [`Piece`].

mod call;
pub mod desktop;
mod json;
mod line;
mod lines;
mod listing;
pub mod locate;
mod names;
mod piece;
mod project_folder;
mod reader;
pub mod text;
mod thread;
mod time;
mod transcript;

pub use self::call::{LoggedCall, Prompt, Request, Used};
pub use self::lines::LINE_LIMIT;
pub use self::piece::{Mark, MarkKind, Piece, SessionFacts, StartFolder};
pub use self::thread::Thread;
pub use self::transcript::Transcript;
