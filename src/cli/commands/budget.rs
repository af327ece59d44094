//! `cursor-usage budget`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::{self, Level, Span};
use cursor_usage::sys::clock::after;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::typed;
use serde_json::json;
use strum::VariantArray;

use crate::analysis::budgets::Budgets;
use crate::refresh::spend::{self, Wanted};
use crate::setup::install::{self, Target};
use crate::sys::console::warn;
use crate::sys::settings::budgets::{self, Loosening, Selection};
use crate::sys::settings::{self, store};
use crate::sys::usage_error::UsageError;
use crate::views::costs::progress::ScanProgress;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage budget set 20 --period day --enforce   Stop at $20 a day, in each host in use
  cursor-usage budget set 50 --source cursor          Warn as on-demand spend nears $50
  cursor-usage budget snooze 1h                       Go on past a spent budget for an hour";

/// Set, check, snooze or clear budgets
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Budget {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set a budget, replacing any with the same source and period
    #[command(after_help = EXAMPLES)]
    Set {
        #[arg(value_parser = typed::dollars, allow_negative_numbers = true)]
        usd: Usd,
        #[command(flatten)]
        which: Which,
        /// Once it is spent, end the running turn and refuse new prompts
        #[arg(long)]
        enforce: bool,
    },
    /// Show each budget, and exit with 1 if one is spent or unknown (the default)
    Check {
        /// The chat for a chat budget [default: the newest]
        #[arg(long, value_name = "PATH|ID")]
        session: Option<PathBuf>,
    },
    /// Stop nothing for a while; 0 ends a snooze
    Snooze {
        #[arg(value_name = "TIME", default_value = "1h", value_parser = time_with_unit)]
        seconds: i64,
    },
    /// Remove the budgets that match, or all of them
    Clear(Which),
}

#[derive(clap::Args)]
struct Which {
    /// The host [default: each one in use]
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    source: Option<Host>,
    /// `cycle` is Cursor's on-demand spend. The others count all use, by chat (or `session`) or
    /// in the local calendar
    #[arg(long, value_parser = span(), ignore_case = true)]
    period: Option<Span>,
}

impl Budget {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        store::keep_last_good(env);
        match self.action.unwrap_or(Action::Check { session: None }) {
            Action::Check { session } => {
                let level = show(env, session.as_deref(), self.json)?;
                return Ok(super::exit_code(level < Level::Unknown));
            }
            Action::Set {
                usd,
                which,
                enforce,
            } => {
                let wanted = Wanted {
                    source: which.source,
                    period: which.period_to_set()?,
                    usd,
                    enforce,
                };
                set(env, &wanted.budgets(env)?)?;
                show(env, None, self.json)?;
            }
            Action::Clear(Which { source, period }) => {
                budgets::clear(env, Selection { source, period })?;
                update_hook_entries(env);
                show(env, None, self.json)?;
            }
            Action::Snooze { seconds } => snooze(env, seconds, self.json)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Which {
    fn period_to_set(&self) -> Result<Span> {
        match (self.period, self.source) {
            (Some(period), _) => Ok(period),
            (None, Some(Host::Cursor)) => Ok(Span::Cycle),
            (None, Some(Host::Claude) | None) => {
                bail!(UsageError("add --period chat, day, week or month".into()))
            }
        }
    }
}

/// Prints each budget, and gives the worst level.
fn show(env: &Environment, session: Option<&Path>, json: bool) -> Result<Level> {
    let budgets = Budgets::check(env, session, &mut ScanProgress::shown(true))?;
    if json {
        terminal::print_json(&budgets.to_json())?;
    } else {
        terminal::print(&views::budgets::render(&budgets, terminal::width(env)))?;
    }
    Ok(budgets.level())
}

fn set(env: &Environment, new: &[budget::Budget]) -> Result<()> {
    let old = settings::layers(env).settings().0.budgets;
    spend::set_budgets(env, new, Loosening::Allowed, &mut ScanProgress::shown(true))?;
    update_hook_entries(env);
    for budget in new {
        let was_enforced = old.iter().any(|old| budget.replaces(old) && old.enforce);
        if was_enforced && !budget.enforce {
            warn("this budget no longer blocks anything; set it again with --enforce if it should");
        }
        let target = Target::user(env, budget.source);
        if !install::is_installed(&target) {
            let command = target.install_command();
            warn(&format!("chats hear of a budget only after `{command}`"));
        }
    }
    Ok(())
}

/// The budgets are already saved, so a failure here is only a warning.
fn update_hook_entries(env: &Environment) {
    match install::follow_budgets(env) {
        Ok(notes) => notes.iter().for_each(|note| eprintln!("{note}")),
        Err(error) => warn(&format!("{error:#}")),
    }
}

/// This is the way out of a block, so it waits for no network and no scan.
fn snooze(env: &Environment, seconds: i64, json: bool) -> Result<()> {
    let until = Some(after(env.now, seconds)).filter(|_| seconds > 0);
    budgets::snooze(env, until)?;
    if json {
        return terminal::print_json(&json!({"snoozed_until": until}));
    }
    terminal::print(&views::budgets::snooze(until))
}

fn span() -> impl TypedValueParser<Value = Span> {
    let values = Span::VARIANTS.iter().map(|span| match span {
        Span::Session => PossibleValue::new(span.name()).alias(span.key()),
        _ => PossibleValue::new(span.key()),
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Span>())
}

/// A bare number would be seconds, which no one means here.
fn time_with_unit(text: &str) -> typed::ParseResult<i64> {
    match text.trim().parse::<f64>() {
        Ok(number) if number != 0.0 => Err("add a unit, as in 30m, 1h or 2d"),
        _ => typed::seconds(text),
    }
}
