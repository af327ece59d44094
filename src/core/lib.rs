//! What the hook and the command line share.
//!
//! Nothing here names an HTTP, TLS, SQLite, async or argument-parsing crate, or looks up a time
//! zone: the hook would pay for it at every launch. This is not a stable API.

pub mod advice;
pub mod hosts;
pub mod settings;
pub mod state;
pub mod sys;
pub mod templates;
pub mod units;
