//! The machine: its environment and clock, the files that we own, and other processes.

pub mod background;
pub mod clock;
pub mod environment;
pub mod files;
pub mod fingerprint;
pub mod jsonc;
pub mod paths;
pub mod programs;
pub mod repository;
pub mod stamp;
