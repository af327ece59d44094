use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

use crate::analysis::answer::{Answer, failure_json};
use crate::refresh::plan::{self, Freshness};
use crate::views::{self, terminal};

/// Show the Cursor plan, its pace and the current advice (the default)
#[derive(clap::Args)]
pub struct Usage {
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
        let current = plan::current(env, freshness).inspect_err(|error| {
            if self.json || self.raw {
                let _ = terminal::print_json(&failure_json(error));
            }
        })?;
        let answer = Answer::new(env, &current.situation(env), None);
        if self.json || self.raw {
            terminal::print_json(&answer.to_json(&current, self.raw))?;
        } else {
            terminal::print(&views::usage::render(
                env,
                &current.situation(env),
                current.reading()?,
                &answer,
            ))?;
        }
        Ok(super::exit_code(answer.usage.ok))
    }
}
