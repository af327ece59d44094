use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::environment::Environment;
use serde_json::json;

use crate::updates::{self, Finding};
use crate::views::terminal;

/// Update to the newest release, or say how to
#[derive(clap::Args)]
pub struct Update {
    /// Only say whether there is one
    #[arg(long)]
    check: bool,
    /// Stop offering the newest known version
    #[arg(long, conflicts_with = "check")]
    dismiss: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Update {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let (message, json, success) = if self.dismiss {
            let (message, version) = updates::dismiss(env)?;
            (message, json!({"dismissed": version}), true)
        } else {
            let finding = updates::check(env);
            (finding.describe(), finding.to_json(), !matches!(finding, Finding::Unknown(_)))
        };
        if self.json {
            terminal::print_json(&json)
        } else {
            terminal::print(&terminal::wrap(&message, 0, terminal::width(env)))
        }?;
        Ok(super::exit_code(success))
    }
}
