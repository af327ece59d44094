//! Seeing what the agent would be told, without telling it.

pub mod rehearsal;
pub mod samples;
