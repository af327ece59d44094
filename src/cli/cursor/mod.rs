//! Reading from Cursor: who is signed in, its dashboard, the editor's chats, and its CSV exports.

pub mod chats;
pub mod credentials;
pub mod dashboard;
mod editor;
pub mod export;

use cursor_usage::hosts::cursor::cli_folder;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::paths::OwnFile;

use crate::sys::settings::{self, STATE_DB};

/// Whether Cursor's configuration, its data or a login for it is on this machine.
/// No network is used, and no file of Cursor's is opened.
pub fn is_in_use(env: &Environment) -> bool {
    let layers = settings::layers(env);
    let traces = [
        env.home.join(".cursor"),
        cli_folder(env),
        env.file(OwnFile::Login),
    ];
    traces.iter().any(|path| path.exists())
        || credentials::cursor_cli::auth_file(env).is_some()
        || credentials::stored::old_cookie(&layers.store).is_some()
        || layers.variable(STATE_DB).is_some()
        || editor::usual_path(env).exists()
}
