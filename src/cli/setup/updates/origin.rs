//! How this copy was installed, which decides who may replace it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cursor_usage::sys::files::{self, Kind};

/// `owner/name` on GitHub, given by the release workflow.
const RELEASED_FROM: Option<&str> = option_env!("CURSOR_USAGE_REPOSITORY");
/// Left beside the programs by our installers and in no archive. Package managers unpack the same
/// builds, so nothing in a program can show that it is ours to replace.
const MARK: &str = ".cursor-usage-release";

pub enum Installation {
    /// Put here from a release by one of our installers.
    Release,
    /// A release's build, put here by a package manager or by hand.
    Package,
    /// `cargo` if `cargo install --path` put it here.
    Checkout {
        folder: &'static str,
        cargo: bool,
    },
    CargoGit,
    Cargo,
    /// Built from sources that came without git, or have since gone.
    Source,
}

impl Installation {
    pub fn of_this_copy() -> Self {
        let source = env!("CARGO_MANIFEST_DIR");
        let inside = |name: &str| Path::new(source).iter().any(|part| part == name);
        let folder = folder().ok();
        let cargo = folder.as_deref().is_some_and(belongs_to_cargo);
        match RELEASED_FROM {
            _ if !cargo && folder.is_some_and(|folder| folder.join(MARK).exists()) => Self::Release,
            Some(_) if cargo => Self::Cargo,
            Some(_) => Self::Package,
            None if inside("git") && inside("checkouts") => Self::CargoGit,
            None if Path::new(source).join(".git").exists() => Self::Checkout {
                folder: source,
                cargo,
            },
            None if cargo => Self::Cargo,
            None => Self::Source,
        }
    }

    pub fn key(&self) -> &'static str {
        match self {
            Self::Release => "release",
            Self::Package => "package",
            Self::Checkout { .. } => "git",
            Self::CargoGit | Self::Cargo => "cargo",
            Self::Source => "source",
        }
    }

    pub fn checkout(&self) -> Option<&'static str> {
        if let Self::Checkout { folder, .. } = self {
            Some(folder)
        } else {
            None
        }
    }

    pub fn next_step(&self) -> String {
        let installer = if cfg!(windows) {
            r"powershell -ExecutionPolicy Bypass -File installers\install.ps1"
        } else {
            "sh installers/install.sh"
        };
        match self {
            Self::Release => "Run `cursor-usage update`.".into(),
            Self::Package => format!(
                "Update it with whatever installed it, or from https://github.com/{}/releases.",
                RELEASED_FROM.unwrap_or_default()
            ),
            Self::Checkout { folder, cargo } => {
                let install = if *cargo {
                    "cargo install --locked --path ."
                } else {
                    installer
                };
                format!("In {folder}, run `git pull` and then `{install}`.")
            }
            Self::CargoGit => "Run the same `cargo install --git` again.".into(),
            Self::Cargo => "Run the same `cargo install` or `cargo binstall` again.".into(),
            Self::Source => format!("Get the new version's source and run `{installer}` in it."),
        }
    }
}

/// `owner/name` on GitHub. A published crate has it from its manifest.
pub fn repository() -> Option<&'static str> {
    RELEASED_FROM.or(env!("CARGO_PKG_REPOSITORY").strip_prefix("https://github.com/"))
}

/// Where the two programs really are, past any link on the PATH.
pub fn folder() -> Result<PathBuf> {
    let program = std::env::current_exe().context("could not find this program's own file")?;
    // A server that outlives an update has no file left to resolve.
    let mut path = dunce::canonicalize(&program).unwrap_or(program);
    path.pop();
    Ok(path)
}

/// Records whether the programs in this folder may replace themselves.
pub fn mark(folder: &Path, released: bool) -> Result<()> {
    let path = folder.join(MARK);
    let text = b"`cursor-usage update` may replace its programs here.\n";
    if released {
        files::replace(&path, text, Kind::Shared)
    } else {
        files::remove(&path).map(drop)
    }
}

/// Cargo lists what it has put in `bin` next to that folder.
fn belongs_to_cargo(folder: &Path) -> bool {
    let listed = fs::read_to_string(folder.with_file_name(".crates.toml"));
    folder.ends_with("bin") && listed.is_ok_and(|list| list.contains("\"cursor-usage "))
}
