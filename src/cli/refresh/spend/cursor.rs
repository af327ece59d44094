//! The figures of the Cursor account, from its dashboard.
//!
//! The calls are fetched once for each reading of the plan. That is every two minutes, or every 30
//! seconds from 75% of an enforced budget, and less often while Cursor fails to answer.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::advice::budgets;
use cursor_usage::hosts::Host;
use cursor_usage::settings::Settings;
use cursor_usage::settings::budget::Span;
use cursor_usage::state::account::Account;
use cursor_usage::state::cache::Cache;
use cursor_usage::state::load;
use cursor_usage::state::spend::request::Request;
use cursor_usage::state::spend::{ChatCost, Spend, Total};
use cursor_usage::sys::clock::{DAY, HOUR, after, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile};
use cursor_usage::sys::paths::Lock;
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use jiff::Timestamp;

use super::calendar::{Calendar, Sums};
use super::estimate::{average, budgeted_calls, budgeted_entries};
use super::worker::Figures;
use crate::cost::{Pricing, UNATTRIBUTED};
use crate::cursor::dashboard::TIME_LIMIT;
use crate::ledger::{self, Scope};
use crate::refresh::cursor_history::{self, Updated};
use crate::refresh::plan;
use crate::sys::settings;

const SECONDS_NEAR_A_STOP: i64 = 30;

#[derive(Default)]
pub struct CursorFigures {
    /// The chats whose cost has been written since the last fetch.
    written: BTreeSet<String>,
    /// When a round last failed, as on a full disk. Cursor must not be asked in every round then.
    failed_at: Option<Timestamp>,
}

impl Figures for CursorFigures {
    const PAUSE: Duration = Duration::from_millis(500);

    fn update(&mut self, env: &Environment, requests: &[Request]) {
        let is_recent = |time| within(time, env.now, SECONDS_NEAR_A_STOP);
        if self.failed_at.is_some_and(is_recent) {
            return;
        }
        let chats = requests.iter().map(|request| request.chat_id.clone());
        if self.write(env, chats.collect()).is_err() {
            self.failed_at = Some(env.now);
        }
    }
}

impl CursorFigures {
    fn write(&mut self, env: &Environment, chats: BTreeSet<String>) -> Result<()> {
        let settings = refresh_plan(env, &chats)?;
        let cache = Cache::load(env).unwrap_or_default();
        if cache.failure.is_some() && !settings.has_budget(Host::Cursor) {
            return Ok(());
        }
        let history = if is_out_of_date(&Spend::load(env, &Account::Cursor), &cache, env.now) {
            self.written.clear();
            fetch_and_write_totals(env, &settings)?
        } else if chats.is_subset(&self.written) {
            return Ok(());
        } else {
            cursor_history::stored(env)?
        };
        if let Some(mut history) = history {
            write_chats(env, &mut history, chats.difference(&self.written))?;
        }
        self.written = chats;
        Ok(())
    }
}

/// Without a budget the hook asks for nothing, since that would slow it. So each new reading of
/// the plan brings the latest chats up to date.
pub fn follow_the_plan(env: &Environment) -> Result<()> {
    let has_budget = settings::layers(env).settings().0.has_budget(Host::Cursor);
    let cache = Cache::load(env).unwrap_or_default();
    if has_budget || cache.failure.is_some() || cache.reading.is_none() {
        return Ok(());
    }
    if !is_out_of_date(&Spend::load(env, &Account::Cursor), &cache, env.now) {
        return Ok(());
    }
    update_recent_chats(env, 2 * HOUR)
}

/// Writes the totals, and the cost of each chat that had a call in the last so many seconds.
pub fn update_recent_chats(env: &Environment, seconds: i64) -> Result<()> {
    let settings = settings::layers(env).settings().0;
    let Some(mut history) = fetch_and_write_totals(env, &settings)? else {
        return Ok(());
    };
    let lately = Scope::Between(after(env.now, -seconds)..after(env.now, DAY));
    let entries = history.ledger.cursor_entries(history.account, lately)?;
    let mut chats =
        BTreeSet::from_iter(entries.iter().map(|entry| entry.origin.session.to_string()));
    chats.remove(UNATTRIBUTED);
    write_chats(env, &mut history, chats.iter())
}

/// `None` where no call was billed, since that is no proof that nothing was.
pub fn on_demand_in_calls(history: &mut Updated, cycle: Period) -> Result<Option<Usd>> {
    let scope = Scope::Between(cycle.start..cycle.end);
    let calls = history.ledger.cursor_calls(history.account, scope)?;
    let billed = calls.iter().filter(|call| call.on_demand);
    Ok(billed.map(|call| call.cost).reduce(|sum, cost| sum + cost))
}

