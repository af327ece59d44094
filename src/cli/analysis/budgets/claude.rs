//! What Claude Code has spent against a budget, in the accounts in force.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use cursor_usage::settings::budget::Span;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::period::Period;

use super::Spend;
use crate::claude::transcripts::{Transcript, locate};
use crate::cost::Summary;
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Progress, Scope, with_ledger};
use crate::refresh::spend::calendar::Calendar;
use crate::refresh::tracking;

pub struct ClaudeSpend<'a> {
    env: &'a Environment,
    named_chat: Option<Transcript>,
    /// The transcripts are read once, however many budgets there are.
    history: Option<History>,
}

struct History {
    ledger: Ledger,
    prices: Prices,
    warnings: Vec<String>,
}

impl<'a> ClaudeSpend<'a> {
    pub fn new(env: &'a Environment, session: Option<&Path>) -> Result<Self> {
        let named_chat = match session {
            Some(name) => tracking::find_session(env, name)?,
            None => None,
        };
        Ok(Self {
            env,
            named_chat,
            history: None,
        })
    }

    pub fn has_named_chat(&self) -> bool {
        self.named_chat.is_some()
    }

    /// The calendar's periods cover `account`, or without one the account in force.
    pub fn in_span(
        &mut self,
        span: Span,
        account: Option<&Path>,
        progress: Progress,
    ) -> Result<Spend> {
        let calendar = Calendar::local(self.env.now)?;
        match span {
            Span::Cycle => bail!("Claude Code has no cycle"),
            Span::Session => self.in_chat(progress),
            Span::Day => self.in_period(calendar.day, account, progress),
            Span::Week => self.in_period(calendar.week, account, progress),
            Span::Month => self.in_period(calendar.month, account, progress),
        }
    }

    fn in_period(
        &mut self,
        period: Period,
        account: Option<&Path>,
        progress: Progress,
    ) -> Result<Spend> {
        let history = match &mut self.history {
            Some(history) => history,
            unread => unread.insert(History::read(self.env, progress)?),
        };
        if let Some(folder) = account {
            history.ledger.cover_only(folder);
        }
        let scope = Scope::Between(period.start..period.end);
        let entries = history.ledger.entries(scope, &history.prices)?;
        Ok(Spend::of(Summary::of(&entries), &history.warnings))
    }

    fn in_chat(&self, progress: Progress) -> Result<Spend> {
        let Some(main) = self.named_chat.clone().or_else(|| newest_chat(self.env)) else {
            return Ok(Spend::of(Summary::of(&[]), &[]));
        };
        let prices = Prices::load(self.env)?;
        let (spend, _unsaved) = with_ledger(self.env, |mut ledger| {
            let skipped = ledger.sync(&locate::session(&main), progress)?;
            let session = ledger.session(&main)?;
            let summary = tracking::summary(&mut ledger, &prices, &main, &session)?;
            Ok(Spend::of(summary, &skipped.warnings))
        })?;
        Ok(spend)
    }
}

impl History {
    fn read(env: &Environment, progress: Progress) -> Result<Self> {
        let prices = Prices::load(env)?;
        let ((ledger, skipped), _unsaved) = with_ledger(env, |mut ledger| {
            let skipped = ledger.sync(&locate::all(env), progress)?;
            Ok((ledger, skipped))
        })?;
        Ok(Self {
            ledger,
            prices,
            warnings: skipped.warnings,
        })
    }
}

/// This project's newest chat, or else the newest of any project.
fn newest_chat(env: &Environment) -> Option<Transcript> {
    let here = std::env::current_dir().unwrap_or_default();
    locate::newest(&locate::project_folders(env, &here)).or_else(|| {
        let roots = locate::roots(env).into_iter().flat_map(fs::read_dir);
        let projects = roots.flatten().flatten().map(|project| project.path());
        locate::newest(&Vec::from_iter(projects))
    })
}
