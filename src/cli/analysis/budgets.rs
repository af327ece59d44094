//! Checking each budget against fresh figures.

use anyhow::{Context, Result};
use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::{Budget, BudgetStatus, Level, Span};
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::claude::transcripts::{Transcript, locate};
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Progress};
use crate::refresh::plan::{self, Freshness};
use crate::refresh::tracking::{self, background};
use crate::sys::{settings, times};

pub struct Checked {
    pub budget: Budget,
    /// The error says why the spend is not known.
    pub spend: Result<Spend, String>,
}

#[derive(Clone, Default)]
pub struct Spend {
    pub usd: Usd,
    /// Claude Code sessions that it comes from.
    pub sessions: Option<usize>,
    pub unpriced_models: Vec<String>,
    /// Why the true figure may be higher.
    pub warnings: Vec<String>,
}

pub struct Budgets {
    pub each: Vec<Checked>,
    pub snoozed_until: Option<Timestamp>,
}

impl Budgets {
    /// A session's budget is checked against `session`, else the newest one.
    pub fn check(
        env: &Environment,
        session: Option<Transcript>,
        progress: Progress,
    ) -> Result<Self> {
        let settings = settings::layers(env).checked()?;
        let explain = |error: anyhow::Error| format!("{error:#}");
        let wanted = settings
            .budgets
            .iter()
            .any(|budget| budget.source == Host::Claude);
        let calendar = wanted.then(|| calendar_spend(env, progress).map_err(explain));
        let check = |&budget: &Budget| {
            let spend = match (budget.period, &calendar) {
                (Span::Cycle, _) | (_, None) => cursor_spend(env).map_err(explain),
                (Span::Session, _) => session_spend(env, session.as_ref()).map_err(explain),
                (Span::Day, Some(spent)) => spent.clone().map(|[day, ..]| day),
                (Span::Week, Some(spent)) => spent.clone().map(|[_, week, _]| week),
                (Span::Month, Some(spent)) => spent.clone().map(|[.., month]| month),
            };
            Checked { budget, spend }
        };
        let snoozed_until = settings.snoozed_until.filter(|until| env.now < *until);
        Ok(Self {
            each: settings.budgets.iter().map(check).collect(),
            snoozed_until,
        })
    }

    /// The worst known level. `None` where nothing is amiss only because nothing is known.
    pub fn level(&self) -> Option<Level> {
        let worst = self
            .each
            .iter()
            .filter_map(|checked| Some(checked.standing()?.level))
            .max();
        worst.or(self.each.is_empty().then_some(Level::Ok))
    }

    pub fn to_json(&self) -> Value {
        json!({
            "level": self.level().map_or("UNKNOWN", Level::key),
            "budgets": Vec::from_iter(self.each.iter().map(Checked::to_json)),
            "snoozed_until": self.snoozed_until,
        })
    }
}

impl Checked {
    pub fn standing(&self) -> Option<BudgetStatus> {
        Some(self.budget.standing(self.spend.as_ref().ok()?.usd, None))
    }

    pub fn action(&self) -> &str {
        match (&self.spend, self.standing().map(|standing| standing.level)) {
            (Err(cause), _) => cause,
            (_, Some(Level::Info)) => "Half is spent; keep an eye on it.",
            (_, Some(Level::Warning)) => "Prefer cheaper models and shorter chats.",
            (_, Some(Level::Critical)) => "Keep to essential work.",
            (_, Some(Level::HardStop)) => "Stop, or raise the budget.",
            _ => "Nothing to do.",
        }
    }

    /// With cost-track's keys.
    fn to_json(&self) -> Value {
        let (
            Budget {
                source,
                period,
                usd,
                enforce,
            },
            standing,
        ) = (self.budget, self.standing());
        let spend = self.spend.as_ref().ok();
        json!({
            "source": source,
            "period": period,
            "budget_usd": usd,
            "spent_usd": standing.map(|standing| standing.spent_usd),
            "remaining_usd": standing.map(|standing| standing.remaining_usd),
            "utilization_pct": standing.map(|standing| standing.utilization_pct),
            "level": standing.map_or("UNKNOWN", |standing| standing.level.key()),
            "threshold": standing.map(|standing| Figure(standing.level.percent().into())),
            "recommended_action": self.action(),
            "sessionCount": spend.and_then(|spend| spend.sessions),
            "unpriced_models": spend.map_or(&[][..], |spend| &spend.unpriced_models),
            "warnings": spend.map_or(&[][..], |spend| &spend.warnings),
            "enforce": enforce,
        })
    }
}

fn cursor_spend(env: &Environment) -> Result<Spend> {
    let current = plan::current(env, Freshness::Exact)?;
    let reading = current.reading()?;
    let usd = reading
        .on_demand
        .used
        .context("Cursor gives no on-demand figure for this account")?;
    let outage = current.cache.failure.iter();
    let warnings = outage.map(|failure| {
        format!(
            "this was read {}: {failure}",
            times::ago(reading.fetched_at, env.now)
        )
    });
    Ok(Spend {
        usd,
        warnings: warnings.collect(),
        ..Spend::default()
    })
}

fn calendar_spend(env: &Environment, progress: Progress) -> Result<[Spend; 3]> {
    let (summaries, skipped) =
        background::refresh_totals(env, &mut Ledger::open(env)?, &Prices::load(env)?, progress)?;
    Ok(summaries.map(|summary| Spend {
        usd: summary.figures.cost,
        sessions: Some(summary.sessions),
        unpriced_models: summary.unpriced_models,
        warnings: skipped.warnings.clone(),
    }))
}

fn session_spend(env: &Environment, session: Option<&Transcript>) -> Result<Spend> {
    let in_project = || {
        locate::newest(&locate::project_folders(
            env,
            &std::env::current_dir().ok()?,
        ))
    };
    let anywhere = || {
        let projects = locate::roots(env)
            .into_iter()
            .flat_map(|root| root.read_dir().into_iter().flatten().flatten());
        locate::newest(&Vec::from_iter(projects.map(|project| project.path())))
    };
    let newest = session
        .is_none()
        .then(|| in_project().or_else(anywhere))
        .flatten();
    let main = session
        .or(newest.as_ref())
        .context("there is no Claude Code session yet")?;
    let record = tracking::track(
        env,
        &mut Ledger::open(env)?,
        &Prices::load(env)?,
        main,
        &mut |_, _| {},
    )?;
    record
        .session_id
        .iter()
        .try_for_each(|id| record.cost().save(env, id))?;
    let (unpriced_models, warnings) = (record.unpriced_models, record.skipped.warnings);
    Ok(Spend {
        usd: record.total,
        sessions: Some(1),
        unpriced_models,
        warnings,
    })
}
