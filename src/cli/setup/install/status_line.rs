//! The status line. A host has only one, so we take it when it is free, and share it when asked.
//!
//! A shared line is `<hook> statusline --pass-on | THEIRS`. The host's own shell still runs the
//! user's command on the same input, so the line looks as it did.

use anyhow::{Result, ensure};
use cursor_usage::sys::environment::Platform;
use cursor_usage::sys::programs::{HOOK, PASS_ON};
use serde_json::json;

use super::Target;
use super::entry::Entry;
use crate::sys::document::{self, Document, member};
use crate::sys::shell::{self, Shell};

const KEY: &str = "statusLine";
/// These go around several commands, so that the input reaches them as one. The line break ends
/// any comment.
const GROUP_START: &str = "( ";
const GROUP_END: &str = "\n)";

pub const NOT_WRAPPED: &str = "Claude Code tells its 5-hour and weekly limits only to the status \
    line, and you have your own, so you get no forecast or advice from them. `cursor-usage install \
    --wrap-status-line` reads them and keeps your line looking the same.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Free,
    /// It runs our hook, alone or with the user's command.
    RunsOurs,
    Theirs,
}

impl Slot {
    pub fn of(document: &Document) -> Self {
        let line = member(&document.root(), KEY);
        let command = line["command"].as_str().unwrap_or_default();
        if line.is_null() || line == json!({}) {
            Self::Free
        } else if command.contains(HOOK) {
            Self::RunsOurs
        } else {
            Self::Theirs
        }
    }
}

pub fn entry(document: &Document) -> Option<Entry> {
    Some(Entry {
        event: KEY.into(),
        object: document.root().object_value(KEY)?,
    })
}

/// Fills a free slot, or points our line at this copy of the hook.
pub fn add(document: &Document, target: &Target) -> Result<()> {
    if Slot::of(document) == Slot::Free {
        let line = json!({"type": "command", "command": our_command(target)?});
        document::set(&document.root(), KEY, &line);
    } else if let Some(line) = entry(document).filter(Entry::runs_our_hook) {
        let shell = target.on_windows(Shell::Either);
        line.point_at(&target.program(HOOK)?, shell, target);
    }
    Ok(())
}

/// Puts our hook in front of the user's own command.
pub fn wrap(document: &Document, target: &Target) -> Result<()> {
    let Some(line) = entry(document) else {
        return Ok(());
    };
    let mut theirs = line.command();
    if Slot::of(document) != Slot::Theirs || theirs.trim().is_empty() {
        return Ok(());
    }
    if !shell::is_single(&theirs) {
        // Without Git Bash it runs in PowerShell, which cannot pipe into a group.
        ensure!(
            target.env.platform != Platform::Windows || which::which("git").is_ok(),
            "the status line in {} is several commands, which PowerShell cannot pass input to; \
             move them into a script and try again",
            document.path.display()
        );
        theirs = format!("{GROUP_START}{theirs}{GROUP_END}");
    }
    line.set_command(&format!("{} {PASS_ON} | {theirs}", our_command(target)?));
    Ok(())
}

/// Removes our line, or gives a wrapped one back. A line that the user chained by hand stays.
pub fn remove(document: &Document) {
    let Some(line) = entry(document).filter(Entry::runs_our_hook) else {
        return;
    };
    let command = line.command();
    if let Some((_, theirs)) = command.split_once(&format!(" statusline {PASS_ON} | ")) {
        let grouped = theirs.strip_prefix(GROUP_START);
        let ungrouped = grouped.and_then(|inner| inner.strip_suffix(GROUP_END));
        line.set_command(ungrouped.unwrap_or(theirs));
    } else if line.runs_nothing_else() {
        document.remove_at(&[KEY]);
    }
}

fn our_command(target: &Target) -> Result<String> {
    let hook = shell::quote(&target.program(HOOK)?, target.on_windows(Shell::Either));
    Ok(format!("{hook} statusline"))
}
