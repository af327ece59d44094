//! The checks that only Claude Code needs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cursor_usage::state::spend::TrackingError;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::files;
use cursor_usage::sys::jsonc;

use super::{Checks, Health, hooks};
use crate::cost::prices::Prices;
use crate::ledger::Ledger;
use crate::refresh::tracking::background;
use crate::setup::install::status_line::{self, Slot};
use crate::setup::install::{Target, claude};
use crate::sys::document::Document;
use crate::sys::paths::short_path;

pub fn check_tracking(checks: &mut Checks, env: &Environment) {
    checks.add("cost tracking", tracking(env));
    if let Some(failure) = background::last_failure(env) {
        let detail = format!("the last record did not reach it: {failure}");
        checks.push("AgentDB", Health::Problem, detail);
    }
}

fn tracking(env: &Environment) -> Result<String> {
    Prices::load(env)?;
    Ledger::open(env)?.check_every_page()?;
    if let Some(TrackingError { message }) = TrackingError::load(env) {
        bail!("after the last turn, {message}");
    }
    Ok("the prices and the ledger can be read".into())
}

pub fn check_files(checks: &mut Checks, target: &Target, settings: &Document, workspace: &Path) {
    let env = target.env;
    let managed = managed_files(&managed_folder(env.platform));
    let own = [
        workspace.join(".claude").join("settings.local.json"),
        workspace.join(".claude").join("settings.json"),
        settings.path.clone(),
        Target::user(env, target.host).hooks_file().path,
    ];
    if let Some(why) = why_hooks_are_off(env, &managed, &own) {
        checks.push("Claude Code hooks", Health::Problem, why);
    }
    if target.project.is_none() && Slot::of(settings) == Slot::Theirs {
        checks.push("status line", Health::Warning, status_line::NOT_WRAPPED);
    }
    hooks::check_status_line(checks, target, settings);
    checks.own_file("/cost-track skill", target, &claude::skill_file(target));
}

/// Both lists have the strongest file first. The first file that sets a switch decides it.
fn why_hooks_are_off(env: &Environment, managed: &[PathBuf], own: &[PathBuf]) -> Option<String> {
    const DISABLE: &str = "disableAllHooks";
    let turned_on_by = |switch: &str, files: &[PathBuf]| {
        for file in files {
            let settings = jsonc::read_object(file).unwrap_or_default();
            match settings.get(switch).and_then(|value| value.as_bool()) {
                Some(true) => return Some(short_path(env, file)),
                Some(false) => return None,
                None => {}
            }
        }
        None
    };
    for switch in [DISABLE, "allowManagedHooksOnly"] {
        if let Some(file) = turned_on_by(switch, managed) {
            return Some(format!(
                "{file} sets {switch}, so our hook does not run and no budget is enforced; ask \
                 your admin to allow it"
            ));
        }
    }
    let file = turned_on_by(DISABLE, &[managed, own].concat())?;
    Some(format!(
        "{file} sets {DISABLE}, so our hook does not run and no budget is enforced; remove that"
    ))
}

/// Where an admin puts settings for everyone on the machine.
fn managed_folder(platform: Platform) -> PathBuf {
    PathBuf::from(match platform {
        Platform::Linux => "/etc/claude-code",
        Platform::MacOs => "/Library/Application Support/ClaudeCode",
        Platform::Windows => r"C:\Program Files\ClaudeCode",
    })
}

/// The strongest comes first.
fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let parts = folder.join("managed-settings.d");
    let mut files = files::list(&parts, |name| name.ends_with(".json"));
    files.reverse();
    files.push(folder.join("managed-settings.json"));
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_admins_switch_is_found_and_outranks_the_users() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().to_owned();
        let env = Environment::new(Platform::CURRENT, home, Vec::new(), Default::default());
        let own = [folder.path().join("own.json")];
        let why = |managed: &str, own_text: &str| {
            std::fs::write(folder.path().join("managed-settings.json"), managed).unwrap();
            std::fs::write(&own[0], own_text).unwrap();
            why_hooks_are_off(&env, &managed_files(folder.path()), &own).unwrap_or_default()
        };
        let (on, off) = (
            r#"{"disableAllHooks": true}"#,
            r#"{"disableAllHooks": false}"#,
        );
        assert!(why(on, off).contains("ask your admin"));
        assert!(why(r#"{"allowManagedHooksOnly": true}"#, "{}").contains("ask your admin"));
        assert!(why("{}", on).contains("own.json sets disableAllHooks"));
        assert_eq!(why(off, on), "");
    }
}