/// Reads the plan again if that is due, and gives the settings in force.
fn refresh_plan(env: &Environment, chats: &BTreeSet<String>) -> Result<Settings> {
    let layers = settings::layers(env);
    let settings = layers.settings().0;
    let cache = Cache::load(env).unwrap_or_default();
    let is_near_a_stop = |chat: &String| {
        budgets::is_near_a_stop(&load::situation(
            env,
            settings.clone(),
            &Account::Cursor,
            chat,
        ))
    };
    let may_ask_early =
        cache.failure.is_none() && !within(cache.attempted_at, env.now, SECONDS_NEAR_A_STOP);
    if cache.check_due(env.now) {
        // Another run may be asking. Giving way to it would count as a failure, and pause us.
        drop(files::lock(env, Lock::Refresh, TIME_LIMIT)?);
        plan::refresh_if_due(&env.later(), &layers)?;
    } else if may_ask_early && chats.iter().any(is_near_a_stop) {
        let _lock = files::lock(env, Lock::Refresh, TIME_LIMIT)?;
        let latest = Cache::load(env).unwrap_or_default();
        if latest.attempted_at == cache.attempted_at {
            plan::save(env, &plan::ask(&env.later(), &layers, latest)?)?;
        }
    }
    Ok(settings)
}

fn is_out_of_date(spend: &Spend, cache: &Cache, now: Timestamp) -> bool {
    let day_has_ended = spend.totals.is_some() && spend.total(Span::Day, now).is_none();
    spend.plan_attempted_at != Some(cache.attempted_at) || day_has_ended
}

/// Gives `None` if no history could be had. The figures then say why.
fn fetch_and_write_totals(env: &Environment, settings: &Settings) -> Result<Option<Updated>> {
    let mut history = match cursor_history::for_budget(env) {
        // Waiting for another process is no failure, so the figures stay as they are.
        Err(error) if ledger::is_busy(&error) => return Err(error),
        outcome => outcome,
    };
    let cache = Cache::load(env).unwrap_or_default();
    let mut spend = match &mut history {
        Ok(history) => totals(history, &cache, env.now)?,
        Err(error) => without_history(error, settings),
    };
    spend.cursor_account = cache.account;
    spend.plan_attempted_at = Some(cache.attempted_at);
    spend.save(env, &Account::Cursor)?;
    Ok(history.ok())
}

fn totals(history: &mut Updated, cache: &Cache, now: Timestamp) -> Result<Spend> {
    let calendar = Calendar::local(now)?;
    let scope = Scope::Between(calendar.earliest_start()..calendar.day.end);
    let entries = budgeted_entries(history, scope)?;
    let sums = Sums::new(calendar).with(&entries);
    let mut spend = sums.into_spend(|period| was_fetched_in(history, period));
    if let Some(period) = cache.reading_at(now).and_then(|reading| reading.period) {
        let usd = on_demand_in_calls(history, period)?;
        spend.on_demand = usd.map(|usd| Total { period, usd });
    }
    Ok(spend)
}

/// Whether Cursor has answered at all since a period began.
pub fn was_fetched_in(history: &Updated, period: Period) -> bool {
    history.fetched_at.is_some_and(|time| time >= period.start)
}

/// The failure is worth a notice only where a budget depends on the calls.
fn without_history(error: &anyhow::Error, settings: &Settings) -> Spend {
    let mut spend = Spend::default();
    let mut budgets = settings.budgets_of(Host::Cursor);
    if budgets.any(|budget| budget.period != Span::Cycle) {
        spend.tracking_error = Some(error.into());
    }
    spend
}

fn write_chats<'a>(
    env: &Environment,
    history: &mut Updated,
    ids: impl Iterator<Item = &'a String>,
) -> Result<()> {
    // Until one fetch has finished, a chat without calls is unknown and not free.
    if history.fetched_at.is_none() {
        return Ok(());
    }
    for id in ids {
        // Cursor lists a request once it has ended, so the ledger may not know a running subagent.
        history.ledger.look_up_parent(env, id)?;
        chat_cost(history, id)?.save(env, Host::Cursor, id)?;
    }
    Ok(())
}

/// A subagent shares the cost of the chat that started it.
fn chat_cost(history: &mut Updated, id: &str) -> Result<ChatCost> {
    let chat = history.ledger.cursor_chat(history.account, id)?;
    let whole_chat = Scope::Session(chat.parent.as_deref().unwrap_or(id));
    let calls = budgeted_calls(history, whole_chat)?;
    // In a short chat, the first requests and the latest must not be the same ones.
    let count = (chat.requests as usize / 2).max(1);
    Ok(ChatCost {
        usd: calls.iter().map(|call| call.cost).sum(),
        unpriced: calls.iter().any(|call| call.pricing == Pricing::Unknown),
        context_tokens: None,
        step_usd: average(chat.latest_costs.iter().rev().take(count)),
        fresh_step_usd: average(chat.first_costs.iter().take(count)),
        max_mode: chat.max_mode,
        is_on_demand: calls.last().is_some_and(|call| call.on_demand),
    })
}
