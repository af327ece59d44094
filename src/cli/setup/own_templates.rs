//! The user's own copies of the templates: listing them, making them, and trusting a project's.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cursor_usage::settings::{Settings, TRUSTED_PROJECTS};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};
use cursor_usage::sys::paths::OwnFolder;
use cursor_usage::templates::{Lookup, PROJECT_FOLDER, Template};
use serde_json::Value;

use crate::sys::settings::store;

/// Which version of a template is in use.
pub struct InUse {
    pub name: &'static str,
    /// The user's copy, or why it cannot be used.
    pub own: Result<Option<PathBuf>>,
}

pub fn in_use(env: &Environment, settings: &Settings, project: &Path) -> Vec<InUse> {
    let lookup = Lookup::new(env, settings, Some(project));
    let find = |template: &Template| {
        let name = template.file_name();
        let own = lookup.find(name).map(|found| found.map(|(path, _)| path));
        InUse { name, own }
    };
    Template::ALL.iter().map(find).collect()
}

pub struct Ejected {
    pub path: PathBuf,
    /// False if a file was there already. It is never replaced.
    pub is_new: bool,
}

/// Copies a built-in template into a project, or else into our own folder.
pub fn eject(env: &Environment, template: Template, project: Option<&Path>) -> Result<Ejected> {
    let (folder, kind) = match project {
        Some(project) => (project.join(PROJECT_FOLDER), Kind::Shared),
        None => (env.subfolder(OwnFolder::Templates), Kind::Private),
    };
    let path = folder.join(template.file_name());
    let is_new = path.symlink_metadata().is_err();
    if is_new {
        files::replace(&path, template.built_in().as_bytes(), kind)?;
    }
    Ok(Ejected { path, is_new })
}

pub fn set_trust(env: &Environment, project: &Path, is_trusted: bool) -> Result<()> {
    // The hook compares what `canonicalize` gives it.
    let project = serde_json::to_value(project.canonicalize()?)?;
    store::edit(env, |store| {
        let mut trusted = store.list(TRUSTED_PROJECTS);
        trusted.retain(|other| *other != project);
        if is_trusted {
            trusted.push(project.clone());
        }
        store.set(TRUSTED_PROJECTS, Value::Array(trusted));
        Ok(())
    })
}
