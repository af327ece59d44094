use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::CLI;

use crate::views::terminal;

/// Print a script that completes commands in your shell
#[derive(clap::Args)]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, _: &Environment) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), CLI, &mut script);
        terminal::print(&String::from_utf8(script)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
