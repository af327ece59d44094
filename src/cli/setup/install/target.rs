//! Where an installation goes, and what its entries call our programs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::hosts::claude::one_spelling;
use cursor_usage::state::account::Account;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::programs;

use super::{claude, cursor};
use crate::setup::changes::SharedFile;
use crate::sys::shell::{self, Shell};

/// One configuration folder of one host.
#[derive(Clone)]
pub struct Target<'a> {
    pub env: &'a Environment,
    pub host: Host,
    /// `None` for the user's own configuration.
    pub project: Option<&'a Path>,
    pub(super) folder: PathBuf,
}

impl<'a> Target<'a> {
    /// Each folder that these hosts have, in the project or for the user.
    pub fn all(env: &'a Environment, hosts: &[Host], project: Option<&'a Path>) -> Vec<Self> {
        // The home folder "as a project" would give the user's own file a project's entries.
        let project = project.filter(|project| !shell::is_same_file(project, &env.home));
        let mut targets = Vec::new();
        for &host in hosts {
            let folders = match host {
                Host::Cursor => vec![cursor::folder(env, project)],
                Host::Claude => claude::folders(env, project),
            };
            targets.extend(folders.into_iter().map(|folder| Self {
                env,
                host,
                project,
                folder,
            }));
        }
        targets
    }

    /// The folder that the host itself would use. There is always one.
    pub fn new(env: &'a Environment, host: Host, project: Option<&'a Path>) -> Self {
        Self::all(env, &[host], project).swap_remove(0)
    }

    pub fn user(env: &'a Environment, host: Host) -> Self {
        Self::new(env, host, None)
    }

    /// The account whose chats run the entries here.
    pub fn account(&self) -> Account {
        match (self.host, self.project) {
            (Host::Claude, None) => Account::Claude(one_spelling(&self.folder)),
            (Host::Claude, Some(_)) | (Host::Cursor, _) => Account::in_force(self.env, self.host),
        }
    }

    /// A path in the host's configuration folder.
    pub fn file(&self, relative: &str) -> PathBuf {
        let mut path = self.folder.clone();
        path.extend(relative.split('/'));
        path
    }

    pub fn hooks_file(&self) -> SharedFile {
        match self.host {
            Host::Cursor => cursor::hooks_file(self),
            Host::Claude => claude::hooks_file(self),
        }
    }

    pub fn servers_file(&self) -> SharedFile {
        let file = match self.host {
            Host::Cursor => cursor::servers_file(self),
            Host::Claude => claude::servers_file(self),
        };
        SharedFile {
            holds_secrets: true,
            ..file
        }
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
        let mut on_the_path = which::which_all(name).into_iter().flatten();
        let link = on_the_path.find(|found| shell::is_same_file(&beside, found));
        let path: PathBuf = link.unwrap_or(beside).components().collect();
        let path = path
            .to_str()
            .with_context(|| format!("{} is not valid Unicode; move it", path.display()))?;
        let path = shell::slashed(path, self.env.platform);
        ensure!(
            !path.contains("//") && !path.contains("/*"),
            "part of {path} would be taken for a comment; move the programs to a local folder"
        );
        Ok(path)
    }

    /// The shell that runs a hook's command.
    pub fn shell(&self) -> Shell {
        match self.host {
            Host::Cursor => self.on_windows(Shell::PowerShell),
            Host::Claude => self.on_windows(Shell::Either),
        }
    }

    /// That shell on Windows, and `sh` elsewhere.
    pub(super) fn on_windows(&self, shell: Shell) -> Shell {
        match self.env.platform {
            Platform::Windows => shell,
            Platform::Linux | Platform::MacOs => Shell::Posix,
        }
    }

    /// The command that installs to this target.
    pub fn install_command(&self) -> String {
        let mut command = format!("cursor-usage install --host {}", self.host.key());
        if let Some(project) = self.project {
            let shell = self.on_windows(Shell::PowerShell);
            command += " --project ";
            command += &shell::quote(&project.to_string_lossy(), shell);
        }
        command
    }
}
