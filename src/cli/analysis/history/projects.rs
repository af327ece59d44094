//! Finds the project that `--project` means.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Result, bail};
use cursor_usage::sys::environment::Environment;

use super::selection::listed;
use crate::cost::{Entry, Origin, folder_of, project_of};
use crate::sys::paths::short_path;
use crate::sys::usage_error::UsageError;

/// `text` is a folder, such as `.` or `~/code/shop/src`, or the end of a project's path, such as
/// `shop` or `acme/api`. A name that fits two projects is refused, since they may be two clients'.
pub fn find(env: &Environment, text: &str, all: &[Entry]) -> Result<String> {
    let by_folder = all
        .iter()
        .map(|entry| (&*entry.origin.folder, &*entry.origin));
    let origins = HashMap::<&str, &Origin>::from_iter(by_folder);
    let projects_where = |fits: &dyn Fn(&Origin) -> bool| {
        let fitting = origins.values().filter(|origin| fits(origin));
        BTreeSet::from_iter(fitting.map(|origin| &*origin.project))
    };

    let path = env.expand_home(Path::new(text));
    let folders = spellings(&path);
    let is_folder = path.is_dir() || is_absolute(text);
    let repositories = Vec::from_iter(folders.iter().map(|folder| project_of(folder)));
    let has = |list: &[String], name: &str| list.iter().any(|one| one == name);
    // The first rule that finds anything decides. A name comes before a folder on the disk, since
    // `api` may also be a mere subfolder of where the user is.
    let rules: [&dyn Fn(&Origin) -> bool; 5] = [
        &|origin| *origin.project == folder_of(text),
        &|origin| !is_absolute(text) && ends_with(&origin.project, text),
        &|origin| has(&folders, &origin.project),
        &|origin| has(&folders, &origin.folder),
        &|origin| is_folder && has(&repositories, &origin.project),
    ];
    let mut finds = rules.into_iter().map(projects_where);
    let found = finds.find(|found| !found.is_empty()).unwrap_or_default();

    let message = match Vec::from_iter(&found)[..] {
        [only] => return Ok(only.to_string()),
        [] if path.is_dir() => return Ok(repositories[0].clone()),
        [] => format!(
            "{text} is not a folder, and no project in the history has that name; \
             `cursor-usage report --by project` lists them"
        ),
        _ => format!(
            "{} projects are called {text}: {}. Give more of the path, or repeat --project to \
             take several",
            found.len(),
            listed(found.iter().map(|path| short_path(env, Path::new(path))))
        ),
    };
    bail!(UsageError(message))
}

/// The ways in which a host may have written this folder: with links followed, and as it is.
fn spellings(path: &Path) -> Vec<String> {
    let paths = [dunce::canonicalize(path), std::path::absolute(path)];
    let paths = paths.into_iter().flatten().chain([path.to_owned()]);
    Vec::from_iter(paths.map(|path| folder_of(&path.to_string_lossy())))
}

/// On any system, since a history may come from another.
fn is_absolute(text: &str) -> bool {
    matches!(text.as_bytes(), [b'/' | b'\\', ..] | [_, b':', ..])
}

/// Whether the path's last parts are those of `name`, in either case and with either slash.
fn ends_with(path: &str, name: &str) -> bool {
    let parts = |text: &str| {
        let parts = text.split(['/', '\\']).filter(|part| !part.is_empty());
        Vec::from_iter(parts.map(str::to_lowercase))
    };
    let wanted = parts(name);
    !wanted.is_empty() && parts(path).ends_with(&wanted)
}
