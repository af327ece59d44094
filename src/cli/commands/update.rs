use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::VERSION;
use serde_json::{Value, json};

use crate::setup::updates::{self, Finding, Installation};
use crate::sys::paths::short_path;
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
    /// For the installers: put this program and its hook into a folder
    #[arg(long, hide = true, conflicts_with_all = ["check", "dismiss"])]
    copy_to: Option<PathBuf>,
    /// For the installers: the copy came from a release, so it may replace itself
    #[arg(long, hide = true, requires = "copy_to")]
    released: bool,
}

impl Update {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let (message, json) = self.act(env)?;
        if self.json {
            terminal::print_json(&json)
        } else {
            terminal::print(&terminal::wrap(&message, 0, terminal::width(env)))
        }?;
        Ok(super::exit_code(json.get("error").is_none()))
    }

    fn act(&self, env: &Environment) -> Result<(String, Value)> {
        if let Some(folder) = &self.copy_to {
            let version = updates::copy_to(env, folder, self.released)?;
            let folder = short_path(env, folder);
            let message = format!("Put cursor-usage {version} and its hook in {folder}.");
            return Ok((message, json!({"installed": version})));
        }
        if self.dismiss {
            let (message, version) = updates::dismiss(env)?;
            return Ok((message, json!({"dismissed": version})));
        }
        let finding = updates::check(env);
        let mut json = finding.to_json();
        match (&finding, Installation::of_this_copy()) {
            (Finding::Newer { release, .. }, Installation::Release) if !self.check => {
                let version = updates::install(env, release)?;
                let message = format!(
                    "Updated cursor-usage from {VERSION} to {version}. Open chats get the new hook \
                     at once, and the MCP server when it next starts."
                );
                (json["available"], json["installed"]) = (false.into(), version.into());
                Ok((message, json))
            }
            _ => Ok((finding.describe(), json)),
        }
    }
}
