//! Adding our entries to a JSON file that the user and other tools write too, and taking them out.
//!
//! Our edits lie on the user's file in two layers: first `install`'s entries, then any changed
//! settings. Every edit lifts the settings off and puts them back at the end. So each layer can be
//! undone to the byte, in whatever order the commands were run.

use std::path::PathBuf;

use anyhow::Result;
use cursor_usage::sys::files::{self, CONFIG_LIMIT};
use cursor_usage::sys::programs::CLI;
use serde_json::Value;

use super::receipt::{Original, Receipt};
use super::{Change, Changes, Direction, Owner, read, setting};
use crate::refresh::pruning;
use crate::sys::document::{Dialect, Document};

pub struct SharedFile {
    pub path: PathBuf,
    pub dialect: Dialect,
    /// In bytes.
    pub size_limit: u64,
    /// Whether it is where people keep API keys. No copy of such a file outlives `uninstall`.
    pub holds_secrets: bool,
    /// Takes our entries out, given the file's value before we first touched it.
    pub remove_ours: fn(&Document, &Value),
}

impl SharedFile {
    pub fn new(path: PathBuf, dialect: Dialect, remove_ours: fn(&Document, &Value)) -> Self {
        Self {
            path,
            dialect,
            size_limit: CONFIG_LIMIT,
            holds_secrets: false,
            remove_ours,
        }
    }

    pub fn read(&self) -> Result<Option<String>> {
        read(&self.path, self.size_limit)
    }

    /// A missing file counts as an empty object.
    pub fn open(&self) -> Result<Document> {
        self.parse(self.read()?.as_deref())
    }

    pub fn parse(&self, text: Option<&str>) -> Result<Document> {
        Document::parse(text.unwrap_or_default(), &self.path, self.dialect)
    }

    pub(super) fn value_of(&self, text: Option<&str>) -> Value {
        let document = self.parse(text);
        document.map_or(Value::Null, |document| document.value())
    }

    /// Whether our name is anywhere in it. This works on a file that is broken or of any size.
    pub fn mentions_us(&self) -> bool {
        files::contains(&self.path, CLI)
    }
}

/// A shared file in the middle of an edit, with our settings lifted off.
pub(super) struct Draft {
    pub text: Option<String>,
    pub receipt: Receipt,
}

impl Changes<'_> {
    /// Adds our entries. `add` is also given the file's value before we first touched it.
    pub fn merge(
        &mut self,
        file: &SharedFile,
        what: &str,
        add: impl FnOnce(&Document, &Value) -> Result<()>,
    ) -> Result<()> {
        self.clear_and_merge(file, what, |_| Ok(()), add)
    }

    /// The same, after `clear` has taken out something that `uninstall` is not to bring back.
    pub fn clear_and_merge(
        &mut self,
        file: &SharedFile,
        what: &str,
        clear: impl FnOnce(&Document) -> Result<()>,
        add: impl FnOnce(&Document, &Value) -> Result<()>,
    ) -> Result<()> {
        self.edit(file, what, Direction::Adding, |draft| {
            let document = file.parse(draft.text.as_deref())?;
            let untouched = document.text();
            clear(&document)?;
            if document.text() != untouched {
                draft.text = Some(document.text());
            }
            let original = draft.without_entries(file)?;
            add(&document, &file.value_of(original.as_deref()))?;
            let merged = document.text();
            if merged != untouched {
                draft.receipt.before_entries =
                    Original::record(file, original, &merged, &file.remove_ours)?;
                draft.text = Some(merged);
            }
            Ok(())
        })
    }

    /// Takes our entries out.
    pub fn unmerge(&mut self, file: &SharedFile, what: &str) -> Result<()> {
        // A file that never mentions us is none of our business, even if it is broken.
        if !file.mentions_us() {
            return Ok(());
        }
        self.edit(file, what, Direction::Removing, |draft| {
            draft.text = draft.without_entries(file)?;
            draft.receipt.before_entries = Original::default();
            Ok(())
        })
    }

    /// Deletes our copies of a file that holds secrets: its receipt and its backups.
    pub fn forget_copies(&mut self, file: &SharedFile) {
        let mut copies = pruning::backups_of(self.env, &file.path);
        copies.push(Receipt::file(self.env, &file.path));
        for copy in copies {
            if copy.is_file() && !self.leftovers.contains(&copy) {
                self.leftovers.push(copy);
            }
        }
    }

    pub(super) fn edit(
        &mut self,
        file: &SharedFile,
        what: &str,
        direction: Direction,
        change: impl FnOnce(&mut Draft) -> Result<()>,
    ) -> Result<()> {
        let before = file.read()?;
        let mut draft = Draft {
            text: before.clone(),
            receipt: Receipt::load(self.env, &file.path),
        };
        setting::lift_off(file, &mut draft)?;
        let text = draft.text.clone();
        let settings = draft.receipt.settings.clone();
        change(&mut draft)?;
        if draft.text == text && draft.receipt.settings == settings {
            return Ok(());
        }
        setting::put_back(file, &mut draft)?;
        self.push(Change {
            path: file.path.clone(),
            what: what.into(),
            before,
            after: draft.text,
            owner: Owner::Shared {
                holds_secrets: file.holds_secrets,
            },
            backup: None,
            direction,
            receipt: draft.receipt,
        })
    }
}

impl Draft {
    /// The file as it would be if we had never installed.
    fn without_entries(&self, file: &SharedFile) -> Result<Option<String>> {
        let original = &self.receipt.before_entries;
        match &self.text {
            Some(text) => original.restore(file, text, &file.remove_ours),
            None => Ok(None),
        }
    }
}
