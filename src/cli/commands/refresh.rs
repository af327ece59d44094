//! `cursor-usage refresh`: the slow work that the hook starts and never waits for.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::account::Account;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;

use crate::refresh::{plan, pruning, spend, tracking};
use crate::setup::updates;
use crate::sys::settings::{self, store};

/// No write takes this long, so an older half-written file was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Read the Cursor plan for the hook
#[derive(clap::Args)]
pub struct Refresh {
    /// Be the worker that keeps Cursor's spend up to date
    #[arg(long)]
    cursor: bool,
    /// Be the worker for the Claude Code account with this configuration folder
    #[arg(long, value_name = "DIR", conflicts_with = "cursor")]
    claude: Option<PathBuf>,
    /// Only copy this session's record to its project's AgentDB
    #[arg(long, value_name = "TRANSCRIPT", conflicts_with = "claude")]
    agentdb: Option<PathBuf>,
}

impl Refresh {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        close_inherited_descriptors();
        if let Some(transcript) = self.agentdb {
            tracking::background::copy_to_agentdb(env, &transcript)?;
            return Ok(ExitCode::SUCCESS);
        }
        store::keep_last_good(env);
        let refreshed = match self.claude {
            Some(folder) => spend::work(env, &Account::Claude(folder)),
            None if self.cursor => spend::work(env, &Account::Cursor),
            None => refresh_plan(env),
        };
        refreshed.and(tidy_up(&env.later()))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A command can start this too, in its own time zone. So it leaves spend alone once a budget
/// depends on that.
fn refresh_plan(env: &Environment) -> Result<()> {
    let layers = settings::layers(env);
    plan::refresh_if_due(env, &layers)?;
    if layers.settings().0.has_budget(Host::Cursor) {
        return Ok(());
    }
    spend::work(env, &Account::Cursor)
}

fn tidy_up(env: &Environment) -> Result<()> {
    // Our folder may have been purged while the worker ran, and must not come back.
    if !env.folder.exists() {
        return Ok(());
    }
    updates::check_if_due(env, &settings::layers(env).settings().0);
    files::sweep(&env.folder, ABANDONED_AFTER);
    pruning::prune(env)
}

/// A host waits on any pipe of its own that has leaked this far.
fn close_inherited_descriptors() {
    #[cfg(unix)]
    for descriptor in 3..256 {
        // SAFETY: this process has opened nothing yet, so no part of it owns these.
        #[expect(unsafe_code)]
        unsafe {
            libc::close(descriptor)
        };
    }
}
