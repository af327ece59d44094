//! Which hosts are in use on this machine.

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use crate::claude;
use crate::cursor;

/// The hosts whose configuration or data is on this machine.
pub fn in_use(env: &Environment) -> Vec<Host> {
    let is_in_use = |host: &Host| match host {
        Host::Cursor => cursor::is_in_use(env),
        Host::Claude => claude::is_in_use(env),
    };
    Host::ALL.into_iter().filter(is_in_use).collect()
}

/// The hosts to give figures for: those in use, or `otherwise` if there is none.
pub fn to_show(env: &Environment, otherwise: Host) -> Vec<Host> {
    let hosts = in_use(env);
    if hosts.is_empty() {
        vec![otherwise]
    } else {
        hosts
    }
}
