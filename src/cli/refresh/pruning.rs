//! Deleting our own old files: the state of chats that have gone quiet, and backups.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cursor_usage::state::chat::Chat;
use cursor_usage::sys::clock::{DAY, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::OwnFolder;
use jiff::Timestamp;

use crate::ledger::Ledger;

const CHAT_SECONDS: i64 = 14 * DAY;
const BACKUP_SECONDS: i64 = 30 * DAY;
const BACKUPS_OF_ONE_FILE: usize = 5;

/// Only the background does this.
pub fn prune(env: &Environment) -> Result<()> {
    prune_backups(env)?;
    prune_chats(env)
}

/// A file that says where its chat took place is kept until the ledger has that.
fn prune_chats(env: &Environment) -> Result<()> {
    let mut old_files = our_files(env, OwnFolder::Chats);
    old_files.retain(|path| is_older(env, path, CHAT_SECONDS));
    let places = Vec::from_iter(old_files.iter().filter_map(|path| Chat::peek(path)?.place));
    if !places.is_empty() {
        Ledger::open(env)?.store_places(places.iter())?;
    }
    for path in &old_files {
        files::remove(path)?;
    }
    Ok(())
}

/// Keeps the newest few backups of each file, for a month.
pub fn prune_backups(env: &Environment) -> Result<()> {
    let mut backups = our_files(env, OwnFolder::Backups);
    backups.sort_by_cached_key(|path| Reverse(modified(path)));
    let mut seen: HashMap<&str, usize> = HashMap::new();
    for backup in &backups {
        let count = seen.entry(original_name(backup)).or_default();
        *count += 1;
        if *count > BACKUPS_OF_ONE_FILE || is_older(env, backup, BACKUP_SECONDS) {
            files::remove(backup)?;
        }
    }
    Ok(())
}

/// The backups of each file that has this one's name.
pub fn backups_of(env: &Environment, file: &Path) -> Vec<PathBuf> {
    let folder = OwnFolder::Backups;
    let mut backups = files::list(&env.subfolder(folder), |name| folder.has_our_name(name));
    backups.retain(|backup| file.ends_with(original_name(backup)));
    backups
}

/// The files that we made in one of our folders. A folder that is a link leads to a place of the
/// user's, so nothing in it counts.
pub fn our_files(env: &Environment, folder: OwnFolder) -> Vec<PathBuf> {
    let path = env.subfolder(folder);
    if path.is_symlink() {
        return Vec::new();
    }
    files::list(&path, |name| folder.has_our_name(name))
}

/// `hooks.json` for `hooks.json.20270102.5f0c9a1e.bak`.
fn original_name(backup: &Path) -> &str {
    let name = backup.file_name().and_then(|name| name.to_str());
    let original = name.and_then(|name| name.rsplitn(4, '.').last());
    original.unwrap_or_default()
}

fn modified(path: &Path) -> Option<Timestamp> {
    fs::metadata(path).ok()?.modified().ok()?.try_into().ok()
}

fn is_older(env: &Environment, path: &Path, seconds: i64) -> bool {
    modified(path).is_some_and(|time| !within(time, env.now, seconds))
}
