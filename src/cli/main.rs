//! `cursor-usage`: maps a command's result to an exit code.

mod budgets;
mod commands;
mod credentials;
mod dashboard;
mod doctor;
mod document;
mod http;
mod install;
mod ledger;
mod mcp;
mod misuse;
mod plan;
mod preview;
mod prices;
mod pruning;
mod reports;
mod settings;
mod status;
mod subprocess;
mod tracking;
mod transcripts;
mod updates;
mod views;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use cursor_usage::environment::Environment;

use crate::commands::Cli;
use crate::misuse::Misuse;
use crate::views::terminal::{self, BAD};

fn main() -> ExitCode {
    let cli = Cli::parse();
    Environment::capture().and_then(|env| cli.run(&env)).unwrap_or_else(|error| {
        let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
        if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let message = terminal::printable_lines(&format!("{error:#}"));
        let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {message}");
        ExitCode::from(if error.is::<Misuse>() { 2 } else { 1 })
    })
}
