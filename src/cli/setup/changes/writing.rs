//! Making changes: everything that can fail is done first, and only renames are left for last.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind, Staged};
use cursor_usage::sys::fingerprint::fingerprint;
use cursor_usage::sys::paths::{Lock, OwnFolder};

use super::receipt::Receipt;
use super::{Change, Changes, Direction, Owner, read};
use crate::refresh::pruning;
use crate::sys::settings::store;

const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
const ATTEMPTS: usize = 10;

/// Works the changes out and makes them. Starts again if a host edits its file meanwhile.
pub fn apply<'a>(env: &Environment, plan: impl Fn() -> Result<Changes<'a>>) -> Result<Changes<'a>> {
    let _lock = unless_disk_full(files::lock(env, Lock::Install, LOCK_TIMEOUT))?;
    for _ in 0..ATTEMPTS {
        let mut changes = plan()?;
        let staged = changes.prepare()?;
        if changes.commit(staged)? {
            changes.tidy_up()?;
            return Ok(changes);
        }
    }
    bail!("another program keeps changing the host's configuration; close it and try again")
}

impl Changes<'_> {
    /// Gives each file's new content, written beside it, or `None` for a file that is to go.
    fn prepare(&mut self) -> Result<Vec<Option<Staged>>> {
        let env = self.env;
        // We hold the lock, so whatever is half written here was left by a run that was killed.
        for folder in self.files.iter().filter_map(|change| change.path.parent()) {
            files::sweep(folder, Duration::ZERO);
        }
        let mut staged = Vec::new();
        for change in &mut self.files {
            let stage = |text: &String| files::stage(&change.path, text.as_bytes(), Kind::Shared);
            staged.push(change.after.as_ref().map(stage).transpose()?);
            match change.direction {
                Direction::Adding => {
                    change.backup = change.back_up(env)?;
                    // Before the file, so that an install that is killed halfway can be undone.
                    change.receipt.save(env, &change.path)?;
                }
                // A full disk must not keep anyone from uninstalling.
                Direction::Removing => {
                    change.backup = unless_disk_full(change.back_up(env))?.flatten();
                }
            }
        }
        if !self.settings.is_empty() {
            store::edit(env, |store| {
                for &(key, choice) in &self.settings {
                    store.choose(key, Some(choice));
                }
                Ok(())
            })?;
        }
        Ok(staged)
    }

    /// Gives `false` if someone else has edited one of the files since it was read.
    fn commit(&self, staged: Vec<Option<Staged>>) -> Result<bool> {
        let mut our_folders = Vec::new();
        for (change, staged) in self.files.iter().zip(staged) {
            if read(&change.path, u64::MAX)? != change.before {
                return Ok(false);
            }
            match staged {
                Some(staged) => staged.commit()?,
                None => {
                    change.delete()?;
                    let created = Receipt::load(self.env, &change.path).new_folders;
                    our_folders.extend(change.path.ancestors().skip(1).take(created));
                }
            }
            if change.direction == Direction::Removing {
                unless_disk_full(change.receipt.save(self.env, &change.path))?;
            }
        }
        remove_empty(our_folders);
        Ok(true)
    }

    fn tidy_up(&self) -> Result<()> {
        for leftover in &self.leftovers {
            files::remove(leftover)?;
        }
        for folder in [OwnFolder::Backups, OwnFolder::Receipts] {
            files::sweep(&self.env.subfolder(folder), Duration::ZERO);
        }
        pruning::prune_backups(self.env)
    }
}

impl Change {
    /// Copies the file, if it needs a backup. The name holds a fingerprint of the content, so that
    /// no backup replaces another.
    fn back_up(&self, env: &Environment) -> Result<Option<PathBuf>> {
        let is_needed = match self.owner {
            Owner::Shared { holds_secrets } => {
                !holds_secrets || self.direction == Direction::Adding
            }
            Owner::Us => false,
            Owner::Predecessor => true,
        };
        let Some(text) = self.before.as_ref().filter(|_| is_needed) else {
            return Ok(None);
        };
        let file = self.path.file_name().unwrap_or_default().display();
        let day = env.now.strftime("%Y%m%d");
        let name = format!("{file}.{day}.{:.8}.bak", fingerprint(text));
        let backup = env.subfolder(OwnFolder::Backups).join(name);
        files::replace(&backup, text.as_bytes(), Kind::Private)?;
        Ok(Some(backup))
    }

    fn delete(&self) -> Result<()> {
        let path = match self.owner {
            // We created the file. If that was through a link, the link is the user's and stays.
            Owner::Shared { .. } => self.path.canonicalize()?,
            Owner::Us | Owner::Predecessor => self.path.clone(),
        };
        files::remove(&path).map(drop)
    }
}

/// Removes those of the folders that are empty, the deepest first.
fn remove_empty(mut folders: Vec<&Path>) {
    folders.sort_by_key(|folder| Reverse(folder.as_os_str().len()));
    for folder in folders {
        let _ = fs::remove_dir(folder);
    }
}

/// Gives `None` in place of the error of a full disk.
fn unless_disk_full<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if files::is_disk_full(&error) => Ok(None),
        other => other.map(Some),
    }
}
