//! What the hook and the command line share.
//!
//! Nothing here names an HTTP, TLS, SQLite, async or argument-parsing crate, or looks up a time
//! zone: the hook would pay for it at every launch. This is not a stable API.

pub mod environment;
pub mod files;
pub mod jsonc;
pub mod money;
pub mod text;
