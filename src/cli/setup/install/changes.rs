//! A set of changes to files, all worked out and checked before any is made.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use cursor_usage::settings::{Choice, Key};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CONFIG_LIMIT, Kind};
use cursor_usage::sys::fingerprint::fingerprint;
use serde_json::Value;

use super::receipt::Receipt;
use crate::sys::document::{Dialect, Document};
use crate::sys::paths::short_path;
use crate::sys::settings::store;
use cursor_usage::sys::paths::OwnFolder;

pub struct Change {
    pub path: PathBuf,
    pub what: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// `None` once nothing of ours is left in the file.
    receipt: Option<Receipt>,
    /// False for our own unedited files, which can be written again.
    precious: bool,
    pub backup: Option<PathBuf>,
}

pub struct Changes<'a> {
    env: &'a Environment,
    pub files: Vec<Change>,
    pub settings: Vec<(Key, Choice)>,
    pub notes: Vec<String>,
}

/// A file that other tools and the user write to as well.
pub struct Shared<'a> {
    pub path: PathBuf,
    pub dialect: Dialect,
    /// Takes our entries out, given the file's value before we first touched it.
    pub strip: &'a dyn Fn(&Document, &Value),
}

impl Shared<'_> {
    pub fn parse(&self, text: Option<&str>) -> Result<Document> {
        Document::parse(text.unwrap_or_default(), &self.path, self.dialect)
    }

    fn stripped(&self, text: &str, before: Option<&str>) -> Result<String> {
        let before = self
            .parse(before)
            .ok()
            .and_then(|document| document.root().to_serde_value());
        let document = self.parse(Some(text))?;
        (self.strip)(&document, &before.unwrap_or_default());
        Ok(document.text())
    }

    /// The file as it would be had we never installed.
    fn without_ours(&self, text: &str, receipt: &Receipt) -> Result<Option<String>> {
        let stripped = self.stripped(text, receipt.before.as_deref())?;
        Ok(match receipt.residue {
            _ if stripped == self.parse(Some(text))?.text() => Some(text.into()),
            Some(ref residue) if *residue == fingerprint(&stripped) => receipt.before.clone(),
            _ => Some(stripped),
        })
    }
}

