//! Cursor's rule and Claude Code's skill: one copy, where the host really loads it.

use std::path::PathBuf;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::programs::CLI;

use super::changes::Changes;
use super::{Options, Target};
use crate::sys::shell;

const RULE: &str = include_str!("../../../../rules/cursor-usage.mdc");
const MANIFEST: &str = include_str!("../../../../rules/plugin.json");
const SKILL: &str = include_str!("../../../../rules/cost-track/SKILL.md");
const PLUGIN: &str = "plugins/local/cursor-usage";

pub fn in_plugin(target: &Target) -> PathBuf {
    target.file(&format!("{PLUGIN}/rules/cursor-usage.mdc"))
}

pub fn in_rules(target: &Target) -> PathBuf {
    target.file("rules/cursor-usage.mdc")
}

pub fn skill(target: &Target) -> PathBuf {
    target.file("skills/cost-track/SKILL.md")
}

/// Whether local plugins are likely to be off. An ordinary Teams seat can call itself enterprise,
/// so the team's own word comes first.
pub fn is_enterprise(cache: &Cache) -> Option<bool> {
    let named = cache.reading.as_ref()?.membership.as_deref() == Some("enterprise");
    Some(
        cache
            .team
            .as_ref()
            .filter(|team| team.id.is_some())
            .map_or(named, |team| team.enterprise),
    )
}

/// Without options, removes every copy.
pub fn place(changes: &mut Changes, target: &Target, options: Option<Options>) -> Result<()> {
    let installing = options.is_some();
    if target.host == Host::Claude {
        // The agent's shell may not have our folder on its PATH.
        let program = shell::quote(&target.program(CLI)?, target.shell());
        let content = ["track", "report"]
            .iter()
            .fold(SKILL.to_owned(), |skill, verb| {
                skill.replace(&format!("{CLI} {verb}"), &format!("{program} {verb}"))
            });
        return own(
            changes,
            &skill(target),
            "/cost-track skill",
            &content,
            installing,
        );
    }
    // Cursor reads ~/.cursor/rules only for projects below the home folder; a plugin applies anywhere.
    let enterprise = options
        .and_then(|options| options.enterprise)
        .unwrap_or_else(|| in_rules(target).exists());
    let as_plugin = target.project.is_none() && !enterprise;
    own(
        changes,
        &in_rules(target),
        "rule",
        RULE,
        installing && !as_plugin,
    )?;
    own(
        changes,
        &in_plugin(target),
        "rule",
        RULE,
        installing && as_plugin,
    )?;
    let manifest = target.file(&format!("{PLUGIN}/.cursor-plugin/plugin.json"));
    own(
        changes,
        &manifest,
        "plugin",
        MANIFEST,
        installing && as_plugin,
    )
}

fn own(
    changes: &mut Changes,
    path: &std::path::Path,
    what: &str,
    text: &str,
    wanted: bool,
) -> Result<()> {
    if wanted {
        changes.write_own(path, what, text)
    } else {
        changes.remove_own(path, what, text)
    }
}
