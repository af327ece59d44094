//! Checking each budget against fresh figures. This never changes what the hook decides on.

mod claude;
mod cursor;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::hosts::claude::config_folders;
use cursor_usage::settings::budget::{Budget, BudgetStatus, Level, Span, Spent};
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;
use jiff::Timestamp;
use serde_json::{Value, json};

use self::claude::ClaudeSpend;
use self::cursor::CursorSpend;
use crate::cost::Summary;
use crate::ledger::Progress;
use crate::refresh::tracking;
use crate::sys::paths::short_path;
use crate::sys::settings;

pub struct Budgets {
    pub each: Vec<Checked>,
    pub snoozed_until: Option<Timestamp>,
}

pub struct Checked {
    pub budget: Budget,
    /// The folder of a Claude Code account, where several are in force.
    pub account: Option<String>,
    /// The error says why nothing is known of the spend.
    pub spend: Result<Spend, String>,
}

#[derive(Clone, Default)]
pub struct Spend {
    pub usd: Usd,
    /// How many chats it comes from.
    pub sessions: Option<usize>,
    /// Their calls are left out.
    pub unpriced_models: Vec<String>,
    /// Their calls have no price, and count at an estimate.
    pub estimated_models: Vec<String>,
    /// The host has not answered since the period began.
    pub is_unread: bool,
    /// Why the true figure may be higher.
    pub warnings: Vec<String>,
}

impl Spend {
    fn of(summary: Summary, warnings: &[String]) -> Self {
        Self {
            usd: summary.figures.cost,
            sessions: Some(summary.sessions),
            unpriced_models: summary.unpriced_models,
            estimated_models: summary.estimated_models,
            is_unread: false,
            warnings: warnings.to_vec(),
        }
    }
}

impl Budgets {
    /// Session budgets are checked against the chat that `session` names, else the newest one.
    pub fn check(env: &Environment, session: Option<&Path>, progress: Progress) -> Result<Self> {
        let settings = settings::in_force(env)?;
        let mut claude = ClaudeSpend::new(env, session)?;
        let mut cursor = CursorSpend::new(env);
        if let Some(name) = session
            && !claude.has_named_chat()
        {
            ensure!(cursor.choose_chat(name)?, tracking::unknown_session(name));
        }
        let mut each = Vec::new();
        for &budget in &settings.budgets {
            let has_named_chat = match budget.source {
                Host::Cursor => !claude.has_named_chat(),
                Host::Claude => claude.has_named_chat(),
            };
            if budget.period == Span::Session && session.is_some() && !has_named_chat {
                continue;
            }
            for account in accounts(env, &budget) {
                let spend = match budget.source {
                    Host::Cursor => cursor.in_span(budget.period),
                    Host::Claude => claude.in_span(budget.period, account.as_deref(), progress),
                };
                each.push(Checked {
                    budget,
                    account: account.map(|folder| short_path(env, &folder)),
                    spend: spend.map_err(|error| format!("{error:#}")),
                });
            }
        }
        Ok(Self {
            each,
            snoozed_until: settings.snooze_at(env.now),
        })
    }

    /// The worst level of any budget.
    pub fn level(&self) -> Level {
        let levels = self.each.iter().map(Checked::level);
        levels.max().unwrap_or(Level::Ok)
    }

    pub fn to_json(&self) -> Value {
        json!({
            "level": self.level(),
            "budgets": Vec::from_iter(self.each.iter().map(Checked::to_json)),
            "snoozed_until": self.snoozed_until,
        })
    }
}

/// The hook holds each account to a budget by itself, so each is checked by itself. Where there is
/// only one, it needs no name.
fn accounts(env: &Environment, budget: &Budget) -> Vec<Option<PathBuf>> {
    let folders = match budget.source {
        Host::Claude if budget.period != Span::Session => config_folders(env),
        Host::Claude | Host::Cursor => Vec::new(),
    };
    if folders.len() < 2 {
        return vec![None];
    }
    folders.into_iter().map(Some).collect()
}

impl Checked {
    /// `None` where nothing is known of the spend.
    pub fn status(&self) -> Option<BudgetStatus> {
        let spend = self.spend.as_ref().ok()?;
        Some(self.budget.status(Spent {
            usd: spend.usd,
            is_partial: spend.is_unread || !spend.unpriced_models.is_empty(),
            since: None,
        }))
    }

    pub fn level(&self) -> Level {
        self.status().map_or(Level::Unknown, |status| status.level)
    }

    /// What the user should do.
    pub fn action(&self) -> String {
        match self.level() {
            Level::Ok => "Nothing to do.".into(),
            Level::Info => "Half is spent; keep an eye on it.".into(),
            Level::Warning => "Prefer cheaper models and shorter chats.".into(),
            Level::Critical => "Keep to essential work.".into(),
            Level::HardStop => "Stop, or raise the budget.".into(),
            Level::Unknown => printable(&self.why_unknown()).into_owned(),
        }
    }

    fn why_unknown(&self) -> String {
        let spend = match &self.spend {
            Ok(spend) => spend,
            Err(cause) => return format!("The spend cannot be read: {cause}."),
        };
        if spend.is_unread {
            return "Cursor has not answered in this period; run `cursor-usage doctor`.".into();
        }
        let models = spend.unpriced_models.join(", ");
        match self.budget.source {
            Host::Cursor => {
                format!("Cursor gives no cost for some calls to {models}; they are left out.")
            }
            Host::Claude => format!(
                "Calls to {models} have no price and are left out; `cursor-usage report` \
                 shows how to add one."
            ),
        }
    }

    /// The status as templates see it, with cost-track's further keys.
    pub fn to_json(&self) -> Value {
        let mut json = match self.status() {
            Some(status) => json!(status),
            None => self.json_without_amounts(),
        };
        let spend = self.spend.clone().unwrap_or_default();
        if let Some(account) = &self.account {
            json["account"] = json!(account);
        }
        json["threshold"] = json!(self.level().threshold());
        json["recommended_action"] = json!(self.action());
        json["sessionCount"] = json!(spend.sessions);
        json["unpriced_models"] = json!(spend.unpriced_models);
        json["estimated_models"] = json!(spend.estimated_models);
        json["warnings"] = json!(spend.warnings);
        json
    }

    fn json_without_amounts(&self) -> Value {
        let mut json = json!(self.budget.status(Spent {
            is_partial: true,
            ..Spent::default()
        }));
        for amount in ["spent_usd", "remaining_usd", "utilization_pct"] {
            json[amount] = Value::Null;
        }
        json
    }
}
