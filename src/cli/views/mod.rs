//! Turning results into what people read.

pub mod costs;
pub mod table;
pub mod terminal;
