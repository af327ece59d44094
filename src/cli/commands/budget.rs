use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::{self, Level, Span};
use cursor_usage::settings::{BUDGETS, SNOOZED_UNTIL};
use cursor_usage::sys::clock::after;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::typed;
use serde_json::{Value, json};

use crate::analysis::budgets::Budgets;
use crate::setup::install::{self, Target};
use crate::sys::settings::store;
use crate::sys::times;
use crate::sys::usage_error::UsageError;
use crate::views::costs::progress::ScanProgress;
use crate::views::{self, terminal};

/// Set, check, snooze or clear budgets
#[derive(clap::Args)]
pub struct Budget {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set a budget, replacing any for the same period
    Set {
        #[arg(value_parser = typed::dollars, allow_negative_numbers = true)]
        usd: Usd,
        #[command(flatten)]
        which: Which,
        /// Block new prompts once it is spent
        #[arg(long)]
        enforce: bool,
    },
    /// Show each budget, and exit with 1 if one is spent (the default)
    Check {
        /// The session for a session budget [default: this project's newest]
        #[arg(long, value_name = "PATH|ID")]
        session: Option<PathBuf>,
    },
    /// Let prompts through for a while; 0 ends a snooze
    Snooze {
        #[arg(value_name = "TIME", default_value = "1h", value_parser = snooze)]
        seconds: i64,
    },
    /// Remove the budgets that match, or all of them
    Clear(Which),
}

#[derive(clap::Args)]
struct Which {
    /// Cursor's on-demand spend, or Claude Code's cost at list prices
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    source: Option<Host>,
    /// `cycle` for Cursor; the others, in the local calendar, for Claude Code
    #[arg(long, value_parser = span(), ignore_case = true)]
    period: Option<Span>,
}

impl Budget {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let (mut session, mut checking) = (None, false);
        match self.action.unwrap_or(Action::Check { session: None }) {
            Action::Check { session: named } => {
                session = named
                    .map(|named| super::track::named(env, &named))
                    .transpose()?;
                checking = true;
            }
            Action::Set {
                usd,
                which,
                enforce,
            } => {
                let period = which
                    .period
                    .or((which.source == Some(Host::Cursor)).then_some(Span::Cycle));
                let period = period
                    .filter(|period| which.matches(*period))
                    .ok_or_else(mismatch)?;
                let source = period.source();
                let old = crate::sys::settings::layers(env).settings().0.budgets;
                if !enforce && old.iter().any(|old| old.period == period && old.enforce) {
                    terminal::warn(
                        "this budget no longer blocks prompts; set it again with --enforce if it should",
                    );
                }
                replace(
                    env,
                    |span| span == period,
                    Some(budget::Budget {
                        source,
                        period,
                        usd,
                        enforce,
                    }),
                )?;
                let target = Target::user(env, source);
                if !install::is_installed(&target) {
                    terminal::warn(&format!(
                        "chats hear of a budget only after `{}`",
                        target.install_command()
                    ));
                }
            }
            Action::Clear(which) => {
                ensure!(
                    Span::ALL.into_iter().any(|span| which.matches(span)),
                    mismatch()
                );
                replace(env, |span| which.matches(span), None)?;
            }
            Action::Snooze { seconds } => {
                let until = (seconds > 0).then(|| after(env.now, seconds));
                store::edit(env, |store| {
                    store.set(SNOOZED_UNTIL, json!(until));
                    Ok(())
                })?;
                // The way out of a block must not wait for the network or a scan.
                match until {
                    _ if self.json => terminal::print_json(&json!({"snoozed_until": until})),
                    Some(until) => terminal::print(&format!(
                        "No prompt is blocked until {}.",
                        times::day_and_time(until)
                    )),
                    None => terminal::print("Enforced budgets block prompts again."),
                }?;
                return Ok(ExitCode::SUCCESS);
            }
        }
        let budgets = Budgets::check(env, session, &mut ScanProgress::shown(true))?;
        if self.json {
            terminal::print_json(&budgets.to_json())?;
        } else {
            terminal::print(&views::budgets::render(&budgets, terminal::width(env)))?;
        }
        Ok(super::exit_code(
            !checking || budgets.level() != Some(Level::HardStop),
        ))
    }
}

impl Which {
    fn matches(&self, span: Span) -> bool {
        self.period.is_none_or(|period| period == span)
            && self.source.is_none_or(|source| source == span.source())
    }
}

fn replace(
    env: &Environment,
    gone: impl Fn(Span) -> bool,
    new: Option<budget::Budget>,
) -> Result<()> {
    store::edit(env, |store| {
        // One that cannot be understood stays, unless all are being cleared.
        let goes = |item: &Value| match budget::Budget::from_json(item) {
            Ok(old) => gone(old.period),
            Err(_) => Span::ALL.into_iter().all(&gone),
        };
        let kept = store.list(BUDGETS).into_iter().filter(|item| !goes(item));
        let budgets: Vec<_> = kept.chain(new.map(|budget| json!(budget))).collect();
        if budgets.is_empty() {
            store.remove(SNOOZED_UNTIL);
        }
        store.set(BUDGETS, budgets.into());
        Ok(())
    })
}

fn mismatch() -> UsageError {
    UsageError("use --source cursor with --period cycle, or --source claude with session, day, week or month".into())
}

fn span() -> impl TypedValueParser<Value = Span> {
    let named = |name: String| {
        Span::ALL
            .into_iter()
            .find(|span| name.eq_ignore_ascii_case(span.key()))
    };
    PossibleValuesParser::new(Span::ALL.map(Span::key))
        .map(move |name| named(name).unwrap_or(Span::Cycle))
}

/// A bare number would be seconds, which no one means here.
fn snooze(text: &str) -> typed::ParseResult<i64> {
    match text.trim().parse::<f64>() {
        Ok(number) if number != 0.0 => Err("add a unit, as in 30m, 1h or 2d"),
        _ => typed::seconds(text),
    }
}
