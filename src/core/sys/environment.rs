//! The process's variables, home and clock, read once at the edge and passed down.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

/// A value rather than a `cfg`, so that tests on one system cover the paths and quoting of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };
}

#[derive(Clone)]
pub struct Environment {
    pub platform: Platform,
    pub home: PathBuf,
    /// Our own folder, `~/.cursor-usage` unless moved. It may not exist yet.
    pub folder: PathBuf,
    pub now: Timestamp,
    pub variables: Vec<(OsString, OsString)>,
}

impl Environment {
    pub fn capture() -> Result<Self> {
        let home = std::env::home_dir()
            .filter(|home| home.is_absolute())
            .context("could not find your home folder; set HOME (USERPROFILE on Windows)")?;
        Ok(Self::new(
            Platform::CURRENT,
            home,
            std::env::vars_os().collect(),
            Timestamp::now(),
        ))
    }

    pub fn new(
        platform: Platform,
        home: PathBuf,
        variables: Vec<(OsString, OsString)>,
        now: Timestamp,
    ) -> Self {
        let mut env = Self {
            platform,
            folder: home.join(".cursor-usage"),
            home,
            now,
            variables,
        };
        if let Some(folder) = env.path_variable("CURSOR_USAGE_HOME") {
            env.folder = std::path::absolute(&folder).unwrap_or(folder);
        }
        env
    }

    /// The same environment with the clock read again, for work that outlasts a moment.
    pub fn later(&self) -> Self {
        Self {
            now: Timestamp::now(),
            ..self.clone()
        }
    }

    /// A variable's trimmed value. Blank counts as unset.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.raw_variable(name)?
            .to_str()
            .map(str::trim)
            .filter(|value| !value.is_empty())
    }

    /// A variable that holds a path. A leading `~` is expanded, since JSON files have no shell.
    pub fn path_variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.raw_variable(name)?;
        let blank = value.as_encoded_bytes().trim_ascii().is_empty();
        (!blank).then(|| self.expand_home(Path::new(value)))
    }

    pub fn expand_home(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~")
            .map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }

    fn raw_variable(&self, name: &str) -> Option<&OsStr> {
        let matches = |key: &OsStr| match self.platform {
            Platform::Windows => key.eq_ignore_ascii_case(name),
            _ => key == name,
        };
        self.variables
            .iter()
            .find(|(key, _)| matches(key))
            .map(|(_, value)| value.as_os_str())
    }
}
