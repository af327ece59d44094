use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use cursor_usage::environment::Environment;
use cursor_usage::host::Host;

use crate::install::{self, Target};
use crate::views;
use crate::views::terminal::{self, heading, print, short_path, wrap};

/// By name, since `CURSOR_USAGE_HOME` may point at a folder that holds other things too.
const OUR_FILES: &str = "store.json login.json prices.json ledger.db ledger.db-journal templates \
    backups receipts browser cache.json trail.json update.json mcp-env.json claude-totals.json \
    claude-limits.json chats stamps locks";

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
    #[arg(long)]
    purge: bool,
    /// Show the changes as a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Uninstall {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let target = |host| Target { env, host, project: self.project.as_deref() };
        let chosen = |host: &Host| {
            self.host.map_or(self.purge || *host == Host::Cursor, |named| named == *host)
        };
        let targets: Vec<_> = Host::ALL.into_iter().filter(chosen).map(target).collect();
        let (width, folder) = (terminal::width(env), short_path(env, &env.folder));
        let mut changes = install::removal(env, &targets)?;
        if self.dry_run {
            changes
                .notes
                .extend(self.purge.then(|| format!("Our files in {folder} would be deleted.")));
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
            changes.files.iter_mut().for_each(|change| change.backup = None);
            closing = format!("Our files in {folder} are deleted. Only the two programs remain.");
        }
        for host in Host::ALL.into_iter().filter(|host| install::is_installed(&target(*host))) {
            closing += &format!(" It is still installed for {host}: see --host {}.", host.key());
        }
        let title = if changes.files.is_empty() { "Nothing to uninstall" } else { "Uninstalled" };
        print(
            &(heading(title, width)
                + &views::changes::done(env, &changes)
                + &wrap(&closing, 2, width)),
        )?;
        Ok(ExitCode::SUCCESS)
    }
}

fn purge(env: &Environment) -> Result<()> {
    for path in OUR_FILES.split(' ').map(|name| env.file(name)) {
        let Ok(kind) = path.symlink_metadata() else { continue };
        let deleted =
            if kind.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        deleted.with_context(|| format!("could not delete {}", path.display()))?;
    }
    cursor_usage::files::sweep(&env.folder, std::time::Duration::ZERO);
    let _ = fs::remove_dir(&env.folder);
    Ok(())
}
