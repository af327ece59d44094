//! `cursor-usage`: maps a command's result to an exit code.

mod analysis;
mod claude;
mod commands;
mod cost;
mod cursor;
mod ledger;
mod mcp;
mod refresh;
mod setup;
mod sys;
mod views;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use cursor_usage::sys::environment::Environment;

use crate::commands::Cli;
use crate::sys::usage_error::UsageError;
use crate::views::terminal::{self, BAD};

fn main() -> ExitCode {
    let cli = Cli::parse();
    Environment::capture()
        .and_then(|env| cli.run(&env))
        .unwrap_or_else(|error| {
            let mut causes = error
                .chain()
                .filter_map(|cause| cause.downcast_ref::<io::Error>());
            if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
                return ExitCode::SUCCESS;
            }
            let message = terminal::printable_lines(&format!("{error:#}"));
            let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {message}");
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        })
}
