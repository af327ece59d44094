//! Replacing a file so that no reader ever sees half of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempPath;

const TEMPORARY_PREFIX: &str = ".cursor-usage-";
const TEMPORARY_SUFFIX: &str = ".tmp";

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

/// New content that is ready to take its target's place.
pub struct Staged {
    target: PathBuf,
    content: Content,
}

enum Content {
    /// Fully written beside the target.
    Beside(TempPath),
    /// The disk is full, but this fits in the space that the target has.
    InMemory(Vec<u8>),
}

/// Replaces the file in one step, through any symbolic link, creating missing folders.
pub fn replace(path: &Path, bytes: &[u8], kind: Kind) -> Result<()> {
    stage(path, bytes, kind)?.commit()
}

/// Does every part of [`replace`] that can run out of space or permission.
///
/// On a full disk a file can still be made shorter. That is how a user who is blocked clears a
/// budget or uninstalls.
pub fn stage(path: &Path, bytes: &[u8], kind: Kind) -> Result<Staged> {
    let target = follow_links(path).with_context(|| unwritable(path))?;
    let fits = || fs::metadata(&target).is_ok_and(|old| old.len() >= bytes.len() as u64);
    let content = match write_beside(&target, bytes, kind) {
        Ok(temporary) => Content::Beside(temporary),
        Err(error) if is_out_of_space(&error) && kind != Kind::Cache && fits() => {
            Content::InMemory(bytes.into())
        }
        Err(error) => return Err(error).context(unwritable(path)),
    };
    Ok(Staged { target, content })
}

impl Staged {
    pub fn commit(self) -> Result<()> {
        let outcome = match self.content {
            Content::Beside(temporary) => rename(temporary, &self.target),
            Content::InMemory(bytes) => overwrite(&self.target, &bytes),
        };
        outcome.with_context(|| unwritable(&self.target))
    }
}

fn write_beside(target: &Path, bytes: &[u8], kind: Kind) -> io::Result<TempPath> {
    let folder = target.parent().unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
    let mut file = match kind {
        Kind::Shared => {
            fs::create_dir_all(folder)?;
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let file = builder.tempfile_in(folder)?;
            copy_mode_and_owner(target, file.as_file())?;
            file
        }
        Kind::Private | Kind::Cache => {
            create_private_folder(folder)?;
            builder.tempfile_in(folder)?
        }
    };
    file.as_file_mut().write_all(bytes)?;
    if kind != Kind::Cache {
        file.as_file().sync_all()?;
    }
    Ok(file.into_temp_path())
}

fn copy_mode_and_owner(from: &Path, to: &File) -> io::Result<()> {
    let Ok(old) = fs::metadata(from) else {
        return Ok(());
    };
    to.set_permissions(old.permissions())?;
    #[cfg(unix)]
    {
        // Only root can give a file away, and only root needs to.
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(to, Some(old.uid()), Some(old.gid()));
    }
    Ok(())
}

/// Windows refuses while a reader, such as the hook, has the target open, so there it tries again.
fn rename(mut temporary: TempPath, target: &Path) -> io::Result<()> {
    for _ in 0..100 {
        match temporary.persist(target) {
            Err(failure)
                if cfg!(windows) && failure.error.kind() == ErrorKind::PermissionDenied =>
            {
                temporary = failure.path;
                sleep(Duration::from_millis(20));
            }
            done => return Ok(done?),
        }
    }
    Ok(temporary.persist(target)?)
}

/// Pads with spaces before it cuts, so that a JSON file is whole after each of the two steps.
fn overwrite(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(target)?;
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().max(file.metadata()?.len() as usize), b' ');
    file.write_all(&padded)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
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

/// Whether this is the name of a file that we are writing, or were when we were killed.
pub fn is_half_written(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

/// Deletes what a killed process left half written in this folder, if it is at least this old.
pub fn sweep(folder: &Path, age: Duration) {
    for path in super::list(folder, is_half_written) {
        let modified = fs::metadata(&path).and_then(|file| file.modified());
        if modified.is_ok_and(|time| time.elapsed().unwrap_or_default() >= age) {
            let _ = fs::remove_file(path);
        }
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
    match options.open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create_private_folder(path.parent().ok_or(error)?)?;
            options.open(path)
        }
        opened => opened,
    }
}

/// Whether a write failed because the disk is full, or the user's quota is used up.
pub fn is_disk_full(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref());
    causes.any(is_out_of_space)
}

fn is_out_of_space(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    )
}

pub(super) fn unwritable(path: &Path) -> String {
    format!(
        "could not write {} (check its folder's permissions and free space)",
        path.display()
    )
}
