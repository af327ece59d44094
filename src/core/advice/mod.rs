//! What follows from a situation. Everything here is pure: it reads no file and no clock.

pub mod budgets;
mod notice;
pub mod pace;
pub mod reminder;
mod stance;
mod tip;
pub mod usage;

pub use self::notice::Notice;
pub use self::stance::*;
pub use self::tip::Tip;
pub use crate::state::told::Stance;
