//! What the signed-in Cursor account has spent against a budget.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use cursor_usage::advice::budgets;
use cursor_usage::settings::budget::Span;
use cursor_usage::sys::clock::{DAY, after};
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::period::Period;

use super::Spend;
use crate::cost::{Summary, UNATTRIBUTED};
use crate::ledger::Scope;
use crate::refresh::cursor_history::{self, Updated};
use crate::refresh::plan::{self, Freshness};
use crate::refresh::spend::calendar::Calendar;
use crate::refresh::{spend, tracking};
use crate::sys::times;

/// How far back the newest chat is looked for.
const NEWEST_CHAT_SECONDS: i64 = 31 * DAY;

pub struct CursorSpend<'a> {
    env: &'a Environment,
    named_chat: Option<Rc<str>>,
    /// Cursor is asked once, however many budgets there are.
    history: Option<Result<Updated>>,
}

impl<'a> CursorSpend<'a> {
    pub fn new(env: &'a Environment) -> Self {
        Self {
            env,
            named_chat: None,
            history: None,
        }
    }

    /// Looks for the chat whose id starts like this, and says whether there is one.
    pub fn choose_chat(&mut self, name: &Path) -> Result<bool> {
        let Ok(history) = self.history() else {
            return Ok(false);
        };
        let prefix = name.to_string_lossy();
        let chats = history.ledger.cursor_chats(history.account, &prefix)?;
        let mut ids = Vec::from_iter(chats.iter().map(|chat| chat.session.clone()));
        if ids.iter().any(|id| **id == *prefix) {
            ids.retain(|id| **id == *prefix);
        }
        ensure!(ids.len() <= 1, tracking::ambiguous_session(name));
        self.named_chat = ids.pop();
        Ok(self.named_chat.is_some())
    }

    pub fn in_span(&mut self, span: Span) -> Result<Spend> {
        let calendar = Calendar::local(self.env.now)?;
        match span {
            Span::Cycle => self.on_demand(),
            Span::Session => self.in_chat(),
            Span::Day => self.in_period(calendar.day),
            Span::Week => self.in_period(calendar.week),
            Span::Month => self.in_period(calendar.month),
        }
    }

    fn history(&mut self) -> Result<&mut Updated> {
        let history = self
            .history
            .get_or_insert_with(|| cursor_history::for_budget(self.env));
        history.as_mut().map_err(|error| anyhow!("{error:#}"))
    }

    fn on_demand(&mut self) -> Result<Spend> {
        let current = plan::current(self.env, Freshness::Exact)?;
        let reading = current.reading()?;
        let mut in_calls = None;
        if let Some(cycle) = reading.period
            && let Ok(history) = self.history()
        {
            in_calls = spend::on_demand_in_calls(history, cycle)?;
        }
        let usd = budgets::on_demand(reading.on_demand.used, in_calls)
            .context("Cursor gives no on-demand figure for this account")?;
        let age = times::ago(reading.fetched_at, self.env.now);
        let outage = current.cache.failure.iter();
        Ok(Spend {
            usd,
            warnings: Vec::from_iter(
                outage.map(|failure| format!("this was read {age}: {failure}")),
            ),
            ..Spend::default()
        })
    }

    fn in_period(&mut self, period: Period) -> Result<Spend> {
        let history = self.history()?;
        let scope = Scope::Between(period.start..period.end);
        let entries = spend::budgeted_entries(history, scope)?;
        Ok(Spend {
            is_unread: !spend::was_fetched_in(history, period),
            ..Spend::of(Summary::of(&entries), &history.warnings)
        })
    }

    fn in_chat(&mut self) -> Result<Spend> {
        let chat = match self.named_chat.clone() {
            Some(chat) => Some(chat),
            None => self.newest_chat()?,
        };
        let history = self.history()?;
        let entries = match &chat {
            Some(id) => spend::budgeted_entries(history, Scope::Session(id))?,
            None => Vec::new(),
        };
        Ok(Spend {
            is_unread: history.fetched_at.is_none(),
            ..Spend::of(Summary::of(&entries), &history.warnings)
        })
    }

    fn newest_chat(&mut self) -> Result<Option<Rc<str>>> {
        let now = self.env.now;
        let history = self.history()?;
        let lately = Scope::Between(after(now, -NEWEST_CHAT_SECONDS)..after(now, DAY));
        let mut calls = history.ledger.cursor_calls(history.account, lately)?;
        calls.retain(|call| *call.origin.session != *UNATTRIBUTED);
        let newest = calls.iter().max_by_key(|call| call.time);
        Ok(newest.map(|call| call.origin.session.clone()))
    }
}
