//! Working out what `install` and `uninstall` change in a host's configuration.
//!
//! What differs between the hosts is in `cursor.rs` and `claude.rs`.

pub mod claude;
pub mod cursor;
pub mod entry;
pub mod hooks;
pub mod predecessor;
pub mod server;
pub mod status_line;
mod target;

use std::path::PathBuf;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::OwnFolder;
use cursor_usage::sys::programs::HOOK;

use self::entry::Entry;
use self::hooks::Needs;
pub use self::target::Target;
use super::changes::{self, Changes, Receipt, SharedFile};
use super::loaders;
use crate::refresh::hosts::to_show;
use crate::refresh::pruning;
use crate::sys::paths::short_path;
use crate::sys::shell;

#[derive(Clone, Copy)]
pub struct Options {
    pub mcp: bool,
    pub every_tool: bool,
    pub wrap_status_line: bool,
}

/// The host that was named, else each one in use, else Cursor.
pub fn hosts(env: &Environment, named: Option<Host>) -> Vec<Host> {
    named.map_or_else(|| to_show(env, Host::Cursor), |host| vec![host])
}

pub fn installation<'a>(target: &Target<'a>, options: Options) -> Result<Changes<'a>> {
    let mut changes = Changes::new(target.env);
    match target.host {
        Host::Cursor => cursor::install(&mut changes, target, options)?,
        Host::Claude => claude::install(&mut changes, target, options)?,
    }
    let text = changes.document_after(&target.hooks_file())?.text();
    if let Some(flaw) = why_no_hook_loads(target, &text) {
        changes.note(flaw + ".");
    }
    Ok(changes)
}

/// Takes out all that it can. Files that it cannot edit are named in `failures`.
pub fn removal<'a>(env: &'a Environment, targets: &[Target<'a>]) -> Changes<'a> {
    let mut changes = Changes::new(env);
    for target in targets {
        let file = target.hooks_file();
        let mut outcomes = vec![
            changes.unmerge(&file, "hooks"),
            server::uninstall(&mut changes, target),
        ];
        outcomes.extend(match target.host {
            Host::Cursor => cursor::uninstall(&mut changes, target),
            Host::Claude => claude::uninstall(&mut changes, target),
        });
        let errors = outcomes.into_iter().filter_map(Result::err);
        changes
            .failures
            .extend(errors.map(|error| format!("{error:#}")));
        if changes.failures.is_empty() {
            note_chained_commands(&mut changes, target);
        }
    }
    changes
}

fn note_chained_commands(changes: &mut Changes, target: &Target) {
    let file = target.hooks_file();
    let Ok(left) = changes.document_after(&file) else {
        return;
    };
    let mut entries = Entry::all(&left);
    entries.extend(status_line::entry(&left));
    for entry in entries {
        if entry.command().contains(HOOK) && !entry.runs_nothing_else() {
            changes.note(format!(
                "A command of yours under {} in {} names {HOOK} too, so it was left for you to edit.",
                entry.event,
                short_path(target.env, &file.path)
            ));
        }
    }
}

/// Brings the user's hook entries into line with this version and with the budgets, wherever we
/// are installed. Gives a sentence for each file that changed.
pub fn follow_budgets(env: &Environment) -> Result<Vec<String>> {
    // Every target is tried before an error is given.
    let outcomes = Vec::from_iter(Target::all(env, &Host::ALL, None).iter().map(follow));
    outcomes.into_iter().filter_map(Result::transpose).collect()
}

fn follow(target: &Target) -> Result<Option<String>> {
    let plan = || {
        let mut changes = Changes::new(target.env);
        update_entries(&mut changes, target)?;
        Ok(changes)
    };
    // Most calls have nothing to do, and those should not take the lock.
    if plan()?.is_empty() {
        return Ok(None);
    }
    changes::apply(target.env, plan)?;
    let file = short_path(target.env, &target.hooks_file().path);
    Ok(Some(format!("Updated our hook entries in {file}.")))
}

/// New entries run the same copy of the hook as those that are there.
fn update_entries(changes: &mut Changes, target: &Target) -> Result<()> {
    let file = target.hooks_file();
    if !file.mentions_us() {
        return Ok(());
    }
    changes.merge(&file, "hooks", |document, before| {
        let Some(installed) = Entry::ours(document).pop() else {
            return Ok(());
        };
        let hook = shell::expanded(&installed.program(), &target.env.home);
        let hook = shell::slashed(&hook.to_string_lossy(), target.env.platform);
        let needs = Needs::of(target, document, false);
        hooks::update(document, before, target, &needs, &hook)
    })
}

pub fn is_installed(target: &Target) -> bool {
    let document = target.hooks_file().open();
    document.is_ok_and(|document| !Entry::ours(&document).is_empty())
}

/// The files that we put the hook into and that still have it, other than the user's own for each
/// host: those of projects, and of other Claude Code accounts.
pub fn hooks_elsewhere(env: &Environment) -> Vec<PathBuf> {
    let own = Target::all(env, &Host::ALL, None);
    let is_own = |path: &PathBuf| own.iter().any(|target| path.starts_with(&target.folder));
    let receipts = pruning::our_files(env, OwnFolder::Receipts);
    let paths = receipts.iter().filter_map(|file| Receipt::read(file).path);
    Vec::from_iter(paths.filter(|path| !is_own(path) && files::contains(path, HOOK)))
}

/// `settings.json` of each Claude Code configuration folder.
pub fn claude_settings(env: &Environment) -> Vec<SharedFile> {
    let targets = Target::all(env, &[Host::Claude], None);
    targets.iter().map(Target::hooks_file).collect()
}

/// Why the host would drop the target's hooks file, if it had this text.
pub fn why_no_hook_loads(target: &Target, text: &str) -> Option<String> {
    let flaw = loaders::flaw(target.host, text)?;
    let file = short_path(target.env, &target.hooks_file().path);
    Some(format!(
        "{} may load no hook from {file}: {flaw}",
        target.host
    ))
}
