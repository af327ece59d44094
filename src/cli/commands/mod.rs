//! The command line: one file for each verb.

mod breakdown;
mod budget;
mod completions;
mod config;
mod doctor;
mod filters;
mod install;
mod login;
mod logout;
mod mcp;
mod optimize;
mod preview;
mod refresh;
mod report;
mod status;
mod templates;
mod track;
mod uninstall;
mod update;
mod usage;
mod why;

use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

const EXAMPLES: &str = "\
Examples:
  cursor-usage                  What runs out first, and when
  cursor-usage why yesterday    Where the money went
  cursor-usage optimize         The changes that would save most";

#[derive(Parser)]
#[command(
    after_help = EXAMPLES,
    version,
    about,
    max_term_width = 100,
    args_conflicts_with_subcommands = true
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    usage: usage::Usage,
}

#[derive(Subcommand)]
enum Command {
    Usage(usage::Usage),
    Why(why::Why),
    Optimize(optimize::Optimize),
    Report(report::Report),
    Budget(budget::Budget),
    Install(install::Install),
    Doctor(doctor::Doctor),
    Uninstall(uninstall::Uninstall),
    Config(config::Config),
    Status(status::Status),
    Preview(preview::Preview),
    Templates(templates::Templates),
    Breakdown(breakdown::Breakdown),
    Track(track::Track),
    Login(login::Login),
    Logout(logout::Logout),
    Update(update::Update),
    Mcp(mcp::Mcp),
    Completions(completions::Completions),
    #[command(hide = true)]
    Refresh(refresh::Refresh),
}

impl Cli {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        match self.command.unwrap_or(Command::Usage(self.usage)) {
            Command::Usage(command) => command.run(env),
            Command::Install(command) => command.run(env),
            Command::Uninstall(command) => command.run(env),
            Command::Doctor(command) => command.run(env),
            Command::Status(command) => command.run(env),
            Command::Config(command) => command.run(env),
            Command::Preview(command) => command.run(env),
            Command::Templates(command) => command.run(env),
            Command::Breakdown(command) => command.run(env),
            Command::Report(command) => command.run(env),
            Command::Why(command) => command.run(env),
            Command::Optimize(command) => command.run(env),
            Command::Track(command) => command.run(env),
            Command::Budget(command) => command.run(env),
            Command::Login(command) => command.run(env),
            Command::Logout(command) => command.run(env),
            Command::Update(command) => command.run(env),
            Command::Mcp(command) => command.run(env),
            Command::Completions(command) => command.run(env),
            Command::Refresh(command) => command.run(env),
        }
    }
}

fn host() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::key)).try_map(|name| name.parse::<Host>())
}

/// A folder that exists, by its one true path, so that each spelling of it is the same project.
fn folder(text: &str) -> Result<std::path::PathBuf, &'static str> {
    dunce::canonicalize(text)
        .ok()
        .filter(|path| path.is_dir())
        .ok_or("there is no such folder")
}

fn exit_code(success: bool) -> ExitCode {
    if success {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
