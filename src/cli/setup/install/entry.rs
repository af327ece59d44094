//! An entry in a host's file that runs a command: finding ours, and taking it out.

use cursor_usage::sys::programs::HOOK;
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::Value;

use super::Target;
use crate::sys::document::{self, Document, objects};
use crate::sys::shell::{self, Shell};

/// A project's hook. It is silent for a teammate who lacks the program.
///
/// It must be one simple command, since Cursor may put a here-document at its end. `cat` takes the
/// payload, so that the host is not left writing into a closed pipe.
pub const THROUGH_SH: &str = "sh -c 'command -v cursor-usage-hook >/dev/null && \
    exec cursor-usage-hook; cat >/dev/null; echo {}'";
/// The same where a teammate's shell may be PowerShell, which has no `sh` on its PATH. Whoever
/// shares a repository has git, and on every system git runs an alias in an `sh` that it brings.
pub const THROUGH_GIT: &str = "git -c 'alias.usage-hook=!command -v cursor-usage-hook >/dev/null \
    && exec cursor-usage-hook; cat >/dev/null; echo {}' usage-hook";

/// An object with a `command`.
#[derive(Clone)]
pub struct Entry {
    /// The event or the key that it stands under.
    pub event: String,
    pub object: CstObject,
}

impl Entry {
    /// Every hook in the file.
    pub fn all(document: &Document) -> Vec<Self> {
        let mut entries = Vec::new();
        let events = document.root().object_value("hooks");
        for list in events.iter().flat_map(CstObject::properties) {
            let event = list.decoded_name().unwrap_or_default();
            entries.extend(handlers(list.array_value()).into_iter().map(|object| Self {
                event: event.clone(),
                object,
            }));
        }
        entries
    }

    /// The hooks that run our program.
    pub fn ours(document: &Document) -> Vec<Self> {
        let mut entries = Self::all(document);
        entries.retain(Self::runs_our_hook);
        entries
    }

    pub fn command(&self) -> String {
        document::text_member(&self.object, "command")
    }

    pub fn set_command(&self, command: &str) {
        document::set(&self.object, "command", &command.into());
    }

    /// With `args`, Claude Code starts the command itself, so it is a path with no quotes.
    pub fn needs_no_shell(&self) -> bool {
        self.object.get("args").is_some()
    }

    /// The first program that it runs.
    pub fn program(&self) -> String {
        match self.command() {
            _ if self.has_project_command() => HOOK.into(),
            command if self.needs_no_shell() => command,
            command => shell::program(&command).map_or(String::new(), |word| word.text),
        }
    }

    /// Whether the command is exactly one of those that we write into a project.
    pub fn has_project_command(&self) -> bool {
        [HOOK, THROUGH_SH, THROUGH_GIT].contains(&self.command().as_str())
    }

    pub fn runs_our_hook(&self) -> bool {
        shell::is_program(&self.program(), HOOK)
    }

    /// False for `cursor-usage-hook && ./audit.sh`, which is the user's to change.
    pub fn runs_nothing_else(&self) -> bool {
        self.needs_no_shell() || shell::is_single(&self.command())
    }

    pub fn is_wholly_ours(&self) -> bool {
        self.runs_our_hook() && self.runs_nothing_else()
    }

    /// Changes the program's path and nothing else, so that the user's edits stay.
    pub fn point_at(&self, path: &str, shell: Shell, target: &Target) {
        let mut command = self.command();
        let is_there = shell::leads_to(&self.program(), path, &target.env.home);
        if self.needs_no_shell() {
            if !is_there {
                self.set_command(path);
            }
        } else if let Some(word) = shell::program(&command) {
            let cannot_run = shell == Shell::Either && command.starts_with('\'');
            if !is_there || cannot_run {
                command.replace_range(word.range, &shell::quote(path, shell));
                self.set_command(&command);
            }
        }
    }

    /// The entry, or the group around it if that holds nothing else.
    fn with_its_group(&self) -> CstObject {
        let holds_only_this = |group: &CstObject| {
            group.array_value("hooks").is_some_and(|list| {
                let has_comment = list.children().iter().any(|part| part.is_comment());
                list.elements().len() == 1 && !has_comment
            })
        };
        let around = self.object.ancestors().find_map(|outer| outer.as_object());
        around
            .filter(holds_only_this)
            .unwrap_or(self.object.clone())
    }
}

/// Cursor's lists are flat. Claude Code's hold groups, which hold the entries.
fn handlers(list: Option<CstArray>) -> Vec<CstObject> {
    let inside = |item: CstObject| match item.array_value("hooks") {
        Some(group) => objects(Some(group)),
        None => vec![item],
    };
    objects(list).into_iter().flat_map(inside).collect()
}

/// Removes the hooks that match, and says whether there were any. An event's list goes too if that
/// empties it, unless the file had it `before` we came.
pub fn remove(document: &Document, before: &Value, matches: impl Fn(&Entry) -> bool) -> bool {
    let mut removed_any = false;
    // Each removal can rebuild the document, so the search starts again.
    while let Some(entry) = Entry::all(document).into_iter().find(&matches) {
        document.remove(entry.with_its_group().into());
        if before["hooks"].get(&entry.event).is_none() {
            document.remove_if_bare(&["hooks", &entry.event]);
        }
        removed_any = true;
    }
    removed_any
}
