use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::analysis::budgets::Budgets;
use crate::analysis::reports::{Grouping, History, Query, day};
use crate::sys::paths::short_path;
use crate::sys::usage_error::UsageError;
use crate::views::costs::progress::ScanProgress;
use crate::views::{costs, terminal};

/// Show cost by day, week, month, model, project or session
#[derive(clap::Args)]
pub struct Report {
    /// What each row stands for. Weeks start on Monday
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    by: Grouping,
    /// Show one source only
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    source: Option<Host>,
    /// The first day to include, as YYYY-MM-DD
    #[arg(long, value_name = "DAY", value_parser = day)]
    since: Option<Date>,
    /// The last day to include
    #[arg(long, value_name = "DAY", value_parser = day)]
    until: Option<Date>,
    /// Whose midnight ends a day, such as UTC or Asia/Tokyo [default: the system's]
    #[arg(long, alias = "tz", value_name = "ZONE", value_parser = zone)]
    timezone: Option<TimeZone>,
    /// Split each row by model
    #[arg(long)]
    breakdown: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print CSV
    #[arg(long, group = "format")]
    csv: bool,
    /// Write a page with charts, budgets and findings, which needs no network
    #[arg(long, group = "format", value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Report {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let Self {
            source,
            since,
            until,
            ..
        } = self;
        if let Some(path) = self
            .html
            .as_ref()
            .filter(|path| path.exists() && !path.is_file())
        {
            let path = path.display();
            bail!(UsageError(format!(
                "{path} is not a regular file; name one, such as report.html"
            )));
        }
        let query = Query {
            source,
            since,
            until,
            zone: self.timezone.unwrap_or_else(TimeZone::system),
        };
        let history = History::load_watched(
            env,
            query,
            &mut ScanProgress::shown(true),
            |_| {},
        )?;
        history
            .skipped
            .warnings
            .iter()
            .for_each(|warning| terminal::warn(warning));
        if let Some(path) = &self.html {
            return write_page(env, &history, path).map(|()| ExitCode::SUCCESS);
        }
        let report = history.report(self.by);
        if self.json {
            terminal::print_json(&report)?;
        } else if self.csv {
            terminal::print(&costs::csv::render(&report, self.breakdown)?)?;
        } else {
            terminal::print(&costs::report::render(
                env,
                &history,
                &report,
                self.breakdown,
            ))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn write_page(env: &Environment, history: &History, path: &Path) -> Result<()> {
    let budgets = Budgets::check(env, None, &mut ScanProgress::shown(true));
    let page = costs::page::render(env, history, budgets)?;
    files::replace(&std::path::absolute(path)?, page.as_bytes(), Kind::Shared)?;
    terminal::print(&format!("Wrote {}", short_path(env, path)))
}

fn zone(name: &str) -> Result<TimeZone, &'static str> {
    TimeZone::get(name).or(Err("name a time zone such as UTC or Europe/Paris"))
}
