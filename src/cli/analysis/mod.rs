//! Questions about the figures. Each one reads, and returns values for a view to show.

pub mod answer;
pub mod budgets;
pub mod history;
pub mod home;
pub mod optimize;
pub mod preview;
pub mod reports;
pub mod status;
pub mod why;
