//! Turning results into what people read.

pub mod breakdown;
pub mod budgets;
pub mod changes;
mod chart;
pub mod costs;
pub mod script;
pub mod settings;
pub mod table;
pub mod terminal;
pub mod usage;