impl<'a> Changes<'a> {
    pub fn new(env: &'a Environment) -> Self {
        Self {
            env,
            files: Vec::new(),
            settings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Edits a shared file. `clear` goes first and is not undone by `uninstall`; `add` is.
    pub fn merge(
        &mut self,
        file: &Shared,
        what: &str,
        clear: impl FnOnce(&Document) -> Result<()>,
        add: impl FnOnce(&Document) -> Result<()>,
    ) -> Result<()> {
        let (current, old) = (read(&file.path)?, Receipt::load(self.env, &file.path));
        let document = file.parse(current.as_deref())?;
        let untouched = document.text();
        clear(&document)?;
        let cleared = Some(document.text())
            .filter(|text| *text != untouched)
            .or(current.clone());
        let before = cleared
            .map(|text| file.without_ours(&text, &old))
            .transpose()?
            .flatten();
        add(&document)?;
        let after = document.text();
        let residue = Some(fingerprint(&file.stripped(&after, before.as_deref())?));
        self.push(
            &file.path,
            what,
            current,
            Some(after),
            Some(Receipt {
                before,
                residue,
                ..old
            }),
        )
    }

    pub fn unmerge(&mut self, file: &Shared, what: &str) -> Result<()> {
        // A file that never mentions us is none of our business, even if it is broken.
        let Some(current) = read(&file.path)?.filter(|text| text.contains("cursor-usage")) else {
            return Ok(());
        };
        let after = file.without_ours(&current, &Receipt::load(self.env, &file.path))?;
        self.push(&file.path, what, Some(current), after, None)
    }

    /// Writes a file that is wholly ours, or with `wanted` false removes it, unless the user has
    /// changed it. `content` is this version's.
    pub fn own(&mut self, path: &Path, what: &str, content: &str, wanted: bool) -> Result<()> {
        let (current, mut receipt) = (read(path)?, Receipt::load(self.env, path));
        // Git may have changed a project's line ends.
        let mark =
            |text: &str| fingerprint(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        if !receipt.written.contains(&mark(content)) {
            receipt.written.push(mark(content));
        }
        if current
            .as_deref()
            .is_some_and(|text| !receipt.written.contains(&mark(text)))
        {
            self.notes.push(format!(
                "{} is not as we wrote it, so it was left as it is.",
                short_path(self.env, path)
            ));
            return Ok(());
        }
        let up_to_date = current.clone().filter(|text| mark(text) == mark(content));
        let after = wanted.then(|| up_to_date.unwrap_or_else(|| content.into()));
        self.push(path, what, current, after, wanted.then_some(receipt))?;
        self.files
            .iter_mut()
            .filter(|change| change.path == path)
            .for_each(|change| change.precious = false);
        Ok(())
    }

    pub fn delete(&mut self, path: &Path, what: &str) -> Result<()> {
        self.push(path, what, read(path)?, None, None)
    }

    fn push(
        &mut self,
        path: &Path,
        what: &str,
        before: Option<String>,
        after: Option<String>,
        mut receipt: Option<Receipt>,
    ) -> Result<()> {
        if before == after {
            return Ok(());
        }
        let locked = fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly());
        ensure!(
            !locked,
            "{} is read-only; make it writable and try again",
            path.display()
        );
        if let (Some(receipt), None) = (&mut receipt, &before) {
            receipt.new_folders = path
                .ancestors()
                .skip(1)
                .take_while(|folder| !folder.exists())
                .count();
        }
        let (path, what) = (path.into(), what.into());
        self.files.push(Change {
            path,
            what,
            before,
            after,
            receipt,
            precious: true,
            backup: None,
        });
        Ok(())
    }

    /// Makes the changes, or gives `false` if someone else has edited one of the files meanwhile.
    pub fn apply(&mut self) -> Result<bool> {
        let env = self.env;
        // The caller holds the lock, so no other installer is writing beside these files.
        for folder in self.files.iter().filter_map(|change| change.path.parent()) {
            files::sweep(folder, Duration::ZERO);
        }
        let mut staged = Vec::new();
        for change in &mut self.files {
            let stage = |text: &String| files::stage(&change.path, text.as_bytes(), Kind::Shared);
            staged.push(change.after.as_ref().map(stage).transpose()?);
            if let Some(before) = change.before.as_ref().filter(|_| change.precious) {
                change.backup = Some(back_up(env, &change.path, before)?);
            }
            // First, so that an install killed halfway can still be undone.
            change
                .receipt
                .iter()
                .try_for_each(|receipt| receipt.save(env, &change.path))?;
        }
        if !self.settings.is_empty() {
            store::edit(env, |store| {
                self.settings
                    .iter()
                    .for_each(|(key, choice)| store.choose(*key, Some(*choice)));
                Ok(())
            })?;
        }
        let mut emptied = Vec::new();
        for (change, staged) in self.files.iter().zip(staged) {
            if read(&change.path)? != change.before {
                return Ok(false);
            }
            match staged {
                Some(staged) => staged.commit()?,
                None => {
                    // A link that had no target before gets none again.
                    let created = Receipt::load(env, &change.path);
                    let through = created
                        .residue
                        .as_ref()
                        .and_then(|_| change.path.canonicalize().ok());
                    files::remove(through.as_ref().unwrap_or(&change.path))?;
                    emptied.extend(change.path.ancestors().skip(1).take(created.new_folders));
                }
            }
            if change.receipt.is_none() {
                Receipt::discard(env, &change.path)?;
            }
        }
        emptied.sort_by_key(|folder| std::cmp::Reverse(folder.as_os_str().len()));
        // This fails, as it should, for a folder that is in use.
        emptied
            .into_iter()
            .for_each(|folder| drop(fs::remove_dir(folder)));
        Ok(true)
    }
}

/// The exact text, byte order mark included. The hosts read nothing but UTF-8.
pub fn read(path: &Path) -> Result<Option<String>> {
    let text = files::read_bytes(path, CONFIG_LIMIT)?
        .map(String::from_utf8)
        .transpose();
    text.map_err(|_| anyhow!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}

/// Named by content, so that no backup ever replaces another.
fn back_up(env: &Environment, path: &Path, text: &str) -> Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = format!(
        "{name}.{}.{:.8}.bak",
        env.now.strftime("%Y%m%d"),
        fingerprint(text)
    );
    let backup = env.subfolder(OwnFolder::Backups).join(name);
    files::replace(&backup, text.as_bytes(), Kind::Private).map(|()| backup)
}
