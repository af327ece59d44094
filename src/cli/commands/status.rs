//! `cursor-usage status`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use crate::analysis::status;
use crate::setup::install::{self, Target};
use crate::views::{self, terminal};

const EXAMPLES: &str = "Examples:
  cursor-usage status           Which sign-in is used, and which settings are in force
  cursor-usage status --json    The same, for a script";

/// Show where the sign-in and each setting come from, without using the network
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Status {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let status = status::Status::new(env, Host::Cursor)?;
        if self.json {
            terminal::print_json(&status.to_json())?;
        } else {
            let mut hooked = Vec::from(Host::ALL);
            hooked.retain(|host| install::is_installed(&Target::user(env, *host)));
            terminal::print(&views::status::render(env, &status, &hooked))?;
        }
        if !status.problems.is_empty() {
            bail!(status.problems.join("\n"));
        }
        Ok(ExitCode::SUCCESS)
    }
}
