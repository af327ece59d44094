//! `cursor-usage doctor`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::state::check_code;
use cursor_usage::sys::environment::Environment;
use serde_json::json;

use crate::setup::{doctor, root};
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage doctor              Check each host that you use
  cursor-usage doctor --project .  Check this project's shared files
  cursor-usage doctor --confirm    Find out whether the hook's text reaches the model";

/// Check that it works, and give the fix for each problem
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// The program to check [default: each one that you use]
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    host: Option<Host>,
    /// Check this project's installation [default: your own, else this folder's]
    #[arg(long, value_name = "DIR", value_parser = super::folder)]
    project: Option<PathBuf>,
    /// Have the hook send codes for ten minutes, to confirm that its text reaches the model
    #[arg(long, conflicts_with = "json")]
    confirm: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        root::refuse_in_another_home(env)?;
        if self.confirm {
            ensure!(
                check_code::begin(env),
                "could not write to {}; check its permissions",
                env.folder.display()
            );
            terminal::print(&views::doctor::confirmation(env))?;
            return Ok(ExitCode::SUCCESS);
        }
        let checks = doctor::run(env, self.host, self.project.as_deref());
        if self.json {
            terminal::print_json(&json!({"ok": checks.are_healthy(), "checks": checks.0}))?;
        } else {
            terminal::print(&views::doctor::checks(env, &checks))?;
        }
        Ok(super::exit_code(checks.are_healthy()))
    }
}
