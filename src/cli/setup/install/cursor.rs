//! Cursor's files: its hooks, its servers, the rule, and the status line of its command line.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cursor_usage::hosts::cursor::cli_folder;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use serde_json::{Value, json};

use super::entry::{self, Entry};
use super::hooks::{self, Needs};
use super::status_line::{self, Slot};
use super::{Options, Target, predecessor, server};
use crate::setup::changes::{Changes, SharedFile};
use crate::sys::document::{self, Dialect, Document};

const RULE: &str = include_str!("../../../../rules/cursor-usage.mdc");
const MANIFEST: &str = include_str!("../../../../rules/plugin.json");
/// Cursor does not send a rule from `~/.cursor/rules`, but it does send a local plugin's.
const RULE_IN_PLUGIN: &str = "plugins/local/cursor-usage/rules/cursor-usage.mdc";
const MANIFEST_FILE: &str = "plugins/local/cursor-usage/.cursor-plugin/plugin.json";
const RULE_IN_RULES: &str = "rules/cursor-usage.mdc";
const CLI_CONFIG: &str = "cli-config.json";

pub const PLUGINS_MAY_BE_OFF: &str = "On Enterprise, local plugins are off unless an admin allows \
    them, so our rule may not be sent. The hook works without it. To give a project the rule, run \
    `cursor-usage install --host cursor --project .` there.";

pub fn folder(env: &Environment, project: Option<&Path>) -> PathBuf {
    project.unwrap_or(&env.home).join(".cursor")
}

pub fn hooks_file(target: &Target) -> SharedFile {
    // "hooks" itself stays, since Cursor needs it even when it is empty.
    let remove_ours = |document: &Document, before: &Value| {
        entry::remove(document, before, Entry::is_wholly_ours);
    };
    SharedFile::new(target.file("hooks.json"), Dialect::Relaxed, remove_ours)
}

pub fn servers_file(target: &Target) -> SharedFile {
    SharedFile::new(target.file("mcp.json"), Dialect::Relaxed, server::remove)
}

/// The settings of Cursor's command line. The file exists only where that is in use.
pub fn cli_config(env: &Environment) -> SharedFile {
    cli_config_in(&cli_folder(env))
}

fn cli_config_in(folder: &Path) -> SharedFile {
    let remove_ours = |document: &Document, _: &Value| status_line::remove(document);
    SharedFile::new(folder.join(CLI_CONFIG), Dialect::Relaxed, remove_ours)
}

/// An event's list holds the handlers themselves.
pub fn hook_item(handler: Value) -> Value {
    handler
}

/// The place that Cursor sends the rule from.
pub fn rule_file(target: &Target) -> PathBuf {
    match target.project {
        Some(_) => target.file(RULE_IN_RULES),
        None => target.file(RULE_IN_PLUGIN),
    }
}

/// Where 0.1.0 put the rule on Enterprise.
pub fn unsent_rule_file(env: &Environment) -> PathBuf {
    let mut path = folder(env, None);
    path.extend(RULE_IN_RULES.split('/'));
    path
}

/// An ordinary Teams seat can call itself enterprise, so the team's own word comes first.
pub fn is_enterprise(cache: &Cache) -> bool {
    let Some(reading) = &cache.reading else {
        return false;
    };
    match cache.team.as_ref().filter(|team| team.id.is_some()) {
        Some(team) => team.enterprise,
        None => reading.membership.as_deref() == Some("enterprise"),
    }
}

pub fn install(changes: &mut Changes, target: &Target, options: Options) -> Result<()> {
    add_hooks(changes, target, options)?;
    let replaces_a_server = predecessor::replace_server(changes, target)?;
    if !replaces_a_server {
        server::install(changes, target, options.mcp)?;
    }
    changes.write_own(&rule_file(target), "rule", RULE)?;
    predecessor::point_out_rule(changes, target);
    if target.project.is_none() {
        changes.write_own(&target.file(MANIFEST_FILE), "plugin", MANIFEST)?;
        changes.remove_own(&unsent_rule_file(target.env), "rule", RULE)?;
        // It is an extra, so a file that we cannot edit stops nothing.
        if let Err(error) = add_status_line(changes, target) {
            changes.note(format!("The status line was left out: {error:#}."));
        }
    }
    Ok(())
}

fn add_hooks(changes: &mut Changes, target: &Target, options: Options) -> Result<()> {
    let mut replaced = false;
    let clear = |document: &Document| {
        replaced = predecessor::remove_hook(document);
        Ok(())
    };
    let add = |document: &Document, before: &Value| {
        // Cursor drops a file that has no version.
        let root = document.root();
        if root.get("version").is_none() {
            root.insert(0, "version", document::input(&json!(1)));
        }
        let needs = Needs::of(target, document, options.every_tool);
        hooks::install(document, before, target, &needs)
    };
    changes.clear_and_merge(&hooks_file(target), "hooks", clear, add)?;
    if replaced {
        changes.note("Replaced cursor-usage-optimizer's hook with ours.");
        predecessor::remove_scripts(changes, target)?;
    }
    Ok(())
}

fn add_status_line(changes: &mut Changes, target: &Target) -> Result<()> {
    let file = cli_config(target.env);
    if !file.path.exists() {
        return Ok(());
    }
    changes.merge(&file, "status line", |document, _| {
        status_line::add(document, target)
    })?;
    if Slot::of(&changes.document_after(&file)?) == Slot::Theirs {
        changes.note("Cursor's CLI has a status line of yours, so ours was left out.");
    }
    Ok(())
}

/// Gives the outcome for each file, so that one that is broken does not stop the rest.
pub fn uninstall(changes: &mut Changes, target: &Target) -> Vec<Result<()>> {
    let mut outcomes = vec![changes.remove_own(&target.file(RULE_IN_RULES), "rule", RULE)];
    if target.project.is_none() {
        outcomes.extend([
            changes.remove_own(&target.file(RULE_IN_PLUGIN), "rule", RULE),
            changes.remove_own(&target.file(MANIFEST_FILE), "plugin", MANIFEST),
            changes.unmerge(&cli_config(target.env), "status line"),
            // 0.1.0 looked only here.
            changes.unmerge(&cli_config_in(&target.folder), "status line"),
        ]);
    }
    outcomes
}
