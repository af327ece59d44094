use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use crate::setup::install::purge::purge;
use crate::setup::install::{self, Target};
use crate::sys::paths::short_path;
use crate::views;
use crate::views::terminal::{self, heading, print, wrap};

/// Take out what install added
#[derive(clap::Args)]
pub struct Uninstall {
    /// The program to remove it from [default: cursor, or with --purge both]
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    host: Option<Host>,
    /// Remove it from this project's shared files, not your own
    #[arg(long, value_name = "DIR", value_parser = super::folder)]
    project: Option<PathBuf>,
    /// Also delete your settings, login, templates, ledger and backups
    #[arg(long, conflicts_with = "project")]
    purge: bool,
    /// Show the changes as a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Uninstall {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let target = |host| Target {
            env,
            host,
            project: self.project.as_deref(),
        };
        let chosen = |host: &Host| {
            self.host
                .map_or(self.purge || *host == Host::Cursor, |named| named == *host)
        };
        let targets: Vec<_> = Host::ALL.into_iter().filter(chosen).map(target).collect();
        let (width, folder) = (terminal::width(env), short_path(env, &env.folder));
        let mut changes = install::removal(env, &targets)?;
        if self.dry_run {
            changes.notes.extend(
                self.purge
                    .then(|| format!("Our files in {folder} would be deleted.")),
            );
            print(&views::changes::diff(env, &changes))?;
            return Ok(ExitCode::SUCCESS);
        }
        if !changes.files.is_empty() {
            changes = install::apply(env, || install::removal(env, &targets))?;
        }
        let mut closing =
            format!("Your settings and history stay in {folder}; --purge deletes them.");
        if self.purge {
            purge(env)?;
            changes
                .files
                .iter_mut()
                .for_each(|change| change.backup = None);
            closing = format!("Our files in {folder} are deleted. The two programs remain.");
        }
        for host in Host::ALL
            .into_iter()
            .filter(|host| install::is_installed(&target(*host)))
        {
            closing += &format!(
                " It is still installed for {host}: see --host {}.",
                host.key()
            );
        }
        let title = if changes.files.is_empty() {
            "Nothing to uninstall"
        } else {
            "Uninstalled"
        };
        print(
            &(heading(title, width)
                + &views::changes::done(env, &changes)
                + &wrap(&closing, 2, width)),
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
