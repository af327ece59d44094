//! Bringing the signed-in account's Cursor history up to date.
//!
//! When Cursor cannot be asked, the history that is stored is given, with a warning.

mod fetch;
mod reader;

use anyhow::{Result, anyhow};
use cursor_usage::hosts::Host;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::clock::DAY;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::paths::{OwnFile, OwnFolder};
use cursor_usage::units::text::counted;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use self::fetch::{Fetch, FetchOutcome, Reason};
use super::plan;
use crate::cursor::credentials::Credentials;
use crate::cursor::dashboard::team::paying_team;
use crate::ledger::{CursorAccount, Ledger, with_ledger};
use crate::sys::settings;

/// Is told the number of calls in each reply.
type Progress<'a> = &'a dyn Fn(usize);

/// A ledger that is as current as it could be made.
pub struct Updated {
    pub ledger: Ledger,
    pub account: CursorAccount,
    /// The last reading of this account's plan.
    pub plan: Option<Cache>,
    pub warnings: Vec<String>,
    /// When a fetch last reached the present. Until one has, sums are incomplete.
    pub fetched_at: Option<Timestamp>,
}

/// For a report. Gives `None` where Cursor is not wanted, or is neither named nor signed in to.
pub fn update(
    env: &Environment,
    source: Option<Host>,
    zone: &TimeZone,
    progress: Progress,
) -> Result<Option<Updated>> {
    match source {
        None => bring_up_to_date(env, Reason::AnyReport, zone, progress),
        Some(Host::Cursor) => bring_up_to_date(env, Reason::CursorReport, zone, progress),
        Some(Host::Claude) => {
            // Whatever is missed here is stored before its file is pruned.
            if env.subfolder(OwnFolder::Chats).exists() {
                _ = Ledger::open(env).and_then(|mut ledger| ledger.gather_places(env));
            }
            Ok(None)
        }
    }
}

/// Asks Cursor for the whole history again. What Cursor no longer lists is kept.
pub fn refetch(env: &Environment, zone: &TimeZone, progress: Progress) -> Result<Option<Updated>> {
    bring_up_to_date(env, Reason::Refetch, zone, progress)
}

/// Asks Cursor for the latest calls, usually with one small request.
pub fn for_budget(env: &Environment) -> Result<Updated> {
    let updated = bring_up_to_date(env, Reason::Budget, &TimeZone::system(), &|_| {})?;
    updated.ok_or_else(|| anyhow!("no Cursor sign-in was found"))
}

/// The history as it was last fetched. Cursor is not asked.
pub fn stored(env: &Environment) -> Result<Option<Updated>> {
    if !env.file(OwnFile::Ledger).exists() {
        return Ok(None);
    }
    let credentials = Credentials::find(env, &settings::layers(env))?;
    in_force(env, &credentials, Ledger::open(env)?, None)
}

fn bring_up_to_date(
    env: &Environment,
    reason: Reason,
    zone: &TimeZone,
    progress: Progress,
) -> Result<Option<Updated>> {
    let credentials = Credentials::find(env, &settings::layers(env))?;
    let fetch = Fetch {
        env,
        credentials: &credentials,
        reason,
        progress,
    };
    let ((ledger, outcome), unsaved) = with_ledger(env, |mut ledger| {
        let outcome = fetch.run(&mut ledger)?;
        place_chats(env, &mut ledger, reason)?;
        Ok((ledger, outcome))
    })?;
    let FetchOutcome {
        plan,
        failure,
        unreadable_rows,
    } = outcome;

    let Some(mut updated) = in_force(env, &credentials, ledger, plan)? else {
        let is_expected = reason != Reason::AnyReport || !credentials.problems.is_empty();
        return match failure {
            Some(failure) if is_expected => Err(failure),
            _ => Ok(None),
        };
    };
    updated.warnings.extend(unsaved);
    if unreadable_rows > 0 {
        updated.warnings.push(format!(
            "left out {} that Cursor lists with no time, model or cost",
            counted(unreadable_rows as u64, "row")
        ));
    }
    if let Some(failure) = failure {
        let state = match updated.fetched_at {
            Some(at) => {
                let local = zone.to_datetime(at).strftime("%Y-%m-%d %H:%M");
                format!("may lack calls since {local}")
            }
            None if updated.ledger.has_cursor_calls(updated.account)? => "is incomplete".into(),
            // An empty report would pass for a true one.
            None => return Err(failure),
        };
        let warning = format!("Cursor's history {state}: {failure:#}");
        updated.warnings.push(warning);
    }
    Ok(Some(updated))
}

/// Finds the folders and parents of chats. A budget needs only the parents of today's subagents.
fn place_chats(env: &Environment, ledger: &mut Ledger, reason: Reason) -> Result<()> {
    if reason == Reason::Budget {
        return ledger.look_up_chats(env, env.now.as_millisecond() - DAY * 1000);
    }
    ledger.gather_places(env)?;
    ledger.look_up_chats(env, i64::MIN)
}

/// The history of whoever is signed in, or else of the account that was fetched last.
fn in_force(
    env: &Environment,
    credentials: &Credentials,
    mut ledger: Ledger,
    plan: Option<Cache>,
) -> Result<Option<Updated>> {
    let plan = plan.or_else(|| Cache::load(env));
    let owner = plan
        .as_ref()
        .and_then(|plan| plan::owner(plan, credentials));
    let plan = plan.filter(|_| owner.is_some());
    let account = match credentials.usable.get(owner.unwrap_or(0)) {
        None => ledger.last_account()?,
        Some(credential) => {
            let with_reading = plan.as_ref().filter(|plan| plan.reading.is_some());
            Some(
                match with_reading.map(|plan| paying_team(plan, credential)) {
                    Some(Ok(team_id)) => CursorAccount::of(credential, team_id),
                    _ => ledger.last_account_of(credential)?,
                },
            )
        }
    };
    let Some(account) = account else {
        return Ok(None);
    };
    Ok(Some(Updated {
        fetched_at: ledger.coverage(account)?.fetched_at,
        ledger,
        account,
        plan,
        warnings: Vec::new(),
    }))
}
