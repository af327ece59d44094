//! Everything that advice for one host depends on, at one moment.

use jiff::Timestamp;

use super::cache::Cache;
use super::claude::Claude;
use super::reading::Reading;
use super::release::ReleaseCheck;
use crate::hosts::Host;
use crate::settings::Settings;
use crate::settings::budget::{BudgetStatus, Level, Span};
use crate::sys::environment::Environment;
use crate::sys::files::CacheFile;

#[derive(Clone, Debug)]
pub struct Situation {
    pub host: Host,
    pub now: Timestamp,
    pub settings: Settings,
    /// Empty for Claude Code, whose advice never follows the Cursor plan.
    pub cache: Cache,
    /// Empty for Cursor.
    pub claude: Claude,
    /// A newer version to offer.
    pub update: Option<String>,
}

impl Situation {
    pub fn blank(host: Host, now: Timestamp, settings: Settings) -> Self {
        Self {
            host,
            now,
            settings,
            cache: Cache::default(),
            claude: Claude::default(),
            update: None,
        }
    }

    /// Reads small files only, and none that is missing or damaged stops it.
    pub fn load(env: &Environment, host: Host, settings: Settings, session_id: &str) -> Self {
        let mut situation = Self::blank(host, env.now, settings);
        match host {
            Host::Cursor => situation.cache = Cache::load(env).unwrap_or_default(),
            Host::Claude => situation.claude = Claude::load(env, session_id),
        }
        if situation.settings.update_check {
            situation.update =
                ReleaseCheck::load(env).and_then(|check| Some(check.offer()?.into()));
        }
        situation
    }

    pub fn reading(&self) -> Option<&Reading> {
        self.cache.reading_at(self.now)
    }

    /// This host's budgets whose spend is known, the most used first.
    pub fn standings(&self) -> Vec<BudgetStatus> {
        let spent = |span| match span {
            Span::Cycle => {
                let reading = self.reading()?;
                Some((
                    reading.on_demand.used?,
                    reading.period.map(|period| period.start),
                ))
            }
            _ => self.claude.spent(span, self.now),
        };
        let mut standings: Vec<_> = (self.settings.budgets.iter())
            .filter_map(|budget| {
                spent(budget.period).map(|(usd, since)| budget.standing(usd, since))
            })
            .collect();
        standings.sort_by_key(|standing| -(standing.utilization_pct.0 * 10.0) as i64);
        standings
    }

    pub fn snoozed_until(&self) -> Option<Timestamp> {
        self.settings
            .snoozed_until
            .filter(|until| self.now < *until)
    }

    /// The spent budget that stops new prompts, if the user chose to enforce one.
    pub fn blocker(&self) -> Option<BudgetStatus> {
        let stops = |standing: &BudgetStatus| standing.enforce && standing.level == Level::HardStop;
        self.standings()
            .into_iter()
            .find(stops)
            .filter(|_| self.snoozed_until().is_none())
    }
}
