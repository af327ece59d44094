//! `cursor-usage uninstall`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use crate::analysis::optimize::observation::Applied;
use crate::setup::install::{self, Target};
use crate::setup::purge::{self, Purge};
use crate::setup::{changes, host_settings};
use crate::views::install::Leaving;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage uninstall                    Take it out of each host, and keep your history
  cursor-usage uninstall --project .        Take it out of this project's files
  cursor-usage uninstall --purge --dry-run  List each file that --purge would delete";

/// Take out what install added
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Uninstall {
    /// The program to remove it from [default: each one]
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    host: Option<Host>,
    /// Remove it from this project's shared files, not your own
    #[arg(long, value_name = "DIR", value_parser = super::folder)]
    project: Option<PathBuf>,
    /// Also delete your settings, login, templates, ledger and backups, and undo `optimize apply`
    #[arg(long, conflicts_with = "project")]
    purge: bool,
    /// Show what would be removed, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Uninstall {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let (targets, others): (Vec<_>, Vec<_>) =
            Target::all(env, &Host::ALL, self.project.as_deref())
                .into_iter()
                .partition(|target| self.host.is_none_or(|named| named == target.host));
        let mut still_installed = Vec::from_iter(
            others
                .into_iter()
                .filter(install::is_installed)
                .map(|target| target.host),
        );
        still_installed.dedup();
        let applied = host_settings::applied(env);
        // The purge would delete the only record of the user's own values.
        if self.purge && !self.dry_run {
            for Applied { setting, .. } in &applied {
                changes::apply(env, || host_settings::removal(env, *setting))?;
            }
        }

        let mut changes = install::removal(env, &targets);
        if !self.dry_run && !changes.is_empty() {
            changes = changes::apply(env, || Ok(install::removal(env, &targets)))?;
        }
        // The receipts are still needed for a file that could not be edited.
        let purges = self.purge && changes.failures.is_empty();
        if purges && !self.dry_run {
            purge::stop_the_background(env)?;
        }
        let leaving = Leaving {
            purge: purges.then(|| Purge::find(env)),
            still_installed,
            elsewhere: match self.project {
                Some(_) => Vec::new(),
                None => install::hooks_elsewhere(env),
            },
            applied,
            undoes_applied: self.purge,
        };
        if self.dry_run {
            terminal::print(&views::install::uninstall_dry_run(env, &changes, &leaving))?;
        } else {
            leaving.purge.iter().try_for_each(Purge::delete)?;
            terminal::print(&views::install::uninstalled(env, &changes, &leaving))?;
        }
        ensure!(changes.failures.is_empty(), changes.failures.join("\n"));
        Ok(ExitCode::SUCCESS)
    }
}
