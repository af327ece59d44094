//! Bringing figures up to date. Nothing else writes the figures that the hook decides on.

pub mod account;
pub mod cursor_history;
pub mod hosts;
pub mod login;
pub mod plan;
pub mod pruning;
pub mod spend;
pub mod tracking;
