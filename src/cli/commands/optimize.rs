use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use serde::Serialize;

use super::filters::{self, Filters};
use crate::analysis::optimize::observation::{self, Observation};
use crate::analysis::optimize::{self, HostSetting, Suggestions};
use crate::setup::{changes, host_settings};
use crate::sys::when::When;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage optimize                     What would have saved most in the last 30 days
  cursor-usage optimize --from export.csv   The same for an export from Cursor's dashboard
  cursor-usage optimize apply compact       Make Claude Code compact chats at 200k";

const APPLY_EXAMPLES: &str = "\
Examples:
  cursor-usage optimize apply compact --dry-run   Show the change, and make none
  cursor-usage optimize apply cache               Keep the cache for an hour";

const UNDO_EXAMPLES: &str = "\
Examples:
  cursor-usage optimize undo compact           Let Claude Code choose when to compact again
  cursor-usage optimize undo cache --dry-run   Show the change, and make none";

/// Replay your history to find the changes that would save most
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Optimize {
    #[command(subcommand)]
    action: Option<Action>,
    /// The period to replay, such as 7d, 2026-12 or cycle [default: 30d, or all of --from]
    when: Option<When>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Change a setting of Claude Code
    #[command(after_help = APPLY_EXAMPLES)]
    Apply {
        #[command(flatten)]
        edit: Edit,
        /// Replace a value that you set yourself. Undo gives it back
        #[arg(long)]
        replace: bool,
    },
    /// Put a setting back as it was
    #[command(after_help = UNDO_EXAMPLES)]
    Undo(Edit),
}

#[derive(clap::Args)]
struct Edit {
    #[arg(value_enum, ignore_case = true)]
    name: HostSetting,
    /// Show the change, and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    suggestions: &'a Suggestions,
    applied: &'a [Observation],
}

impl Optimize {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        match &self.action {
            None => self.suggest(env)?,
            Some(Action::Apply { edit, replace }) => edit.apply(env, *replace)?,
            Some(Action::Undo(edit)) => edit.undo(env)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn suggest(self, env: &Environment) -> Result<()> {
        let query = optimize::with_defaults(self.filters.query(self.when)?);
        let history = filters::load(env, query)?;
        let suggestions = &optimize::suggest(env, &history)?;
        let applied = &observation::observe(env, &history, &host_settings::applied(env))?;
        if self.json {
            return terminal::print_json(&Json {
                suggestions,
                applied,
            });
        }
        let screen = views::optimize::render(env, &history, suggestions, applied);
        terminal::print(&screen)
    }
}

impl Edit {
    fn apply(&self, env: &Environment, replace: bool) -> Result<()> {
        let plan = || host_settings::application(env, self.name, replace);
        terminal::print(&if self.dry_run {
            views::changes::diff(env, &plan()?)
        } else {
            views::optimize::edits::applied(env, self.name, &changes::apply(env, plan)?)
        })
    }

    fn undo(&self, env: &Environment) -> Result<()> {
        let plan = || host_settings::removal(env, self.name);
        terminal::print(&if self.dry_run {
            views::changes::diff(env, &plan()?)
        } else {
            views::optimize::edits::undone(env, self.name, &changes::apply(env, plan)?)
        })
    }
}
