//! When the hook last ran for each event, which `doctor` shows.

use crate::hosts::Host;
use crate::sys::environment::Environment;
use crate::sys::paths::StampKind;
use crate::sys::stamp::Stamp;

/// The stamp of one event. The hook renews it at most once a minute.
pub fn stamp(env: &Environment, host: Host, event_name: &str) -> Stamp {
    let detail = format!("{}-{event_name}", host.key());
    Stamp::named(env, StampKind::Fired, &detail)
}
