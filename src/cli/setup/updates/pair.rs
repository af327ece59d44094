//! Putting the two programs into a folder: both or neither, even while they run.

use std::env::consts::EXE_SUFFIX;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use cursor_usage::sys::programs::{CLI, HOOK};

use crate::sys::subprocess;

const STAGE_PREFIX: &str = ".cursor-usage-swap-";
/// A virus scanner can hold up a new program's first run.
pub const START_LIMIT: Duration = Duration::from_secs(60);

/// The programs' bytes, by name.
pub struct Pair([(&'static str, Vec<u8>); 2]);

impl Pair {
    pub fn gather(bytes_of: impl Fn(&str) -> Result<Vec<u8>>) -> Result<Self> {
        // The command goes last: if we are killed half way, the old one still offers the update.
        Ok(Self([(HOOK, bytes_of(HOOK)?), (CLI, bytes_of(CLI)?)]))
    }

    pub fn read(folder: &Path) -> Result<Self> {
        Self::gather(|name| {
            let path = program(folder, name);
            fs::read(&path).with_context(|| format!("could not read {}", path.display()))
        })
    }

    /// Gives the version that both programs report.
    pub fn place(&self, folder: &Path) -> Result<String> {
        sweep(folder);
        let stage = self.stage(folder).with_context(|| {
            format!(
                "could not write in {} (check its permissions and free space)",
                folder.display()
            )
        })?;
        let version = version_of(stage.path(), CLI)?;
        let hook = version_of(stage.path(), HOOK)?;
        ensure!(
            version == hook,
            "the new {CLI} is version {version} but its hook is {hook}"
        );

        let swaps = self.0.each_ref().map(|(name, _)| Swap {
            new: program(stage.path(), name),
            old: program(stage.path(), &format!("old-{name}")),
            target: program(folder, name),
        });
        for swap in &swaps {
            if let Err(error) = swap.make() {
                swaps.iter().for_each(Swap::undo);
                let target = swap.target.display();
                return Err(error).context(format!("could not replace {target}"));
            }
        }
        Ok(version)
    }

    /// Beside the targets, so that only renames are left to do.
    fn stage(&self, folder: &Path) -> io::Result<tempfile::TempDir> {
        fs::create_dir_all(folder)?;
        let stage = tempfile::Builder::new()
            .prefix(STAGE_PREFIX)
            .tempdir_in(folder)?;
        let mut options = fs::File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
        for (name, bytes) in &self.0 {
            let mut file = options.open(program(stage.path(), name))?;
            file.write_all(bytes)?;
            file.sync_all()?;
        }
        Ok(stage)
    }
}

/// Deletes what an earlier run left: it was killed, or Windows kept a program that was running.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(STAGE_PREFIX)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

pub fn program(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{EXE_SUFFIX}"))
}

fn version_of(folder: &Path, name: &str) -> Result<String> {
    let mut command = Command::new(program(folder, name));
    let said = subprocess::output(command.arg("--version"), b"", START_LIMIT)
        .with_context(|| format!("the new {name} does not run on this machine"))?;
    let version = said.trim().strip_prefix(&format!("{name} "));
    Ok(version
        .with_context(|| format!("the new {name} is some other program"))?
        .into())
}

struct Swap {
    new: PathBuf,
    old: PathBuf,
    target: PathBuf,
}

impl Swap {
    fn make(&self) -> io::Result<()> {
        if self.target.is_file() && cfg!(windows) {
            // Windows lets a running program be moved, but not replaced.
            rename(&self.target, &self.old)?;
        } else if self.target.is_file() {
            // Elsewhere the hook need not be missing for even a moment.
            fs::copy(&self.target, &self.old)?;
        }
        rename(&self.new, &self.target)
    }

    fn undo(&self) {
        let placed = !self.new.exists();
        if self.old.exists() && (placed || !self.target.exists()) {
            let _ = rename(&self.old, &self.target);
        } else if placed {
            let _ = fs::remove_file(&self.target);
        }
    }
}

/// On Windows, waits for a virus scanner to let go of a program that has just run.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for _ in 0..30 {
        match fs::rename(from, to) {
            Err(_) if cfg!(windows) => thread::sleep(Duration::from_millis(100)),
            done => return done,
        }
    }
    fs::rename(from, to)
}
