pub mod claude_code;
mod cursor;
mod events;
mod home;
mod mcp;
mod mutation;
#[cfg(unix)]
mod programs;
pub mod screens;

pub use cursor::*;
pub use events::*;
pub use home::*;
pub use mcp::*;
pub use mutation::*;

/// Property tests run the same cases every time, unless `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let default = proptest::test_runner::Config::default();
    proptest::test_runner::Config {
        cases: std::env::var("PROPTEST_CASES").map_or(cases, |_| default.cases),
        rng_seed: proptest::test_runner::RngSeed::Fixed(2027),
        failure_persistence: None,
        ..default
    }
}
