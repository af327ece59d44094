//! Reading files within a size limit, and replacing them so that no reader sees half of one.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::environment::Environment;
use crate::sys::paths::{Lock, OwnFile};

pub const CONFIG_LIMIT: u64 = 8 << 20;
/// How the name of a file being written begins and ends.
const STAGING: (&str, &str) = (".cursor-usage-", ".tmp");

/// The file's bytes, or `None` if there is no such file.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let unreadable = || format!("could not read {}", path.display());
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.with_context(unreadable)?,
    };
    // Opening a pipe or a device could wait forever.
    ensure!(
        metadata.is_file(),
        "{} is not a regular file; move it away",
        path.display()
    );
    ensure!(
        metadata.len() <= limit,
        "{} is larger than the limit of {}; shorten it or move it away",
        path.display(),
        if limit >> 20 > 0 {
            format!("{} MB", limit >> 20)
        } else {
            format!("{} kB", limit >> 10)
        }
    );
    fs::read(path).map(Some).with_context(unreadable)
}

/// The text of a file that a person may have saved, without its byte order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    let Some(bytes) = read_bytes(path, limit)? else {
        return Ok(None);
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed,
        "{} is not UTF-8 text; save it as UTF-8",
        path.display()
    );
    Ok(Some(text.into_owned()))
}

/// What a file is, which decides who may read a new one and whether it must survive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Read by other programs or people. An existing file keeps its mode.
    Shared,
    /// The user's data in our folder: for the owner alone, whatever it was before.
    Private,
    /// Private, and cheap to make again.
    Cache,
}

/// Replaces the file in one step, through any symbolic link, creating missing folders.
pub fn replace(path: &Path, bytes: &[u8], kind: Kind) -> Result<()> {
    stage(path, bytes, kind)?.commit()
}

/// New content, fully written beside its target.
pub struct Staged {
    temporary: tempfile::TempPath,
    target: PathBuf,
}

/// Does every part of [`replace`] that can run out of space or permission.
pub fn stage(path: &Path, bytes: &[u8], kind: Kind) -> Result<Staged> {
    let write = || -> io::Result<Staged> {
        let target = follow_links(path)?;
        let folder = target.parent().unwrap_or(Path::new("."));
        let mut builder = tempfile::Builder::new();
        builder.prefix(STAGING.0).suffix(STAGING.1);
        if kind == Kind::Shared {
            fs::create_dir_all(folder)?;
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        } else {
            create_private_folder(folder)?;
        }
        let mut file = builder.tempfile_in(folder)?;
        if let (Kind::Shared, Ok(old)) = (kind, fs::metadata(&target)) {
            file.as_file().set_permissions(old.permissions())?;
            #[cfg(unix)]
            {
                // Only root can give a file away, and only root needs to.
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
            }
        }
        file.as_file_mut().write_all(bytes)?;
        if kind != Kind::Cache {
            file.as_file().sync_all()?;
        }
        Ok(Staged {
            temporary: file.into_temp_path(),
            target,
        })
    };
    write().with_context(|| unwritable(path))
}

impl Staged {
    pub fn commit(self) -> Result<()> {
        let Self {
            mut temporary,
            target,
        } = self;
        let mut tries = 0;
        loop {
            let Err(failure) = temporary.persist(&target) else {
                return Ok(());
            };
            // Windows refuses while a reader, such as the hook, has the target open.
            let busy = cfg!(windows) && failure.error.kind() == ErrorKind::PermissionDenied;
            if !busy || tries == 100 {
                return Err(failure.error).with_context(|| unwritable(&target));
            }
            (temporary, tries) = (failure.path, tries + 1);
            sleep(Duration::from_millis(20));
        }
    }
}

/// Deletes what a killed process left half written in this folder, if it is at least this old.
pub fn sweep(folder: &Path, age: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let staged = |name: &str| name.starts_with(STAGING.0) && name.ends_with(STAGING.1);
        let old = || {
            entry
                .metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|at| at.elapsed().unwrap_or_default() >= age)
        };
        if entry.file_name().to_str().is_some_and(staged) && old() {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn unwritable(path: &Path) -> String {
    format!(
        "could not write {} (check its folder's permissions and free space)",
        path.display()
    )
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else {
            return Ok(path);
        };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Deletes the file, and says whether there was one.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("could not delete {}", path.display())),
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file of ours for reading and writing, creating it and its folder if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .open(path)
        .or_else(|error| match (error.kind(), path.parent()) {
            (ErrorKind::NotFound, Some(folder)) => {
                create_private_folder(folder).and(options.open(path))
            }
            _ => Err(error),
        })
}

/// Takes one of our named locks until the returned file is dropped, or the process dies.
pub fn lock(env: &Environment, lock: Lock, patience: Duration) -> Result<File> {
    let path = env.lock_file(lock);
    let file = open_private(&path).with_context(|| unwritable(&path))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if started.elapsed() < patience => {
                sleep(Duration::from_millis(5));
            }
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "another cursor-usage holds {}; try again when it ends",
                    path.display()
                )
            }
            Err(TryLockError::Error(error)) => return Err(error).context(unwritable(&path)),
        }
    }
}

/// One of our disposable files. A damaged one counts as none.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&read_bytes(path, CONFIG_LIMIT).ok()??).ok()
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, &serde_json::to_vec(value)?, Kind::Cache)
}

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
