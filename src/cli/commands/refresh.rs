use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

use crate::refresh::tracking::background;
use crate::refresh::{plan, pruning};
use crate::setup::updates;
use crate::sys::settings;

/// The slow work that the hook starts and never waits for
#[derive(clap::Args)]
pub struct Refresh {
    /// Track this Claude Code session in place of reading the Cursor plan
    #[arg(long, requires = "session")]
    transcript: Option<PathBuf>,
    #[arg(long)]
    session: Option<String>,
}

impl Refresh {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        close_inherited_descriptors();
        let layers = settings::layers(env);
        let refreshed = match self.session.zip(self.transcript) {
            Some((session, transcript)) => background::after_turn(env, &session, &transcript),
            None => plan::refresh_if_due(env, &layers),
        };
        updates::check_if_due(env, &layers.settings().0);
        cursor_usage::sys::files::sweep(&env.folder, std::time::Duration::from_secs(60));
        refreshed
            .and(pruning::prune(env))
            .map(|()| ExitCode::SUCCESS)
    }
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
