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
    match Environment::capture().and_then(|env| cli.run(&env)) {
        Ok(code) => code,
        // The reader, such as `head`, has all that it wants.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let message = terminal::printable_lines(&format!("{error:#}"));
            let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {message}");
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
