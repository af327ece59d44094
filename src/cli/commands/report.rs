//! `report`: where the money went, as a table, JSON, CSV or a page.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};

use super::filters::{self, Filters};
use crate::analysis::budgets::Budgets;
use crate::analysis::history::{History, Query};
use crate::analysis::optimize;
use crate::analysis::reports::{self, Grouping};
use crate::ledger;
use crate::sys::paths::short_path;
use crate::sys::usage_error::UsageError;
use crate::sys::when::When;
use crate::views::costs::progress::ScanProgress;
use crate::views::{costs, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage report last-month --project . --by chat   One client's chats, for an invoice
  cursor-usage report --from export.csv --by user        What a team spent
  cursor-usage report --from a.db --from b.db            Two machines' ledgers together";

/// Show cost by day, model, project, branch, chat and more
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Report {
    /// A day (2026-12-07), a month (2026-12), 7d, 2w, today, yesterday, this-week, last-week,
    /// this-month, last-month, cycle (Cursor's) or window (Claude's 5 hours) [default: all time]
    when: Option<When>,
    /// What each row stands for. Weeks start on Monday
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    by: Grouping,
    /// Keep the N most expensive rows, and fold the rest into one
    #[arg(long, value_name = "N", value_parser = row_count)]
    top: Option<usize>,
    /// Show every row, even if the table is taller than the terminal
    #[arg(long, overrides_with = "top")]
    all: bool,
    /// Split each row by model
    #[arg(long)]
    breakdown: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print CSV
    #[arg(long, group = "format")]
    csv: bool,
    /// Write a page with charts, which needs no network. With a filter, it shows nothing else
    #[arg(long, group = "format", value_name = "FILE")]
    html: Option<PathBuf>,
    /// Ask Cursor for its whole history again, to mend a gap
    #[arg(long, conflicts_with = "from")]
    refetch: bool,
    #[command(flatten)]
    filters: Filters,
}

impl Report {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let query = Query {
            refetch: self.refetch,
            ..self.filters.query(self.when)?
        };
        if query.refetch && !query.wants(Host::Cursor) {
            bail!(UsageError(
                "--refetch asks Cursor, so it cannot be used with another --source".into()
            ));
        }
        if let Some(path) = &self.html {
            check_page_path(path, &query)?;
        }
        let history = filters::load(env, query)?;
        let report = |top| reports::Report::of(env, &history, self.by, top);
        // A table says this itself. A file may go to a client, so only the user is told.
        if (self.csv || self.html.is_some())
            && let Some(note) = costs::captions::in_no_project(&history)
        {
            terminal::warn(&note);
        }

        if let Some(path) = &self.html {
            write_page(env, &history, self.top, path)?;
        } else if self.json {
            terminal::print_json(&report(self.top))?;
        } else if self.csv {
            let csv = costs::csv::render(&history, &report(self.top), self.breakdown)?;
            terminal::print(&csv)?;
        } else {
            let top = match self.top {
                // The latest periods come last, so they stay in view by themselves.
                None if self.all || self.by.is_period() => None,
                None => costs::report::rows_in_view(env, &history, self.breakdown),
                asked => asked,
            };
            let tables = costs::report::render(env, &history, &report(top), self.breakdown);
            terminal::print(&tables)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row_count(text: &str) -> Result<usize, &'static str> {
    let count = text.parse().ok().filter(|count| *count > 0);
    count.ok_or("give a number of rows, such as 10")
}

fn check_page_path(path: &Path, query: &Query) -> Result<()> {
    let Ok(existing) = dunce::canonicalize(path) else {
        return Ok(());
    };
    let is_same = |read: &PathBuf| dunce::canonicalize(read).is_ok_and(|read| read == existing);
    let cause = if !existing.is_file() {
        "is not a regular file; name one"
    } else if query.from.iter().any(is_same) {
        "is also given to --from; name another file"
    } else if ledger::is_database(&existing) {
        "is a database; name another file"
    } else {
        return Ok(());
    };
    let message = format!("{} {cause}, such as report.html", path.display());
    bail!(UsageError(message))
}

fn write_page(env: &Environment, history: &History, top: Option<usize>, path: &Path) -> Result<()> {
    let mut extras = costs::page::Extras::default();
    // A filtered page may go to a client, who has no business with the plan or the user's habits.
    if !history.query.is_filtered() {
        extras.suggestions = Some(optimize::suggest(env, history)?);
        if history.query.is_local() {
            extras.budgets = Some(Budgets::check(env, None, &mut ScanProgress::shown(true)));
        }
    }
    let page = costs::page::render(env, history, top, &extras)?;
    files::replace(&std::path::absolute(path)?, page.as_bytes(), Kind::Shared)?;
    terminal::print(&format!("Wrote {}", short_path(env, path)))
}
