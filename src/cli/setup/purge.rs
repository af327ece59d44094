//! Deleting our own files, for `uninstall --purge`.
//!
//! `CURSOR_USAGE_HOME` may hold other things too, and any folder may be a link into the user's
//! dotfiles. So only plain files with the names in `sys::paths` go, and never through a link.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::state::spend::request::START_SECONDS;
use cursor_usage::sys::clock::within;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::{Lock, OwnFile, OwnFolder, StampKind};
use cursor_usage::sys::stamp::Stamp;
use cursor_usage::templates::Template;
use jiff::Timestamp;
use strum::VariantArray;

use super::changes::Receipt;
use crate::refresh::pruning::our_files;

const BACKGROUND_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Purge {
    /// What goes.
    pub files: Vec<PathBuf>,
    /// What has a name that we use, but stays: we did not make it.
    pub kept: Vec<PathBuf>,
    /// These go only if that leaves them empty.
    folders: Vec<PathBuf>,
}

impl Purge {
    pub fn find(env: &Environment) -> Self {
        let mut purge = Self {
            files: Vec::new(),
            kept: Vec::new(),
            folders: Vec::new(),
        };
        if env.folder.is_symlink() {
            purge.kept.push(env.folder.clone());
            return purge;
        }
        for &file in OwnFile::VARIANTS {
            let path = env.file(file);
            // The user writes the prices; we only read them.
            if path.is_symlink() || (file == OwnFile::Prices && path.exists()) {
                purge.kept.push(path);
            } else if path.is_file() {
                purge.files.push(path);
            }
        }
        for &folder in OwnFolder::VARIANTS {
            let path = env.subfolder(folder);
            if path.is_symlink() {
                purge.kept.push(path);
            } else {
                purge.add_folder(&path, |name| is_ours(folder, &path, name));
            }
        }
        purge.add_folder(&env.folder, |_| false);
        purge
    }

    fn add_folder(&mut self, folder: &Path, is_ours: impl Fn(&str) -> bool) {
        let goes = |name: &str| is_ours(name) || files::is_half_written(name);
        self.files.extend(files::list(folder, goes));
        self.folders.push(folder.into());
    }

    pub fn delete(&self) -> Result<()> {
        for file in &self.files {
            files::remove(file)?;
        }
        for folder in &self.folders {
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

/// Ends the background's work and waits for it, since it would bring deleted files back.
pub fn stop_the_background(env: &Environment) -> Result<()> {
    if !env.folder.is_dir() || env.folder.is_symlink() {
        return Ok(());
    }
    for request in our_files(env, OwnFolder::Requests) {
        files::remove(&request)?;
    }
    // A run that has only just been started holds no lock yet, but its stamp shows it.
    let is_of_a_run = |name: &str| StampKind::Worker.names(name) || StampKind::Refresh.names(name);
    for stamp in files::list(&env.subfolder(OwnFolder::Stamps), is_of_a_run) {
        let is_recent = |time| within(time, Timestamp::now(), START_SECONDS);
        while Stamp::at(&stamp).time().is_some_and(is_recent) {
            sleep(Duration::from_millis(20));
        }
    }
    // One that is stuck must not keep the user from leaving.
    let _ = files::lock(env, Lock::Background, BACKGROUND_TIMEOUT);
    Ok(())
}

fn is_ours(folder: OwnFolder, path: &Path, name: &str) -> bool {
    match folder {
        OwnFolder::Templates => Template::named(name).is_some(),
        // Only the start of a stamp's name is fixed, but it never holds more than one byte.
        OwnFolder::Stamps => {
            let is_tiny = path.join(name).metadata().is_ok_and(|file| file.len() <= 1);
            is_tiny && folder.has_our_name(name)
        }
        // A setting that is still applied, as in another account, has no other way back.
        OwnFolder::Receipts => {
            folder.has_our_name(name) && Receipt::read(&path.join(name)).settings.is_empty()
        }
        _ => folder.has_our_name(name),
    }
}
