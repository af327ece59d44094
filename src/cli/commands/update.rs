//! `cursor-usage update`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::VERSION;
use serde_json::{Value, json};

use crate::setup::updates::{self, Finding, Installation};
use crate::setup::{install, root};
use crate::sys::console::warn;
use crate::sys::paths::short_path;
use crate::views::terminal;

const EXAMPLES: &str = "\
Examples:
  cursor-usage update          Update the programs and their hook entries
  cursor-usage update --check  Only look for a newer release";

/// Update to the newest release, or say how to
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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
    /// For the program that this one has just replaced: only update the hook entries
    #[arg(long, hide = true, exclusive = true)]
    entries: bool,
}

/// What happened, in words and as JSON.
struct Outcome {
    message: String,
    json: Value,
}

impl Update {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        root::refuse_in_another_home(env)?;
        if self.entries {
            terminal::print(&install::follow_budgets(env)?.join("\n"))?;
            return Ok(ExitCode::SUCCESS);
        }
        let outcome = match &self.copy_to {
            Some(folder) => copy(env, folder, self.released)?,
            None if self.dismiss => dismiss(env)?,
            None if self.check => Outcome::of(&updates::check(env)),
            None => update(env)?,
        };
        if self.json {
            terminal::print_json(&outcome.json)?;
        } else {
            terminal::print(&terminal::wrap(&outcome.message, 0, terminal::width(env)))?;
        }
        Ok(super::exit_code(outcome.json.get("error").is_none()))
    }
}

impl Outcome {
    fn of(finding: &Finding) -> Self {
        Self {
            message: finding.describe(),
            json: finding.to_json(),
        }
    }
}

/// The hook entries are seen to even with nothing to download, since the programs may have been
/// updated in another way.
fn update(env: &Environment) -> Result<Outcome> {
    let finding = updates::check(env);
    let mut outcome = Outcome::of(&finding);
    let entries = match (&finding, Installation::of_this_copy()) {
        (Finding::Newer { release, .. }, Installation::Release) => {
            let installed = updates::install(env, release)?;
            outcome.message = format!(
                "Updated cursor-usage from {VERSION} to {}. Open chats get the new hook at once, \
                 and the MCP server when it next starts.",
                installed.version
            );
            outcome.json["available"] = false.into();
            outcome.json["installed"] = installed.version.as_str().into();
            installed.update_entries()
        }
        _ => install::follow_budgets(env),
    };
    match entries.context("the hook entries could not be updated") {
        Ok(sentences) => outcome.message = [vec![outcome.message], sentences].concat().join(" "),
        Err(error) => warn(&format!("{error:#}; then run `cursor-usage install`")),
    }
    Ok(outcome)
}

fn copy(env: &Environment, folder: &Path, released: bool) -> Result<Outcome> {
    let version = updates::copy_to(env, folder, released)?;
    let folder = short_path(env, folder);
    Ok(Outcome {
        message: format!("Put cursor-usage {version} and its hook in {folder}."),
        json: json!({"installed": version}),
    })
}

fn dismiss(env: &Environment) -> Result<Outcome> {
    let (message, version) = updates::dismiss(env)?;
    Ok(Outcome {
        message,
        json: json!({"dismissed": version}),
    })
}
