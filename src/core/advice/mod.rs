//! What follows from a situation. Everything here is pure: it reads no file and no clock.

pub mod budgets;
mod notice;
pub mod pace;
pub mod reminder;
mod stance;
pub mod usage;

pub use self::notice::Notice;
pub use self::stance::*;
pub use crate::state::told::Stance;
