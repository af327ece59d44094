//! Where an installation goes, and what its entries call our programs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::programs;

use crate::sys::shell::{self, Shell};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub env: &'a Environment,
    pub host: Host,
    /// `None` for the user's own configuration.
    pub project: Option<&'a Path>,
}

impl<'a> Target<'a> {
    pub fn new(env: &'a Environment, host: Host, project: Option<&'a Path>) -> Self {
        Self { env, host, project }
    }

    pub fn user(env: &'a Environment, host: Host) -> Self {
        Self {
            env,
            host,
            project: None,
        }
    }

    /// A path in the host's configuration folder.
    pub fn file(&self, relative: &str) -> PathBuf {
        let base = self.project.unwrap_or(&self.env.home);
        let folder = match self.host {
            Host::Cursor => base.join(".cursor"),
            Host::Claude => self
                .moved_claude_folder()
                .unwrap_or_else(|| base.join(".claude")),
        };
        relative
            .split('/')
            .fold(folder, |path, part| path.join(part))
    }

    pub fn hooks_file(&self) -> PathBuf {
        self.file(if self.host == Host::Cursor {
            "hooks.json"
        } else {
            "settings.json"
        })
    }

    pub fn servers_file(&self) -> PathBuf {
        match (self.host, self.project) {
            (Host::Cursor, _) => self.file("mcp.json"),
            (Host::Claude, Some(project)) => project.join(".mcp.json"),
            (Host::Claude, None) => self
                .moved_claude_folder()
                .unwrap_or_else(|| self.env.home.clone())
                .join(".claude.json"),
        }
    }

    fn moved_claude_folder(&self) -> Option<PathBuf> {
        self.env
            .path_variable("CLAUDE_CONFIG_DIR")
            .filter(|_| self.project.is_none())
    }

    /// An absolute path for the user. A project's files are shared, so they get the bare name.
    pub fn program(&self, name: &str) -> Result<String> {
        if self.project.is_some() {
            return Ok(name.into());
        }
        let beside = programs::path_of(name)?;
        ensure!(
            beside.is_file(),
            "{} is missing; keep both programs in one folder",
            beside.display()
        );
        // A package manager's link outlives the versioned folder that it points into.
        let same = |link: &PathBuf| {
            link.is_absolute() && link.canonicalize().ok() == beside.canonicalize().ok()
        };
        let linked = which::which_all(name).into_iter().flatten().find(same);
        let path: PathBuf = linked.as_ref().unwrap_or(&beside).components().collect();
        let path = path
            .to_str()
            .with_context(|| format!("{} is not valid Unicode; move it", path.display()))?;
        let path = shell::slashed(path, self.env.platform);
        ensure!(
            !path.contains("//") && !path.contains("/*"),
            "Cursor would take part of {path} for a comment; move the programs to a local folder"
        );
        Ok(path)
    }

    /// Claude Code uses Git Bash on Windows.
    pub fn shell(&self) -> Shell {
        match (self.env.platform, self.host) {
            (Platform::Windows, Host::Cursor) => Shell::PowerShell,
            _ => Shell::Posix,
        }
    }

    /// The command that installs to this target.
    pub fn install_command(&self) -> String {
        let host = if self.host == Host::Claude {
            " --host claude"
        } else {
            ""
        };
        let project = self.project.map(|p| {
            format!(
                " --project {}",
                shell::quote(&p.to_string_lossy(), self.shell())
            )
        });
        format!("cursor-usage install{host}{}", project.unwrap_or_default())
    }
}
