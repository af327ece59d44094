//! Turning results into what people read.

pub mod breakdown;
pub mod budgets;
pub mod changes;
mod chart;
pub mod costs;
pub mod doctor;
pub mod install;
pub mod optimize;
pub mod preview;
pub mod settings;
pub mod status;
pub mod table;
pub mod templates;
pub mod terminal;
pub mod usage;
pub mod why;
