//! `cursor-usage track`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};

use crate::claude::transcripts::{Transcript, locate};
use crate::cost::prices::Prices;
use crate::refresh::tracking::storing::{self, Storing};
use crate::refresh::tracking::{self, Record};
use crate::sys::console::warn;
use crate::sys::usage_error::UsageError;
use crate::views::costs::progress::ScanProgress;
use crate::views::costs::record;
use crate::views::terminal;

const EXAMPLES: &str = "\
Examples:
  cursor-usage track                      This project's newest session
  cursor-usage track --session 3f2a       The session whose id starts with 3f2a
  cursor-usage track --dry-run --json     Print the record, and store nothing";

/// Total one Claude Code session, and store its cost-track record
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Track {
    /// The project whose newest session to total [env: TRACK_CWD] [default: this folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// A transcript's path or a session's id, in place of the newest [env: TRACK_SESSION]
    #[arg(long, value_name = "PATH|ID")]
    session: Option<PathBuf>,
    /// Also write the record to this file [env: TRACK_OUT]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Store nothing [env: TRACK_DRY_RUN=1]
    #[arg(long)]
    dry_run: bool,
    /// If the ledger cannot be written, leave the storing to the hook [env: SANDBOX_RUNTIME=1]
    #[arg(long)]
    sandboxed: bool,
    /// Print no summary [env: TRACK_QUIET=1]
    #[arg(long, short)]
    quiet: bool,
    /// The namespace in AgentDB [env: TRACK_NAMESPACE] [default: cost-tracking]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
    /// Print the record as JSON
    #[arg(long)]
    json: bool,
}

impl Track {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let quiet = self.quiet || env.variable("TRACK_QUIET") == Some("1");
        let project = self.cwd.or_else(|| env.path_variable("TRACK_CWD"));
        let project = std::path::absolute(project.unwrap_or(".".into()))
            .context("could not find the current folder")?;
        let main = match self.session.or_else(|| env.path_variable("TRACK_SESSION")) {
            Some(name) => named(env, &name)?,
            None => newest(env, &project)?,
        };
        File::open(&main.path)
            .with_context(|| format!("could not read {}", main.path.display()))?;

        let storing = Storing {
            project: &project,
            namespace: self
                .namespace
                .as_deref()
                .unwrap_or(tracking::namespace(env)),
            dry_run: self.dry_run || tracking::is_dry_run(env),
            sandboxed: self.sandboxed || env.variable("SANDBOX_RUNTIME") == Some("1"),
        };
        let prices = Prices::load(env)?;
        let mut progress = ScanProgress::shown(!quiet);
        let tracked = storing::track_and_store(env, &prices, &main, &storing, &mut progress)?;

        for warning in &tracked.record.skipped.warnings {
            warn(warning);
        }
        let written = match self.out.or_else(|| env.path_variable("TRACK_OUT")) {
            Some(path) => write(&path, &tracked.record),
            None => Ok(()),
        };
        let printed = if self.json {
            terminal::print_json(&tracked.record)
        } else if quiet {
            Ok(())
        } else {
            terminal::print(&record::render(env, &prices, &tracked))
        };
        // A closed pipe counts as success, so it must not hide a failure to store.
        if let Some(failure) = tracked.failures.into_iter().next() {
            return Err(failure);
        }
        written.and(printed)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn named(env: &Environment, name: &Path) -> Result<Transcript> {
    Ok(tracking::find_session(env, name)?.ok_or_else(|| tracking::unknown_session(name))?)
}

fn newest(env: &Environment, project: &Path) -> Result<Transcript> {
    let folders = locate::project_folders(env, project);
    if let Some(transcript) = locate::newest(&folders) {
        return Ok(transcript);
    }
    let missing = match folders.first() {
        Some(folder) => format!("a session in {}", folder.display()),
        None => {
            let root = locate::roots(env).into_iter().next().unwrap_or_default();
            format!("a folder for {} in {}", project.display(), root.display())
        }
    };
    bail!(UsageError(format!(
        "could not find {missing}; name a project with --cwd, or a transcript with --session"
    )))
}

fn write(path: &Path, record: &Record) -> Result<()> {
    let text = terminal::json(record)? + "\n";
    // A device or a pipe, such as /dev/stdout, is written to and not replaced.
    if path.metadata().is_ok_and(|target| !target.is_file()) {
        return std::fs::write(path, text)
            .with_context(|| format!("could not write {}", path.display()));
    }
    files::replace(&std::path::absolute(path)?, text.as_bytes(), Kind::Shared)
}
