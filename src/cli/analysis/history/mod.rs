//! The calls that a query asks for, from this machine's ledger or from `--from`.
//!
//! Reports, `why`, `optimize` and the MCP tools all start here. Take
//! `report last-month --project shop`:
//!
//! 1. `local` brings the ledger up to date. It reads Claude Code's new transcript lines while it
//!    fetches Cursor's new calls. With `--from`, `foreign` reads those files instead.
//! 2. `range` turns `last-month` into two exact moments. That comes second because the fetch is
//!    what tells us the dates of `cycle`.
//! 3. `selection` turns `shop` into the one project of that name, or says why it cannot.
//! 4. `sources` reads the entries of that range, and those outside the selection are dropped.
//!
//! The sources stay open, so another period, single calls and titles need no second update.

mod foreign;
mod local;
mod projects;
mod query;
mod range;
mod selection;
mod sources;
mod titles;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;

pub use self::query::{Query, zone};
pub use self::range::{TimeRange, Window};
pub use self::selection::{ChatId, Selection};
pub use self::sources::Progress;
use self::sources::Sources;
pub use self::titles::Titles;
use crate::cost::prices::Prices;
use crate::cost::{Call, Entry};
use crate::ledger::Skipped;

const CURSOR_BASIS: &str = "What Cursor debited, included use too. Only the on-demand part is \
                            billed on top of the plan.";

pub struct History {
    pub query: Query,
    pub range: TimeRange,
    /// What the query found, one host after the other.
    pub entries: Vec<Entry>,
    /// What `--project` left out only because its project is not known. It may belong there.
    pub in_no_project: Usd,
    /// What could not be read.
    pub skipped: Skipped,
    pub prices: Prices,
    /// The last reading of the Cursor plan that this history belongs to.
    pub plan: Option<Cache>,
    /// The projects, models and chat that the query's names stand for.
    pub selection: Selection,
    /// Where the query asks for one window's account.
    pub window: Option<Window>,
    sources: Sources,
}

impl History {
    /// A host that cannot be read is left out with a warning, unless that leaves nothing to show.
    pub fn load(
        env: &Environment,
        query: Query,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self> {
        let query = query.fitted_to_hosts(env);
        let opened = if query.is_local() {
            local::open(env, &query, progress)
        } else {
            foreign::open(env, &query, progress)?
        };
        let mut history = Self {
            range: TimeRange::ALL,
            entries: Vec::new(),
            in_no_project: Usd::ZERO,
            skipped: opened.skipped,
            prices: opened.prices,
            plan: opened.plan,
            selection: Selection::default(),
            window: None,
            sources: opened.sources,
            query,
        };
        let found = history.find(env);
        for failure in opened.failures {
            // With nothing else to show, an empty report would pass for a true one.
            if history.entries.is_empty() {
                return Err(failure.error);
            }
            let warning = format!("{} is left out: {:#}", failure.host, failure.error);
            history.skipped.warnings.push(warning);
        }
        found.map(|()| history)
    }

    fn find(&mut self, env: &Environment) -> Result<()> {
        self.range = TimeRange::of(env, &self.query)?;
        let ended = range::warning(env, &self.query);
        self.skipped.warnings.extend(ended);
        if self.query.only_window_account
            && let Some(mut ledger) = self.sources.claude()
        {
            let window = Window::latest(env)?;
            ledger.cover_only(&window.account);
            self.window = Some(window);
        }
        self.entries = self.sources.entries(self.range, &self.prices)?;
        if self.query.is_filtered() {
            let everything = match self.range {
                TimeRange::ALL => &self.entries,
                _ => &self.sources.entries(TimeRange::ALL, &self.prices)?,
            };
            self.selection = Selection::of(env, &self.query, everything)?;
        }
        self.in_no_project = self.selection.cost_in_no_project(&self.entries);
        self.selection.keep_own(&mut self.entries);
        if !self.query.is_local() {
            projects::join_across_machines(&mut self.entries);
        }
        Ok(())
    }

    /// The entries of any period, with the query's other filters.
    pub fn entries_in(&self, range: TimeRange) -> Result<Vec<Entry>> {
        let mut entries = self.sources.entries(range, &self.prices)?;
        self.selection.keep_own(&mut entries);
        Ok(entries)
    }

    /// The single calls behind `entries`. Each chat's are together, in order of time.
    pub fn calls(&self) -> Result<Vec<Call>> {
        self.calls_in(self.range)
    }

    /// The single calls of any period, with the query's other filters.
    pub fn calls_in(&self, range: TimeRange) -> Result<Vec<Call>> {
        let mut calls = self.sources.calls(range, self.chat(), &self.prices)?;
        calls.retain(|call| self.selection.has(&call.origin, &call.model));
        Ok(calls)
    }

    /// The entries of each host that has any.
    pub fn by_source(&self) -> impl Iterator<Item = (Host, &[Entry])> {
        let runs = self
            .entries
            .chunk_by(|a, b| a.origin.source == b.origin.source);
        runs.map(|entries| (entries[0].origin.source, entries))
    }

    /// The chat that the query names, if it names one.
    pub fn chat(&self) -> Option<&ChatId> {
        self.selection.chat.as_ref()
    }

    /// What a host's figures are, in a sentence or two.
    pub fn basis(&self, source: Host) -> String {
        match source {
            Host::Cursor => CURSOR_BASIS.into(),
            Host::Claude => self.prices.basis(),
        }
    }
}
