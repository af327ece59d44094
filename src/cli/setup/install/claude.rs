//! Claude Code's files: its settings with the hooks and the status line, its servers, the skill.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::hosts::claude::config_folders;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::CLI;
use semver::Version;
use serde_json::{Value, json};

use super::entry::{self, Entry};
use super::hooks::{self, Needs};
use super::status_line::{self, Slot};
use super::{Options, Target, server};
use crate::setup::changes::{Changes, SharedFile};
use crate::sys::document::{Dialect, Document};
use crate::sys::shell::{self, Shell};
use crate::sys::subprocess;

const SKILL: &str = include_str!("../../../../rules/cost-track/SKILL.md");
const SKILL_NAME: &str = "/cost-track skill";
const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// `.claude.json` holds each project's history too, and grows without end.
const STATE_FILE_LIMIT: u64 = 512 << 20;

/// Earlier versions never fire `PostToolBatch`, so no budget could end their turns with it.
/// Those before 2.1.101 even drop a settings file that names an event which they do not know.
const HAS_NEWER_EVENTS: Version = Version::new(2, 1, 118);
/// The events that an earlier version may not know.
pub const NEWER_EVENTS: [&str; 2] = ["PostToolBatch", "StopFailure"];
pub const TOO_OLD: &str = "Your Claude Code is older than 2.1.118, so it gets only the older \
    events, and a budget cannot stop a loop of failing tools. Update it, then run `cursor-usage \
    install` again.";

/// Folders are given as the user spelled them where that is known, since a receipt is found by
/// its file's path.
pub fn folders(env: &Environment, project: Option<&Path>) -> Vec<PathBuf> {
    let usual = project.unwrap_or(&env.home).join(".claude");
    match env.path_variable(CONFIG_VARIABLE) {
        Some(_) if project.is_some() => vec![usual],
        Some(named) if is_one_folder(&named) => vec![named],
        Some(_) => {
            let spelled = |folder: PathBuf| {
                let is_usual = shell::is_same_file(&folder, &usual);
                if is_usual { usual.clone() } else { folder }
            };
            config_folders(env).into_iter().map(spelled).collect()
        }
        None => vec![usual],
    }
}

/// The variable may also hold several folders, with commas.
fn is_one_folder(named: &Path) -> bool {
    named.exists() || !named.to_string_lossy().contains(',')
}

/// One comment makes Claude Code drop the whole file, so it must be strict JSON.
pub fn hooks_file(target: &Target) -> SharedFile {
    let remove_ours = |document: &Document, before: &Value| {
        status_line::remove(document);
        let removed_any = entry::remove(document, before, Entry::is_wholly_ours);
        if removed_any && before.get("hooks").is_none() {
            document.remove_if_bare(&["hooks"]);
        }
    };
    SharedFile::new(target.file("settings.json"), Dialect::Strict, remove_ours)
}

pub fn servers_file(target: &Target) -> SharedFile {
    let env = target.env;
    let is_usual = target.folder == env.home.join(".claude");
    let is_named = env.path_variable(CONFIG_VARIABLE).as_ref() == Some(&target.folder);
    let path = match target.project {
        Some(project) => project.join(".mcp.json"),
        None if is_usual && !is_named => env.home.join(".claude.json"),
        None => target.file(".claude.json"),
    };
    SharedFile {
        size_limit: STATE_FILE_LIMIT,
        ..SharedFile::new(path, Dialect::Strict, server::remove)
    }
}

pub fn skill_file(target: &Target) -> PathBuf {
    target.file("skills/cost-track/SKILL.md")
}

/// An event's list holds groups of handlers, and each handler has a type.
pub fn hook_item(handler: Value) -> Value {
    let mut typed = json!({"type": "command"});
    for (key, value) in handler.as_object().into_iter().flatten() {
        typed[key] = value.clone();
    }
    json!({"hooks": [typed]})
}

/// Whether the `claude` on the PATH lacks one of the newer events.
pub fn is_too_old(env: &Environment) -> bool {
    let version = || {
        let program = which::which_in("claude", env.variable("PATH"), &env.home).ok()?;
        let mut command = Command::new(program);
        let said = subprocess::output(command.arg("--version"), b"", Duration::from_secs(10));
        Version::parse(said.ok()?.split_whitespace().next()?).ok()
    };
    version().is_some_and(|version| version < HAS_NEWER_EVENTS)
}

pub fn install(changes: &mut Changes, target: &Target, options: Options) -> Result<()> {
    let file = hooks_file(target);
    let needs = Needs::of(target, &file.open()?, options.every_tool);
    if target.project.is_some() {
        changes.merge(&file, "hooks", |document, before| {
            hooks::install(document, before, target, &needs)
        })?;
    } else {
        let leaves_their_line =
            !options.wrap_status_line && Slot::of(&file.open()?) == Slot::Theirs;
        let what = if leaves_their_line {
            "hooks"
        } else {
            "hooks, status line"
        };
        changes.merge(&file, what, |document, before| {
            hooks::install(document, before, target, &needs)?;
            if options.wrap_status_line {
                status_line::wrap(document, target)?;
            }
            status_line::add(document, target)
        })?;
        if Slot::of(&changes.document_after(&file)?) == Slot::Theirs {
            changes.note(status_line::NOT_WRAPPED);
        }
    }
    if needs.old_host {
        changes.note(TOO_OLD);
    }
    server::install(changes, target, options.mcp)?;
    changes.write_own(&skill_file(target), SKILL_NAME, &skill(target)?)
}

/// Gives the outcome for each file, so that one that is broken does not stop the rest.
pub fn uninstall(changes: &mut Changes, target: &Target) -> Vec<Result<()>> {
    // With one of our programs missing, the receipt still knows the file.
    let content = skill(target).unwrap_or_default();
    vec![changes.remove_own(&skill_file(target), SKILL_NAME, &content)]
}

/// The skill, with our program's path: the agent's shell may not have it on its PATH.
fn skill(target: &Target) -> Result<String> {
    let program = shell::quote(&target.program(CLI)?, Shell::Posix);
    let mut skill = SKILL.to_owned();
    for before_a_command in ["`", "Bash("] {
        let bare = format!("{before_a_command}{CLI} ");
        skill = skill.replace(&bare, &format!("{before_a_command}{program} "));
    }
    Ok(skill)
}

/// Whether the user has a status line of their own, which keeps the limits from us.
pub fn can_wrap_status_line(target: &Target) -> bool {
    let reports_limits = match target.host {
        Host::Cursor => false,
        Host::Claude => target.project.is_none(),
    };
    let settings = target.hooks_file().open();
    reports_limits && settings.is_ok_and(|settings| Slot::of(&settings) == Slot::Theirs)
}
