//! Working out what `install` and `uninstall` change in a host's configuration.

pub mod hooks;
pub mod loader;
pub mod predecessor;
pub mod purge;
pub mod rule;
pub mod server;
mod status_line;
mod target;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::programs::HOOK;
use serde_json::Value;

pub use self::target::Target;
pub use super::changes::{self, apply};
use super::changes::{Changes, SharedFile};
use crate::sys::document::{Dialect, Document};
use crate::sys::paths::short_path;
use crate::sys::server_entry;

#[derive(Clone, Copy)]
pub struct Options {
    pub mcp: bool,
    pub every_tool: bool,
    /// `None` where the plan is not known.
    pub enterprise: Option<bool>,
}

/// `settings.json` of each Claude Code configuration folder.
pub fn claude_settings(env: &Environment) -> Vec<SharedFile> {
    vec![hooks_file(&Target::user(env, Host::Claude))]
}

/// Brings the installed entries into line with the budgets, and says what that changed.
pub fn follow_budgets(_env: &Environment) -> Result<Vec<String>> {
    // No entry depends on a budget yet.
    Ok(Vec::new())
}

pub fn installation<'a>(target: &Target<'a>, options: Options) -> Result<Changes<'a>> {
    let mut changes = Changes::new(target.env);
    let (cursor, for_user) = (target.host == Host::Cursor, target.project.is_none());
    let (mut old_hook, mut status_line) = (false, true);
    let hooks_file = hooks_file(target);
    changes.clear_and_merge(
        &hooks_file,
        if !cursor && for_user {
            "hooks, status line"
        } else {
            "hooks"
        },
        |document| {
            old_hook = cursor && hooks::remove(document, &Value::Null, predecessor::is_hook);
            Ok(())
        },
        |document| {
            hooks::add(document, target, options.every_tool)?;
            if !cursor && for_user {
                status_line = status_line::add(document, target)?;
            }
            Ok(())
        },
    )?;
    if old_hook {
        changes
            .notes
            .push("Replaced cursor-usage-optimizer's hook with ours.".into());
        predecessor::remove_scripts(&mut changes, target)?;
    }
    add_server(&mut changes, target, options.mcp)?;
    rule::place(&mut changes, target, Some(options))?;

    if cursor {
        predecessor::remove_rule(&mut changes, target)?;
        // The file exists only where Cursor's CLI is in use.
        if let Some(file) = cli_config(target).filter(|file| file.path.exists()) {
            let add = |document: &Document| {
                status_line::add(document, target).map(|ours| status_line = ours)
            };
            changes.merge(&file, "status line", add)?;
        }
        let merged = changes
            .files
            .iter()
            .find(|change| change.path == hooks_file.path);
        let text = merged
            .and_then(|change| change.after.clone())
            .or(hooks_file.read()?);
        if let Some(flaw) = loader::flaw(&text.unwrap_or_default()) {
            let path = short_path(target.env, &hooks_file.path);
            changes
                .notes
                .push(format!("Cursor may load no hook from {path}: {flaw}."));
        }
    }
    if !status_line {
        changes.notes.push(format!(
            "You have a status line, so ours was left out. To show both, pipe its input to `{HOOK} statusline` too."
        ));
    }
    Ok(changes)
}

/// Adds the server if asked to, and otherwise keeps one that is there working.
fn add_server(changes: &mut Changes, target: &Target, asked: bool) -> Result<()> {
    let file = servers_file(target);
    let present = || -> Result<bool> {
        let document = file.parse(file.read()?.as_deref())?;
        let old = target.host == Host::Cursor
            && !server::find(&document, server_entry::is_predecessor).is_empty();
        Ok(old || !server::ours(&document).is_empty())
    };
    if !asked && !present().unwrap_or(false) {
        return Ok(());
    }
    let mut carried = None;
    let replace = |document: &Document| {
        if target.host == Host::Cursor {
            carried = predecessor::replace_server(document, target)?;
        }
        Ok(())
    };
    changes.clear_and_merge(&file, "MCP server", replace, |document| {
        server::add(document, target)
    })?;
    if let Some(settings) = carried {
        let saved = settings
            .iter()
            .map(|(key, choice)| format!(" {} is saved as {choice}.", key.name()));
        changes.notes.push(format!(
            "Replaced cursor-usage-optimizer's server with ours.{}",
            String::from_iter(saved)
        ));
        changes.settings = settings;
        changes.notes.extend(target.project.map(|_| {
            "Variables in a project's entry reach only the server. For the hook too, use `cursor-usage config`.".into()
        }));
    }
    Ok(())
}

pub fn removal<'a>(env: &'a Environment, targets: &[Target<'a>]) -> Result<Changes<'a>> {
    let mut changes = Changes::new(env);
    for target in targets {
        changes.unmerge(&hooks_file(target), "hooks")?;
        changes.unmerge(&servers_file(target), "MCP server")?;
        cli_config(target)
            .iter()
            .try_for_each(|file| changes.unmerge(file, "status line"))?;
        rule::place(&mut changes, target, None)?;
    }
    Ok(changes)
}

/// The target's hooks file as it stands.
pub fn hooks_document(target: &Target) -> Result<Document> {
    let file = hooks_file(target);
    file.parse(file.read()?.as_deref())
}

pub fn is_installed(target: &Target) -> bool {
    hooks_document(target).is_ok_and(|document| !hooks::ours(&document).is_empty())
}

/// Also where the file is too broken to tell what it holds.
pub fn mentions_us(target: &Target) -> bool {
    files::read_text(&target.hooks_file(), files::CONFIG_LIMIT)
        .is_ok_and(|text| text.is_some_and(|text| text.contains(HOOK)))
}

fn hooks_file(target: &Target) -> SharedFile {
    let strip: fn(&Document, &Value) = match target.host {
        // Cursor needs "hooks" even when it is empty.
        Host::Cursor => |document, before| {
            hooks::remove(document, before, hooks::is_ours);
        },
        Host::Claude => |document, before| {
            status_line::remove(document);
            if hooks::remove(document, before, hooks::is_ours) && before.get("hooks").is_none() {
                document.remove_if_bare(&["hooks"]);
            }
        },
    };
    SharedFile::new(target.hooks_file(), dialect(target), strip)
}

pub fn servers_file(target: &Target) -> SharedFile {
    SharedFile::new(target.servers_file(), dialect(target), server::remove)
}

fn cli_config(target: &Target) -> Option<SharedFile> {
    let strip = |document: &Document, _: &Value| status_line::remove(document);
    let file = SharedFile::new(target.file("cli-config.json"), Dialect::Relaxed, strip);
    (target.host == Host::Cursor && target.project.is_none()).then_some(file)
}

/// One comment disables the whole of a Claude Code file, permissions included.
fn dialect(target: &Target) -> Dialect {
    if target.host == Host::Claude {
        Dialect::Strict
    } else {
        Dialect::Relaxed
    }
}
