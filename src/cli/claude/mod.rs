//! Reading from Claude Code.

pub mod transcripts;

use cursor_usage::hosts::claude::config_folders;
use cursor_usage::sys::environment::Environment;

use self::transcripts::desktop;

/// Whether Claude Code's configuration or data is on this machine.
pub fn is_in_use(env: &Environment) -> bool {
    config_folders(env).iter().any(|folder| folder.is_dir())
        || env.home.join(".claude.json").is_file()
        || desktop::sessions_folder(env).is_dir()
}
