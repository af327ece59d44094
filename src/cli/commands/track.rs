use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};

use crate::claude::transcripts::{Transcript, locate};
use crate::cost::prices::Prices;
use crate::ledger::Ledger;
use crate::refresh::tracking;
use crate::refresh::tracking::agentdb::{AgentDb, Ruflo};
use crate::sys::usage_error::UsageError;
use crate::views::costs::progress::ScanProgress;
use crate::views::costs::record::{self, Storage};
use crate::views::terminal;

/// Total one Claude Code session, and store its cost-track record
#[derive(clap::Args)]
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
        let dry_run = self.dry_run || tracking::is_dry_run(env);
        let quiet = self.quiet || env.variable("TRACK_QUIET") == Some("1");
        let namespace = self
            .namespace
            .as_deref()
            .unwrap_or(tracking::namespace(env));
        let project = self
            .cwd
            .or_else(|| env.path_variable("TRACK_CWD"))
            .unwrap_or(".".into());
        let project = std::path::absolute(project).context("could not find the current folder")?;
        let main = match self.session.or_else(|| env.path_variable("TRACK_SESSION")) {
            Some(session) => tracking::find_session(env, &session)?
                .ok_or_else(|| tracking::unknown_session(&session))?,
            None => newest(env, &project)?,
        };
        File::open(&main.path)
            .with_context(|| format!("could not read {}", main.path.display()))?;

        let prices = Prices::load(env)?;
        let track = |mut ledger| {
            tracking::track(
                env,
                &mut ledger,
                &prices,
                &main,
                &mut ScanProgress::shown(!quiet),
            )
        };
        let ledger = if dry_run {
            Ledger::open_unsaved(env)
        } else {
            Ledger::open(env)
        };
        let (record, in_ledger) = match ledger.and_then(track) {
            Ok(record) => (record, Ok(())),
            // The transcripts alone still give the figures.
            Err(error) => (track(Ledger::blank(env)?)?, Err(error)),
        };
        let mut stores = vec![("ledger", in_ledger)];
        let folders = [
            Some(&*project),
            record.cwd.as_deref().map(Path::new),
            Some(Path::new(".")),
        ];
        if !dry_run && let Some(agentdb) = AgentDb::find(env, folders.into_iter().flatten()) {
            let ruflo = Ruflo::on_path_or_npx(env);
            stores.push((
                "AgentDB",
                ruflo.and_then(|ruflo| agentdb.store(env, &ruflo, namespace, &record)),
            ));
        }
        let storage = Storage::new(format!("{namespace}:{}", record.key()), &stores, dry_run);

        record
            .skipped
            .warnings
            .iter()
            .for_each(|warning| terminal::warn(warning));
        let written = self
            .out
            .or_else(|| env.path_variable("TRACK_OUT"))
            .map_or(Ok(()), |out| {
                write(&out, &(terminal::json(&record)? + "\n"))
            });
        let printed = match (self.json, quiet) {
            (true, _) => terminal::print_json(&record),
            (_, false) => terminal::print(&record::render(env, &prices, &record, &storage)),
            _ => Ok(()),
        };
        // A closed pipe counts as success, so it must not hide a failed store.
        stores
            .into_iter()
            .try_for_each(|(_, stored)| stored)
            .and(written)
            .and(printed)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn newest(env: &Environment, project: &Path) -> Result<Transcript> {
    let folders = locate::project_folders(env, project);
    let way_out = "name a project with --cwd, or a transcript with --session";
    let (project, root) = (
        project.display(),
        locate::roots(env).into_iter().next().unwrap_or_default(),
    );
    ensure!(
        !folders.is_empty(),
        UsageError(format!(
            "could not find a folder for {project} in {}; {way_out}",
            root.display()
        ))
    );
    let empty = || {
        UsageError(format!(
            "could not find a session in {}; {way_out}",
            folders[0].display()
        ))
    };
    locate::newest(&folders).with_context(empty)
}

fn write(path: &Path, text: &str) -> Result<()> {
    // A device or a pipe, such as /dev/stdout, is written to and not replaced.
    if path.metadata().is_ok_and(|target| !target.is_file()) {
        return std::fs::write(path, text)
            .with_context(|| format!("could not write {}", path.display()));
    }
    files::replace(&std::path::absolute(path)?, text.as_bytes(), Kind::Shared)
}
