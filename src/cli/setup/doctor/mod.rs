//! Checking that an installation works, with the fix for each problem.

mod claude;
mod cursor;
mod hooks;
mod own_files;
pub mod probe;
mod servers;
pub mod templates;

use std::path::Path;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::programs::HOOK;
use serde::Serialize;

use super::install::{self, Target};
use crate::refresh::hosts::in_use;
use crate::sys::paths::short_path;
use crate::sys::settings;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Worth knowing, with nothing to do.
    Note,
    /// The user is missing something, which may be what they chose.
    Warning,
    Problem,
}

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub health: Health,
    /// For a problem this ends with the fix.
    pub detail: String,
}

#[derive(Default)]
pub struct Checks(pub Vec<Check>);

/// Checks the named host, or each one in use.
pub fn run(env: &Environment, named: Option<Host>, project: Option<&Path>) -> Checks {
    let here = std::env::current_dir().unwrap_or_default();
    let workspace = project.unwrap_or(&here);
    let (settings, problems) = settings::layers(env).settings();
    let mut checks = Checks::default();
    own_files::check(&mut checks, env, &settings, &problems, workspace);

    let targets = targets(env, named, project, &here);
    let any_is_installed = targets.iter().any(names_our_hook);
    for of_one_host in targets.chunk_by(|one, next| one.host == next.host) {
        let host = of_one_host[0].host;
        let has_budget = settings.has_budget(host);
        if any_is_installed && !has_budget && !of_one_host.iter().any(names_our_hook) {
            // The user may have chosen the other host alone.
            let fix = of_one_host[0].install_command();
            let detail = format!("not installed; to cover it too, run `{fix}`");
            checks.push(&format!("{host} hooks"), Health::Warning, detail);
            continue;
        }
        match host {
            // With settings that are wrong the plan cannot be read, and that has been said.
            Host::Cursor if !problems.is_empty() => {}
            Host::Cursor => cursor::check_plan(&mut checks, env),
            Host::Claude => claude::check_tracking(&mut checks, env),
        }
        for target in of_one_host {
            check_target(&mut checks, target, workspace);
        }
    }
    if problems.is_empty() && !settings.budgets.is_empty() {
        own_files::check_budgets(&mut checks, env, named);
    }
    checks
}

/// The user's own folders of each host in use. A host that has our hook only in this folder's
/// project is checked there.
fn targets<'a>(
    env: &'a Environment,
    named: Option<Host>,
    project: Option<&'a Path>,
    here: &'a Path,
) -> Vec<Target<'a>> {
    let in_use = in_use(env);
    let mut targets = Vec::new();
    for host in named.map_or(Host::ALL.to_vec(), |host| vec![host]) {
        let own = Target::all(env, &[host], project);
        let shared = Target::new(env, host, project.or(Some(here)));
        if names_our_hook(&shared) && !own.iter().any(names_our_hook) {
            targets.push(shared);
        } else if in_use.contains(&host) || names_our_hook(&shared) {
            targets.extend(own);
        }
    }
    if targets.is_empty() {
        return Target::all(env, &install::hosts(env, named), project);
    }
    targets
}

/// Also where the file is too broken to tell what it holds.
fn names_our_hook(target: &Target) -> bool {
    files::contains(&target.hooks_file().path, HOOK)
}

fn check_target(checks: &mut Checks, target: &Target, workspace: &Path) {
    let Some(document) = hooks::check(checks, target) else {
        return;
    };
    match target.host {
        Host::Cursor => cursor::check_files(checks, target),
        Host::Claude => claude::check_files(checks, target, &document, workspace),
    }
    servers::check(checks, target);
}

impl Checks {
    pub fn are_healthy(&self) -> bool {
        !self.has(Health::Problem)
    }

    pub fn has(&self, health: Health) -> bool {
        self.0.iter().any(|check| check.health == health)
    }

    fn push(&mut self, name: &str, health: Health, detail: impl Into<String>) {
        self.0.push(Check {
            name: name.into(),
            health,
            detail: detail.into(),
        });
    }

    fn add(&mut self, name: &str, outcome: Result<String>) {
        match outcome {
            Ok(detail) => self.push(name, Health::Ok, detail),
            Err(error) => self.push(name, Health::Problem, format!("{error:#}")),
        }
    }

    /// A problem that installing again puts right.
    fn needs_install(&mut self, name: &str, target: &Target, problem: &str) {
        let detail = format!("{problem}; run `{}`", target.install_command());
        self.push(name, Health::Problem, detail);
    }

    /// Checks that a file of ours is there.
    fn own_file(&mut self, name: &str, target: &Target, path: &Path) {
        if path.exists() {
            self.push(name, Health::Ok, short_path(target.env, path));
        } else {
            self.needs_install(name, target, "it is missing");
        }
    }
}
