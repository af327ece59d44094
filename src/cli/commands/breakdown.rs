//! `cursor-usage breakdown`.

use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use super::filters;
use crate::analysis::answer::failure_json;
use crate::analysis::history::Query;
use crate::analysis::reports::{Grouping, Report};
use crate::refresh::{account, hosts};
use crate::sys::when::{Days, When};
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage breakdown         Which models used up this cycle
  cursor-usage breakdown --json  The same, for a script";

/// Show this Cursor cycle's cost, requests and tokens by model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Breakdown {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Breakdown {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        if !hosts::to_show(env, Host::Cursor).contains(&Host::Cursor) {
            self.this_month_by_model(env)?;
            return Ok(ExitCode::SUCCESS);
        }
        match account::breakdown(env) {
            Ok(breakdown) if self.json => terminal::print_json(&breakdown)?,
            Ok(breakdown) => {
                terminal::print(&views::breakdown::render(&breakdown, terminal::width(env)))?
            }
            Err(error) if self.json => {
                terminal::print_json(&failure_json(&error))?;
                return Err(error);
            }
            Err(error) => return Err(error),
        }
        Ok(ExitCode::SUCCESS)
    }

    /// For someone who has no Cursor.
    fn this_month_by_model(&self, env: &Environment) -> Result<()> {
        let query = Query::default().during(When::Days(Days::ThisMonth));
        let history = filters::load(env, query)?;
        let report = Report::of(env, &history, Grouping::Model, None);
        if self.json {
            return terminal::print_json(&report);
        }
        terminal::print(&views::costs::report::render(env, &history, &report, false))
    }
}
