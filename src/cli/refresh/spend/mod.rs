//! The one writer of the spend that the hook decides on.
//!
//! The figures are written by the worker that the hook starts, by `budget set` and by `install`. A
//! report or a check never writes them: it may run with other prices, or in another time zone.

pub mod calendar;
mod claude;
mod cursor;
mod estimate;
mod worker;

use anyhow::{Result, ensure};
use cursor_usage::hosts::{self, Host};
use cursor_usage::settings::budget::{Budget, Span};
use cursor_usage::state::account::Account;
use cursor_usage::sys::clock::DAY;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;

use self::claude::ClaudeFigures;
use self::cursor::CursorFigures;
pub use self::cursor::{on_demand_in_calls, was_fetched_in};
pub use self::estimate::budgeted_entries;
use super::hosts::in_use;
use crate::ledger::Progress;
use crate::sys::settings::budgets::{self, Loosening};
use crate::sys::usage_error::UsageError;

/// Answers the hook's requests for one account until there are none.
pub fn work(env: &Environment, account: &Account) -> Result<()> {
    match account {
        Account::Cursor => {
            worker::run(env, account, CursorFigures::default())?;
            // Only tips rest on these figures, and the next reading tries again.
            _ = cursor::follow_the_plan(&env.later());
            Ok(())
        }
        Account::Claude(folder) => worker::run(env, account, ClaudeFigures::new(folder)),
    }
}

/// A budget as the user asks for it.
pub struct Wanted {
    /// `None` is each host in use that has such a period.
    pub source: Option<Host>,
    pub period: Span,
    pub usd: Usd,
    pub enforce: bool,
}

impl Wanted {
    pub fn budgets(&self, env: &Environment) -> Result<Vec<Budget>> {
        let mut sources = self.source.map_or_else(|| in_use(env), |host| vec![host]);
        sources.retain(|host| self.period.exists_in(*host));
        if sources.is_empty() {
            let help = "only Cursor has a cycle; use --period chat, day, week or month";
            ensure!(self.source.is_none(), UsageError(help.into()));
            sources.push(self.period.usual_host());
        }
        let budget = |source| Budget {
            source,
            period: self.period,
            usd: self.usd,
            enforce: self.enforce,
        };
        Ok(sources.into_iter().map(budget).collect())
    }
}

/// Saves budgets, and writes their figures so that they act from the very next prompt.
pub fn set_budgets(
    env: &Environment,
    new: &[Budget],
    loosening: Loosening,
    progress: Progress,
) -> Result<()> {
    budgets::set(env, new, loosening)?;
    for budget in new {
        write_figures(env, budget.source, progress);
    }
    Ok(())
}

/// Writes a host's figures now, without the hook having asked. A failure is passed over, since a
/// check shows why the spend is unknown.
pub fn write_figures(env: &Environment, host: Host, progress: Progress) {
    match host {
        Host::Cursor => _ = cursor::update_recent_chats(env, DAY),
        Host::Claude => {
            for folder in hosts::claude::config_folders(env) {
                _ = ClaudeFigures::new(&folder).update_recent_chats(env, progress);
            }
        }
    }
}
