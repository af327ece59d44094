//! Paths as people read them.

use std::path::Path;

use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::printable;

/// A path as people write it, with `~` for the home folder.
pub fn short_path(env: &Environment, path: &Path) -> String {
    let short = path
        .strip_prefix(&env.home)
        .map(|rest| Path::new("~").join(rest));
    printable(&short.as_deref().unwrap_or(path).to_string_lossy()).into_owned()
}
