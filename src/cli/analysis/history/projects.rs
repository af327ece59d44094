//! Finds the project that `--project` means, and tells when two machines have the same one.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail};
use cursor_usage::sys::environment::Environment;

use super::Query;
use super::selection::listed;
use crate::cost::{Entry, Origin, folder_of, project_of};
use crate::sys::paths::short_path;
use crate::sys::usage_error::UsageError;

/// The projects and folders of a history.
pub struct Projects<'a> {
    /// One for each folder.
    origins: Vec<&'a Origin>,
    spans_machines: bool,
}

impl<'a> Projects<'a> {
    pub fn of(query: &Query, entries: &'a [Entry]) -> Self {
        let origins = entries.iter().map(|entry| &*entry.origin);
        let by_folder: HashMap<_, _> = origins.map(|origin| (&origin.folder, origin)).collect();
        Self {
            origins: by_folder.into_values().collect(),
            spans_machines: !query.is_local(),
        }
    }

    /// `text` is a folder, such as `.` or `~/code/shop/src`, or the end of a project's path, such
    /// as `shop` or `acme/api`. A name that fits two projects is refused: they may be two clients'.
    ///
    /// One project can have several paths, if the history comes from several machines.
    pub fn find(&self, env: &Environment, text: &str) -> Result<BTreeSet<String>> {
        let path = env.expand_home(Path::new(text));
        let mut found = self.fitting(text, &path);
        if found.is_empty() && path.is_dir() {
            // Nothing was spent there, at least not under this path.
            found.extend(spellings(&path).first().map(|folder| project_of(folder)));
        }
        let Some(first) = found.first() else {
            bail!(UsageError(format!(
                "{text} is not a folder, and no project in the history has that name; \
                 `cursor-usage report --by project` lists them"
            )));
        };
        let mut same = BTreeSet::from([first.clone()]);
        if self.spans_machines {
            same.extend(self.projects_where(&|origin| is_same_below_home(&origin.project, first)));
        }
        if same.is_superset(&found) {
            return Ok(same);
        }
        let paths = listed(found.iter().map(|path| short_path(env, Path::new(path))));
        bail!(UsageError(format!(
            "{} projects are called {text}: {paths}. Give more of the path, or repeat --project \
             to take several",
            found.len()
        )))
    }

    /// The first rule that finds anything decides. A name comes before a folder on the disk, since
    /// `api` may also be a mere subfolder of where the user is.
    fn fitting(&self, text: &str, path: &Path) -> BTreeSet<String> {
        let folders = spellings(path);
        let is_folder = path.is_dir() || path.has_root();
        let repositories = Vec::from_iter(folders.iter().map(|folder| project_of(folder)));
        let has = |list: &[String], name: &str| list.iter().any(|one| one == name);
        let rules: [&dyn Fn(&Origin) -> bool; 5] = [
            &|origin| *origin.project == folder_of(text),
            &|origin| !text.starts_with('/') && ends_with(&origin.project, text),
            &|origin| has(&folders, &origin.project),
            &|origin| has(&folders, &origin.folder),
            &|origin| is_folder && has(&repositories, &origin.project),
        ];
        let mut finds = rules.into_iter().map(|rule| self.projects_where(rule));
        finds.find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn projects_where(&self, fits: &dyn Fn(&Origin) -> bool) -> BTreeSet<String> {
        let fitting = self.origins.iter().filter(|origin| fits(origin));
        fitting.map(|origin| origin.project.to_string()).collect()
    }
}

/// Gives a project one path, where several machines each have it below their own home.
pub fn join_across_machines(entries: &mut [Entry]) {
    let paths = BTreeSet::from_iter(entries.iter().map(|entry| entry.origin.project.clone()));
    let mut first_paths = HashMap::new();
    let mut renamed = HashMap::new();
    for path in &paths {
        let Some(rest) = below_home(path) else {
            continue;
        };
        let first = *first_paths.entry(rest).or_insert(path);
        if first != path {
            renamed.insert(path, first);
        }
    }
    for entry in entries {
        if let Some(&first) = renamed.get(&entry.origin.project) {
            Rc::make_mut(&mut entry.origin).project = first.clone();
        }
    }
}

/// The ways in which a host may have written this folder: with links followed, and as it is.
fn spellings(path: &Path) -> Vec<String> {
    let paths = [dunce::canonicalize(path), std::path::absolute(path)];
    let paths = paths.into_iter().flatten().chain([path.to_owned()]);
    Vec::from_iter(paths.map(|path| folder_of(&path.to_string_lossy())))
}

/// The names in a path from any system.
fn parts(path: &str) -> Vec<&str> {
    Vec::from_iter(path.split(['/', '\\']).filter(|part| !part.is_empty()))
}

/// Whether the path's last parts are those of `name`, in either case.
fn ends_with(path: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let wanted = parts(&name);
    !wanted.is_empty() && parts(&path.to_lowercase()).ends_with(&wanted)
}

/// `/Users/ana/code/shop` on a laptop is `C:\Users\ana\code\shop` on a desktop.
fn is_same_below_home(one: &str, other: &str) -> bool {
    below_home(one).is_some_and(|rest| Some(rest) == below_home(other))
}

fn below_home(path: &str) -> Option<Vec<&str>> {
    let parts = parts(path);
    match &parts[..] {
        ["home" | "Users", _user, rest @ ..] => Some(rest.to_vec()),
        [drive, "Users", _user, rest @ ..] if drive.ends_with(':') => Some(rest.to_vec()),
        _ => None,
    }
}
