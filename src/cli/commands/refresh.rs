//! `cursor-usage refresh`: the slow work that the hook starts and never waits for.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::state::account::Account;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::Lock;

use crate::refresh::plan::{self, Freshness};
use crate::refresh::{pruning, spend, tracking};
use crate::setup::updates;
use crate::sys::settings::{self, store};

/// No write takes this long, so an older half-written file was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Bring the hook's figures for Cursor up to date
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Refresh {
    /// Do it for the Claude Code account with this configuration folder
    #[arg(long, value_name = "DIR")]
    claude: Option<PathBuf>,
    /// Only copy this session's record to its project's AgentDB
    #[arg(long, value_name = "TRANSCRIPT")]
    agentdb: Option<PathBuf>,
    /// Only read the Cursor plan, as a command that waited for it would
    #[arg(long)]
    for_command: bool,
}

impl Refresh {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        close_inherited_descriptors();
        let running = files::open_private(&env.lock_file(Lock::Background));
        if let Ok(lock) = &running {
            let _ = lock.try_lock_shared();
        }
        if let Some(transcript) = self.agentdb {
            tracking::background::copy_to_agentdb(env, &transcript)?;
        } else if self.for_command {
            plan::current(env, Freshness::Exact)?;
        } else {
            for_hook(env, self.claude.map_or(Account::Cursor, Account::Claude))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A failure of one part does not keep the others from running.
fn for_hook(env: &Environment, account: Account) -> Result<()> {
    store::keep_last_good(env);
    let plan = match account {
        Account::Cursor => plan::refresh_if_due(env, &settings::layers(env)),
        Account::Claude(_) => Ok(()),
    };
    let spend = spend::work(env, &account);
    let tidied = tidy_up(&env.later());
    plan.and(spend).and(tidied)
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
