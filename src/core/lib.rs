//! What the hook and the command line share.
//!
//! Nothing here names an HTTP, TLS, SQLite, async or argument-parsing crate, or looks up a time
//! zone: the hook would pay for it at every launch. This is not a stable API.

// What is known.
pub mod cache;
pub mod claude;
pub mod reading;
pub mod release;
pub mod settings;
pub mod situation;

// What follows from it. Pure, given the time.
pub mod advice;
pub mod budget;
pub mod pace;
pub mod period;
pub mod usage;

// Saying it.
pub mod chat;
pub mod check_code;
pub mod host;
pub mod reminder;
pub mod templates;

// The ground that all of it stands on.
pub mod background;
pub mod environment;
pub mod files;
pub mod jsonc;
pub mod money;
pub mod stamp;
pub mod text;
pub mod typed;
