//! `cursor-usage breakdown`.

use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

use crate::analysis::answer::failure_json;
use crate::refresh::account;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage breakdown         Which models used up this cycle
  cursor-usage breakdown --json  The same, for a script";

/// Show this Cursor cycle's cost, requests and tokens by model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Breakdown {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Breakdown {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        match account::breakdown(env) {
            Ok(breakdown) if self.json => terminal::print_json(&breakdown)?,
            Ok(breakdown) => {
                terminal::print(&views::breakdown::render(&breakdown, terminal::width(env)))?
            }
            Err(error) if self.json => {
                terminal::print_json(&failure_json(&error))?;
                return Err(error);
            }
            Err(error) => return Err(error),
        }
        Ok(ExitCode::SUCCESS)
    }
}
