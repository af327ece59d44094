//! Codes that `doctor --confirm` has the hook send for a while. A hook that ran is no proof that
//! its text reached the model; a model that can repeat the code is.

use crate::hosts::Event;
use crate::sys::clock::{MINUTE, within};
use crate::sys::environment::Environment;
use crate::sys::paths::StampKind;
use crate::sys::stamp::Stamp;

pub const MINUTES: i64 = 10;

pub fn begin(env: &Environment) -> bool {
    stamp(env).claim(env.now, 0)
}

/// Each event has its own code, which shows the channel that works.
pub fn current(env: &Environment, event: Event) -> Option<u64> {
    let channel = [Event::Start, Event::Prompt]
        .iter()
        .position(|sent| *sent == event)?;
    let begun = stamp(env)
        .time()
        .filter(|begun| within(*begun, env.now, MINUTES * MINUTE))?;
    let seed = (begun.as_second() + channel as i64).to_le_bytes();
    Some(100_000 + xxhash_rust::xxh3::xxh3_64(&seed) % 900_000)
}

fn stamp(env: &Environment) -> Stamp {
    Stamp::named(env, StampKind::CheckCode, "")
}
