//! The user's settings.
//!
//! `table.rs` lists them, `layers.rs` finds the value in force, and `budget.rs` has the budgets.

pub mod budget;
mod layers;
mod spelling;
mod stored;
mod table;

pub use self::layers::{Layers, McpVariables, Origin};
pub use self::stored::{BUDGETS, SNOOZED_UNTIL, TRUSTED_PROJECTS};
pub use self::table::{Choice, Key, Settings};
