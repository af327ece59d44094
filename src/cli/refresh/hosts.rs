//! Which hosts are in use on this machine.

use cursor_usage::hosts::{Host, claude};
use cursor_usage::sys::environment::Environment;

use crate::cursor::credentials::Credentials;
use crate::sys::settings;

/// The hosts whose configuration or data is on this machine.
pub fn in_use(env: &Environment) -> Vec<Host> {
    let is_in_use = |host: &Host| match host {
        Host::Cursor => env.home.join(".cursor").is_dir() || has_cursor_sign_in(env),
        Host::Claude => claude::config_folders(env)
            .iter()
            .any(|folder| folder.is_dir()),
    };
    Host::ALL.into_iter().filter(is_in_use).collect()
}

fn has_cursor_sign_in(env: &Environment) -> bool {
    Credentials::find(env, &settings::layers(env))
        .is_ok_and(|found| !found.usable.is_empty() || !found.problems.is_empty())
}
