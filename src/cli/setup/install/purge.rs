//! Deleting our own files. Always by name: `CURSOR_USAGE_HOME` may be a folder with other things in it.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::OwnFolder;

const FILES: &str = "store.json login.json prices.json ledger.db ledger.db-journal cache.json \
    trail.json update.json mcp-env.json claude-totals.json claude-limits.json claude-trouble.json";

pub fn purge(env: &Environment) -> Result<()> {
    let ending = |path: &Path, ending: &str| path.extension().is_some_and(|own| own == ending);
    let fingerprinted = |path: &Path| {
        let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
        stem.len() == 16 && stem.iter().all(u8::is_ascii_hexdigit)
    };
    let marker = |path: &Path| {
        path.metadata()
            .is_ok_and(|file| file.is_file() && file.len() <= 1)
    };
    empty(&env.subfolder(OwnFolder::Templates), |path| {
        ending(path, "j2")
    })?;
    empty(&env.subfolder(OwnFolder::Backups), |path| {
        ending(path, "bak")
    })?;
    empty(&env.subfolder(OwnFolder::Receipts), fingerprinted)?;
    empty(&env.subfolder(OwnFolder::Chats), fingerprinted)?;
    empty(&env.subfolder(OwnFolder::Stamps), marker)?;
    empty(&env.subfolder(OwnFolder::Locks), marker)?;
    // cursor-usage-optimizer's browser profile can only be in the usual place.
    if env.variable("CURSOR_USAGE_HOME").is_none() && env.predecessor_browser_profile().is_dir() {
        fs::remove_dir_all(env.predecessor_browser_profile())?;
    }
    empty(&env.folder, |path| {
        FILES.split(' ').any(|name| path.ends_with(name))
    })
}

/// Deletes our files in the folder, and the folder too if that leaves it empty.
fn empty(folder: &Path, is_ours: impl Fn(&Path) -> bool) -> Result<()> {
    files::sweep(folder, Duration::ZERO);
    for path in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
    {
        if is_ours(&path) {
            files::remove(&path)?;
        }
    }
    let _ = fs::remove_dir(folder);
    Ok(())
}
