//! What the home screen shows, for each host in use.

mod claude;
mod curve;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::Failure;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;

pub use self::claude::{AccountLimits, Chats, ClaudeUse};
pub use self::curve::{Curve, Point};
use super::budgets::Budgets;
use super::history::{History, Progress, Query};
use super::optimize::{self, Suggestion};
use crate::refresh::hosts;
use crate::refresh::plan::{self, Freshness};

pub struct Home {
    /// `None` where the host is not in use.
    pub cursor: Option<Result<CursorUse, Failure>>,
    pub claude: Option<ClaudeUse>,
    pub budgets: Budgets,
    pub suggestion: Option<Suggestion>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// A Cursor plan that has a reading.
pub struct CursorUse {
    pub situation: Situation,
    pub curve: Option<Curve>,
}

impl Home {
    /// Asks Cursor for its plan, but waits for its history only if a budget needs that.
    pub fn load(
        env: &Environment,
        freshness: Freshness,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self> {
        let hosts = hosts::to_show(env, Host::Cursor);
        let mut cursor = None;
        if hosts.contains(&Host::Cursor) {
            let current = plan::current(env, freshness)?;
            cursor = Some(current.reading().map(|_| CursorUse {
                situation: current.situation(env),
                curve: Curve::of(env, &current.cache),
            }));
        }

        // The limits are worth showing even where the history cannot be read.
        let mut warnings = Vec::new();
        let history = match stored_history(env, &hosts, progress) {
            Ok(history) => Some(history),
            Err(error) => {
                warnings.push(format!("costs are left out: {error:#}"));
                None
            }
        };
        let mut suggestion = None;
        if let Some(history) = &history {
            warnings.extend_from_slice(&history.skipped.warnings);
            suggestion = optimize::suggest(env, history)?.best();
        }
        let mut claude = None;
        if hosts.contains(&Host::Claude) {
            claude = Some(ClaudeUse::load(env, history.as_ref())?);
        }
        Ok(Self {
            cursor,
            claude,
            budgets: Budgets::check(env, None, &mut |_, _| {})?,
            suggestion,
            warnings,
        })
    }

    /// Why a host that is in use has no figures.
    pub fn failure(&self) -> Option<&Failure> {
        self.cursor.as_ref()?.as_ref().err()
    }
}

/// The calls that `optimize` would look at.
fn stored_history(
    env: &Environment,
    hosts: &[Host],
    progress: &mut dyn FnMut(Progress),
) -> Result<History> {
    let source = match hosts {
        [only] => Some(*only),
        _ => None,
    };
    let query = optimize::with_defaults(Query {
        source,
        stored_only: true,
        ..Query::default()
    });
    History::load(env, query, progress)
}
