//! The options that choose which calls a command looks at.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::NonEmptyStringValueParser as NotEmpty;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use jiff::tz::TimeZone;

use crate::analysis::history::{self, History, Query};
use crate::sys::usage_error::UsageError;
use crate::sys::when::When;
use crate::views::costs::progress::ScanProgress;
use crate::views::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Start at the beginning of this period, such as 2026-12-01, 7d or last-month
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Stop at the end of this period
    #[arg(long, value_name = "WHEN")]
    until: Option<When>,
    /// Only this project, with its worktrees: a folder such as . or a name. Can be repeated
    #[arg(long, value_name = "DIR|NAME", value_parser = NotEmpty::new())]
    project: Vec<String>,
    /// Only this git branch
    #[arg(long, value_parser = NotEmpty::new())]
    branch: Option<String>,
    /// Only this model: its id, or a part such as opus
    #[arg(long, value_parser = NotEmpty::new())]
    model: Option<String>,
    /// Only this chat: its id, or the start of it
    #[arg(long, visible_alias = "chat", value_name = "ID", value_parser = NotEmpty::new())]
    session: Option<String>,
    /// Only this host
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    source: Option<Host>,
    /// Read only this, and store nothing: a CSV export, a Claude Code folder or a ledger.db. Can
    /// be repeated
    #[arg(long, value_name = "PATH")]
    from: Vec<PathBuf>,
    /// Whose midnight ends a day, such as UTC or Asia/Tokyo [default: the system's]
    #[arg(long, alias = "tz", value_name = "ZONE", value_parser = history::zone)]
    timezone: Option<TimeZone>,
}

impl Filters {
    /// `when` is the command's first argument, which stands for both `--since` and `--until`.
    pub fn query(self, when: Option<When>) -> Result<Query> {
        if let Some(when) = when
            && (self.since.is_some() || self.until.is_some())
        {
            let message = format!("give either {when} or --since and --until, not both");
            bail!(UsageError(message));
        }
        Ok(Query {
            source: self.source,
            since: when.or(self.since),
            until: when.or(self.until),
            zone: self.timezone.unwrap_or_else(TimeZone::system),
            projects: self.project,
            branch: self.branch,
            model: self.model,
            chat: self.session,
            from: self.from,
            ..Query::default()
        })
    }
}

/// Loads the history, with its progress and then its warnings on stderr.
pub fn load(env: &Environment, query: Query) -> Result<History> {
    let history = History::load(env, query, &mut ScanProgress::of_history())?;
    for warning in &history.skipped.warnings {
        terminal::warn(warning);
    }
    Ok(history)
}
