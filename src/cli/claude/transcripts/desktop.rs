//! The transcripts of the Claude desktop app, which gives each agent session a `.claude` of its own.

use std::path::PathBuf;

use cursor_usage::sys::environment::{Environment, Platform};
use walkdir::WalkDir;

/// A session is at `<organisation>/<account>/<session>`, or one folder deeper.
const SESSION_DEPTH: usize = 4;

pub fn sessions_folder(env: &Environment) -> PathBuf {
    let variable_or = |name, usual| env.path_variable(name).unwrap_or(env.home.join(usual));
    let applications = match env.platform {
        Platform::Linux => variable_or("XDG_CONFIG_HOME", ".config"),
        Platform::MacOs => env.home.join("Library/Application Support"),
        Platform::Windows => variable_or("APPDATA", r"AppData\Roaming"),
    };
    applications
        .join("Claude")
        .join("local-agent-mode-sessions")
}

/// The `projects` folder of each session.
pub(super) fn roots(env: &Environment) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    let mut folders = WalkDir::new(sessions_folder(env))
        .max_depth(SESSION_DEPTH)
        .into_iter()
        .filter_entry(|entry| !entry.file_type().is_file());
    while let Some(folder) = folders.next() {
        let Ok(folder) = folder else { continue };
        let projects = folder.path().join(".claude").join("projects");
        if projects.is_dir() {
            roots.push(projects);
            // The rest of a session's folder is the user's own files.
            folders.skip_current_dir();
        }
    }
    roots
}
