//! Changes to a host's files. All are worked out and checked first, so that a dry run can show
//! them and a file that must be refused stops everything. [`apply`] then makes them.

pub mod difference;
mod receipt;
pub mod setting;
mod shared;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use cursor_usage::settings::{Choice, Key};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CONFIG_LIMIT};
use cursor_usage::sys::fingerprint::fingerprint;

pub use self::receipt::Receipt;
pub use self::shared::SharedFile;
pub use self::writing::apply;
use crate::sys::document::Document;
use crate::sys::paths::short_path;

pub struct Changes<'a> {
    env: &'a Environment,
    pub files: Vec<Change>,
    /// Our own settings, carried over from cursor-usage-optimizer.
    pub settings: Vec<(Key, Choice)>,
    /// Receipts and backups that are no longer needed.
    pub leftovers: Vec<PathBuf>,
    /// Sentences for the user.
    pub notes: Vec<String>,
    /// Why something of ours could not be taken out.
    pub failures: Vec<String>,
}

pub struct Change {
    pub path: PathBuf,
    /// What of ours is in the file, in a word or two.
    pub what: String,
    /// `None` if there is no such file.
    pub before: Option<String>,
    pub after: Option<String>,
    pub owner: Owner,
    /// Where `before` was copied to, once the change is made.
    pub backup: Option<PathBuf>,
    direction: Direction,
    receipt: Receipt,
}

/// Whose file it is.
#[derive(Clone, Copy)]
pub enum Owner {
    /// The user's, with some entries of ours.
    Shared { holds_secrets: bool },
    /// Wholly ours, and as we wrote it.
    Us,
    /// cursor-usage-optimizer's.
    Predecessor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Adding,
    Removing,
}

impl<'a> Changes<'a> {
    pub fn new(env: &'a Environment) -> Self {
        Self {
            env,
            files: Vec::new(),
            settings: Vec::new(),
            leftovers: Vec::new(),
            notes: Vec::new(),
            failures: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.leftovers.is_empty()
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The file as it will be.
    pub fn document_after(&self, file: &SharedFile) -> Result<Document> {
        match self.files.iter().find(|change| change.path == file.path) {
            Some(change) => file.parse(change.after.as_deref()),
            None => file.open(),
        }
    }

    /// Writes a file that is wholly ours, unless the user has edited it.
    pub fn write_own(&mut self, path: &Path, what: &str, content: &str) -> Result<()> {
        let before = read(path, CONFIG_LIMIT)?;
        let mut receipt = Receipt::load(self.env, path);
        let version = version_of(content);
        if let Some(text) = &before {
            if version_of(text) == version {
                return Ok(());
            }
            if !receipt.written.contains(&version_of(text)) {
                self.note_edited(path);
                return Ok(());
            }
        }
        if !receipt.written.contains(&version) {
            receipt.written.push(version);
        }
        self.push(Change {
            after: Some(content.into()),
            direction: Direction::Adding,
            receipt,
            ..Change::deletion(path, what, before, Owner::Us)
        })
    }

    /// Deletes a file that is wholly ours, unless the user has edited it. `content` is what this
    /// version would write, which is known without a receipt.
    pub fn remove_own(&mut self, path: &Path, what: &str, content: &str) -> Result<()> {
        let Some(text) = read(path, CONFIG_LIMIT)? else {
            return Ok(());
        };
        let version = version_of(&text);
        let written = Receipt::load(self.env, path).written;
        if version != version_of(content) && !written.contains(&version) {
            self.note_edited(path);
            return Ok(());
        }
        self.push(Change::deletion(path, what, Some(text), Owner::Us))
    }

    pub fn remove_predecessors(&mut self, path: &Path, what: &str) -> Result<()> {
        let before = read(path, CONFIG_LIMIT)?;
        self.push(Change::deletion(path, what, before, Owner::Predecessor))
    }

    fn note_edited(&mut self, path: &Path) {
        let path = short_path(self.env, path);
        self.note(format!(
            "{path} is not as we wrote it, so it was left as it is."
        ));
    }

    fn push(&mut self, mut change: Change) -> Result<()> {
        let is_listed = self.files.iter().any(|listed| listed.path == change.path);
        if change.before == change.after || is_listed {
            return Ok(());
        }
        ensure!(
            !is_read_only(&change.path),
            "{} is read-only; make it writable and try again",
            change.path.display()
        );
        if change.before.is_none() {
            let folders = change.path.ancestors().skip(1);
            change.receipt.new_folders = folders.take_while(|folder| !folder.exists()).count();
        }
        self.files.push(change);
        Ok(())
    }
}

impl Change {
    fn deletion(path: &Path, what: &str, before: Option<String>, owner: Owner) -> Self {
        Self {
            path: path.into(),
            what: what.into(),
            before,
            after: None,
            owner,
            backup: None,
            direction: Direction::Removing,
            receipt: Receipt::default(),
        }
    }
}

fn is_read_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly())
}

/// The exact text, with its byte order mark. The hosts read nothing but UTF-8.
fn read(path: &Path, limit: u64) -> Result<Option<String>> {
    let text = files::read_bytes(path, limit)?
        .map(String::from_utf8)
        .transpose();
    text.map_err(|_| anyhow!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}

/// Tells versions of our own file apart. Git may have changed a project's line ends.
fn version_of(text: &str) -> String {
    fingerprint(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
