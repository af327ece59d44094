//! Bringing the signed-in account's Cursor history up to date.

use anyhow::{Result, anyhow};
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::{Cache, FRESH_FOR, Failure};
use cursor_usage::sys::clock::within;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use jiff::tz::TimeZone;

use super::account::with_account;
use super::plan;
use crate::cursor::credentials::Credentials;
use crate::cursor::dashboard::events::Events;
use crate::cursor::dashboard::history::{self, Known};
use crate::ledger::{Account, Ledger, with_ledger};
use crate::sys::settings;
use cursor_usage::sys::paths::OwnFolder;

/// A ledger that is as current as it could be made.
pub struct Updated {
    pub ledger: Ledger,
    pub account: Account,
    /// The last reading of this account's plan.
    pub plan: Option<Cache>,
    pub warnings: Vec<String>,
    /// When a fetch last reached the present. Until one has, sums are incomplete.
    pub fetched_at: Option<jiff::Timestamp>,
}

/// Asks Cursor for the whole history again.
pub fn refetch(
    env: &Environment,
    zone: &TimeZone,
    progress: &dyn Fn(usize),
) -> Result<Option<Updated>> {
    update(env, Some(Host::Cursor), zone, progress)
}

/// Asks Cursor for the latest calls.
pub fn for_budget(env: &Environment) -> Result<Updated> {
    let updated = update(env, Some(Host::Cursor), &TimeZone::UTC, &|_| {})?;
    updated.ok_or_else(|| anyhow!("no Cursor sign-in was found"))
}

/// The history as it was last fetched. Cursor is not asked.
pub fn stored(env: &Environment) -> Result<Option<Updated>> {
    let credentials = Credentials::find(env, &settings::layers(env))?;
    let Some((account, plan)) = signed_in(env, &credentials) else {
        return Ok(None);
    };
    let mut ledger = Ledger::open(env)?;
    Ok(Some(Updated {
        fetched_at: ledger.coverage(account)?.fetched_at,
        ledger,
        account,
        plan,
        warnings: Vec::new(),
    }))
}

/// Gives `None` where Cursor is not wanted, or is not asked for by name and is not in use.
pub fn update(
    env: &Environment,
    source: Option<Host>,
    zone: &TimeZone,
    progress: &dyn Fn(usize),
) -> Result<Option<Updated>> {
    if source == Some(Host::Claude) {
        // Whatever is missed here is stored before its file is pruned.
        if env.subfolder(OwnFolder::Chats).exists() {
            _ = Ledger::open(env).and_then(|mut ledger| ledger.gather_places(env));
        }
        return Ok(None);
    }
    let by_name = source.is_some();
    let credentials = Credentials::find(env, &settings::layers(env))?;
    let (updated, unsaved) = with_ledger(env, |mut ledger| {
        ledger.gather_places(env)?;
        let failure = match signed_in(env, &credentials) {
            None => Some(credentials.absence().into()),
            Some((account, cache)) => {
                let fetched_at = ledger.coverage(account)?.fetched_at;
                let fresh = fetched_at.is_some_and(|at| within(at, env.now, FRESH_FOR));
                let skipped = fresh && cache.is_some() && !by_name;
                if skipped {
                    None
                } else {
                    fetch(env, &mut ledger, by_name, progress)?
                }
            }
        };
        let (account, plan) = signed_in(env, &credentials).unzip();
        let account = if account.is_some() {
            account
        } else {
            ledger.last_account()?
        };
        Ok((ledger, account, plan.flatten(), failure))
    })?;
    let (mut ledger, account, plan, failure) = updated;
    let Some(account) = account else {
        let in_use = by_name || !credentials.problems.is_empty();
        return failure.filter(|_| in_use).map_or(Ok(None), Err);
    };
    let mut warnings = Vec::from_iter(unsaved);
    if let Some(failure) = failure {
        let coverage = ledger.coverage(account)?;
        let state = match coverage.fetched_at {
            Some(at) => format!("may lack calls since {}", local(at, zone)),
            None if coverage.has_events => "is incomplete".into(),
            None => return Err(failure),
        };
        warnings.push(format!("Cursor's history {state}: {failure:#}"));
    }
    Ok(Some(Updated {
        fetched_at: ledger.coverage(account)?.fetched_at,
        ledger,
        account,
        plan,
        warnings,
    }))
}

fn local(moment: jiff::Timestamp, zone: &TimeZone) -> impl std::fmt::Display {
    zone.to_datetime(moment).strftime("%Y-%m-%d %H:%M")
}

/// Who is signed in, with the cache if it is theirs.
fn signed_in(env: &Environment, credentials: &Credentials) -> Option<(Account, Option<Cache>)> {
    let owned = Cache::load(env).and_then(|cache| Some((plan::owner(&cache, credentials)?, cache)));
    let (index, cache) = owned.unzip();
    let credential = credentials.usable.get(index.unwrap_or(0))?;
    Some((Account::of(&credential.token.user_id), cache))
}

/// Gives why Cursor could not be read to the end. Only the ledger's own troubles are errors.
fn fetch(
    env: &Environment,
    ledger: &mut Ledger,
    insist: bool,
    progress: &dyn Fn(usize),
) -> Result<Option<anyhow::Error>> {
    let outcome = with_account(env, |dashboard, scope, cache| {
        // Cursor has only just failed to answer, and the other source should not wait for it again.
        let backing_off = |failure: &&Failure| !insist || failure.retry_after_seconds.is_some();
        if let Some(failure) = cache.failure.as_ref().filter(backing_off) {
            return Err(anyhow!(failure.clone()));
        }
        let membership = cache
            .reading
            .as_ref()
            .and_then(|reading| reading.membership.as_deref());
        let unified = membership.is_some_and(|name| name.starts_with("unified_"));
        let account = Account::of(&dashboard.credential.token.user_id);
        let events = Events {
            dashboard: *dashboard,
            scope,
            progress,
        };
        Ok(ledger.coverage(account).and_then(|coverage| {
            let on_billing_v2 = unified || coverage.on_billing_v2();
            let known = Known {
                on_billing_v2,
                listed: coverage.listed,
            };
            history::fetch(
                &events,
                coverage.remaining(env.now),
                known,
                &mut |window, batch| ledger.store_events(account, window, batch),
            )?;
            ledger.finish_fetch(account, env.now)
        }))
    });
    match outcome {
        Ok(Err(error)) if !error.is::<Failure>() => Err(error),
        Ok(Err(error)) | Err(error) => Ok(Some(error)),
        Ok(Ok(())) => Ok(None),
    }
}
