//! The command line: one file for each verb.

mod report;
mod track;

use std::fmt;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use cursor_usage::environment::Environment;

#[derive(Parser)]
#[command(version, about, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Track(track::Track),
    Report(report::Report),
}

impl Cli {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        match self.command {
            Command::Track(command) => command.run(env),
            Command::Report(command) => command.run(env),
        }
    }
}

/// An error in how a command was called, which exits with 2.
#[derive(Debug)]
pub struct Misuse(pub String);

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Misuse {}
