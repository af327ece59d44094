//! Files: reading within a size limit, writing in one step, locks, and deleting.

mod reading;
mod writing;

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::reading::{CONFIG_LIMIT, contains, read_bytes, read_text};
use self::writing::unwritable;
pub use self::writing::{
    Kind, Staged, create_private_folder, is_disk_full, is_half_written, open_private, replace,
    stage, sweep,
};
use crate::sys::environment::Environment;
use crate::sys::paths::{Lock, OwnFile};

/// A JSON file in our folder that can be thrown away.
pub trait CacheFile: Serialize + DeserializeOwned {
    const FILE: OwnFile;

    fn load(env: &Environment) -> Option<Self> {
        read_json(&env.file(Self::FILE))
    }

    fn save(&self, env: &Environment) -> Result<()> {
        write_json(&env.file(Self::FILE), self)
    }
}

/// Reads one of our cache files. A damaged one counts as none.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&read_bytes(path, CONFIG_LIMIT).ok()??).ok()
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, &serde_json::to_vec(value)?, Kind::Cache)
}

/// Takes one of our named locks until the returned file is dropped, or the process dies.
pub fn lock(env: &Environment, lock: Lock, timeout: Duration) -> Result<File> {
    let path = env.lock_file(lock);
    let file = open_private(&path).with_context(|| unwritable(&path))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if started.elapsed() < timeout => {
                sleep(Duration::from_millis(5));
            }
            Err(TryLockError::WouldBlock) => bail!(
                "another cursor-usage holds {}; try again when it ends",
                path.display()
            ),
            Err(TryLockError::Error(error)) => return Err(error).context(unwritable(&path)),
        }
    }
}

/// Deletes the file, and says whether there was one.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("could not delete {}", path.display())),
    }
}

/// The ordinary files in a folder whose names pass the test, in order. Links are left out.
pub fn list(folder: &Path, has_wanted_name: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_file && entry.file_name().to_str().is_some_and(&has_wanted_name) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    paths
}
