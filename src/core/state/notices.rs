//! When each kind of notice was last given, in any chat.

use crate::sys::clock::DAY;
use crate::sys::environment::Environment;
use crate::sys::paths::StampKind;
use crate::sys::stamp::Stamp;

/// Takes the right to give this notice, which comes once a day.
pub fn claim(env: &Environment, key: &str) -> bool {
    Stamp::named(env, StampKind::Notice, key).claim(env.now, DAY)
}
