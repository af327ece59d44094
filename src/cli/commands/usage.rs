//! `cursor-usage usage`, which is also what runs with no command.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use crate::analysis::answer::{Answer, failure_json};
use crate::analysis::home::Home;
use crate::refresh::plan::Freshness;
use crate::views::costs::progress::ScanProgress;
use crate::views::{self, terminal};

const EXAMPLES: &str = "Examples:
  cursor-usage                  What runs out first, and when
  cursor-usage usage --watch    The same, kept up to date in a spare terminal
  cursor-usage usage --json     The figures, for a script";

const REDRAW: Duration = Duration::from_secs(15);
/// Without a reading, each redraw asks Cursor again.
const REDRAW_AFTER_FAILURE: Duration = Duration::from_secs(120);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Show what runs out first, and when, in each host that you use (the default)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Usage {
    /// Keep the screen up to date until Ctrl-C
    #[arg(long, conflicts_with_all = ["json", "raw"])]
    watch: bool,
    /// Ask Cursor even if the last reading is fresh
    #[arg(long)]
    refresh: bool,
    /// Print JSON with Cursor's own replies added
    #[arg(long)]
    raw: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Usage {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let freshness = if self.refresh || self.raw {
            Freshness::Now
        } else {
            Freshness::Recent
        };
        if self.json || self.raw {
            return print_json(env, freshness, self.raw);
        }
        let home = Home::load(env, freshness, &mut ScanProgress::of_history())?;
        if self.watch {
            return watch(env, home);
        }
        show(&views::usage::render(env, &home, None), &home)?;
        match home.failure() {
            Some(failure) => Err(failure.clone().into()),
            None => Ok(ExitCode::SUCCESS),
        }
    }
}

fn print_json(env: &Environment, freshness: Freshness, with_raw: bool) -> Result<ExitCode> {
    let answer = Answer::load(env, Host::Cursor, freshness)
        .inspect_err(|error| _ = terminal::print_json(&failure_json(error)))?;
    terminal::print_json(&answer.to_json(env, None, with_raw))?;
    Ok(super::exit_code(answer.usage.ok))
}

fn show(screen: &str, home: &Home) -> Result<()> {
    if !screen.is_empty() {
        terminal::print(screen)?;
    }
    for warning in &home.warnings {
        terminal::warn(warning);
    }
    Ok(())
}

/// Ends only with Ctrl-C, or when no one reads the output any more.
fn watch(env: &Environment, first: Home) -> Result<ExitCode> {
    let mut loaded = Ok(first);
    loop {
        let env = &env.later();
        clear_screen()?;
        let failure = match &loaded {
            Ok(home) => {
                show(
                    &views::usage::render(env, home, terminal::height(env)),
                    home,
                )?;
                home.failure().map(ToString::to_string)
            }
            Err(error) => Some(format!("{error:#}")),
        };
        if let Some(failure) = &failure {
            terminal::warn(failure);
        }
        std::thread::sleep(failure.map_or(REDRAW, |_| REDRAW_AFTER_FAILURE));
        loaded = Home::load(&env.later(), Freshness::Recent, &mut |_| {});
    }
}

/// In a file or a pipe, an empty line parts one screen from the next.
fn clear_screen() -> Result<()> {
    let stdout = std::io::stdout();
    if stdout.is_terminal() {
        // Sent even under `NO_COLOR`, since it is not colour.
        write!(anstream::AutoStream::always(stdout), "{CLEAR_SCREEN}")?;
    } else {
        writeln!(&stdout)?;
    }
    Ok(())
}
