//! The current reading of the Cursor plan: from the cache when that will do, else from Cursor.

mod attempt;
mod usage_history;

use std::time::Duration;

use anyhow::Result;
use cursor_usage::settings::{Layers, Settings};
use cursor_usage::state::account::Account;
use cursor_usage::state::cache::{Cache, Failure};
use cursor_usage::state::load;
use cursor_usage::state::reading::Reading;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::background;
use cursor_usage::sys::clock::{DAY, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile};
use cursor_usage::sys::paths::Lock;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

pub use self::attempt::owner;
use self::attempt::{Attempt, Attempted};
pub use self::usage_history::{Point, UsageHistory};
use crate::cursor::credentials::{Credential, Credentials};
use crate::cursor::dashboard::TIME_LIMIT;
use crate::sys::{console, settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// A fresh reading will do, and so will an exhausted one.
    Recent,
    /// Only a fresh reading will do, since spend goes on after the plan is exhausted.
    Exact,
    /// Ask Cursor, whatever is cached.
    Now,
}

pub struct Current {
    pub cache: Cache,
    /// Cursor's replies, if it was asked.
    pub raw: Option<Map<String, Value>>,
    settings: Settings,
    credentials: Credentials,
    now: Timestamp,
}

impl Current {
    /// What advice is made from, outside any chat.
    pub fn situation(&self, env: &Environment) -> Situation {
        let stored = load::situation(env, self.settings.clone(), &Account::Cursor, "");
        Situation {
            plan: self.cache.clone().into(),
            ..stored
        }
    }

    /// The reading, or why there is none.
    pub fn reading(&self) -> Result<&Reading, Failure> {
        let reading = self.cache.reading_at(self.now);
        reading.ok_or_else(|| why_no_reading(&self.cache, &self.credentials))
    }

    /// The credential behind the reading.
    pub fn credential(&self) -> Result<&Credential, Failure> {
        credential_behind(&self.cache, &self.credentials, self.now)
    }
}

pub fn current(env: &Environment, freshness: Freshness) -> Result<Current> {
    let layers = settings::layers(env);
    let settings = settings::in_force(env)?;
    let credentials = Credentials::find(env, &layers)?;
    let Attempted { cache, raw } = read(env, &credentials, freshness)?;
    Ok(Current {
        cache,
        raw,
        settings,
        credentials,
        now: env.now,
    })
}

/// A fresh reading, for work that must go on whatever is wrong with the settings.
pub(super) fn fresh_cache(env: &Environment, credentials: &Credentials) -> Result<Cache> {
    Ok(read(env, credentials, Freshness::Exact)?.cache)
}

pub(super) fn credential_behind<'a>(
    cache: &Cache,
    credentials: &'a Credentials,
    now: Timestamp,
) -> Result<&'a Credential, Failure> {
    match owner(cache, credentials) {
        Some(place) if cache.reading_at(now).is_some() => Ok(&credentials.usable[place]),
        _ => Err(why_no_reading(cache, credentials)),
    }
}

fn why_no_reading(cache: &Cache, credentials: &Credentials) -> Failure {
    let failure = cache.failure.clone();
    failure.unwrap_or_else(|| credentials.absence())
}

fn read(env: &Environment, credentials: &Credentials, freshness: Freshness) -> Result<Attempted> {
    let attempt = Attempt::begin(env, credentials)?;
    let may_be_used =
        |cache: &Cache| freshness != Freshness::Now && owner(cache, credentials).is_some();
    let cached = Cache::load(env).unwrap_or_default();
    if may_be_used(&cached) {
        if is_fresh_or_waiting(&cached, env.now) {
            return Ok(cached.into());
        }
        // Only spend can still change then, and that is not worth waiting for.
        if freshness == Freshness::Recent && was_exhausted_today(&cached, env.now) {
            if let Some(mut child) = background::refresh_cursor_for_command(env) {
                std::thread::spawn(move || child.wait());
            }
            return Ok(cached.into());
        }
    }

    // A home that cannot be written to still gets its answer.
    let _lock = files::lock(env, Lock::Refresh, TIME_LIMIT);
    let latest = Cache::load(env).unwrap_or_else(|| Cache {
        utc_offset_seconds: local_offset(env),
        ..Cache::default()
    });
    let another_has_just_asked = latest.attempted_at != cached.attempted_at;
    if another_has_just_asked && may_be_used(&latest) {
        return Ok(latest.into());
    }
    let hooks_account = latest.account.clone();
    let attempted = attempt.run(latest);

    // A command may be run with any variables. If they lead to another account than the hook's,
    // that reading is shown but not kept.
    let cache = &attempted.cache;
    let hooks_places = cache.hooks_places.as_ref();
    let looked_elsewhere = hooks_places.is_some_and(|places| *places != credentials.places);
    if looked_elsewhere && cache.account != hooks_account {
        return Ok(attempted);
    }
    if let Err(error) = save(env, cache) {
        console::warn(&format!("{error:#}"));
    }
    Ok(attempted)
}

fn is_fresh_or_waiting(cache: &Cache, now: Timestamp) -> bool {
    let failure = cache.failure.as_ref();
    let was_told_to_wait = failure.is_some_and(|failure| failure.retry_after_seconds.is_some());
    !cache.refresh_due(now) && (cache.reading_at(now).is_some() || was_told_to_wait)
}

fn was_exhausted_today(cache: &Cache, now: Timestamp) -> bool {
    let reading = cache.reading_at(now);
    reading.is_some_and(|reading| reading.exhausted() && within(reading.fetched_at, now, DAY))
}

/// The background refresh, which gives way to any other.
pub fn refresh_if_due(env: &Environment, layers: &Layers) -> Result<()> {
    let _lock = files::lock(env, Lock::Refresh, Duration::ZERO)?;
    let mut cache = Cache::load(env).unwrap_or_default();
    if !cache.check_due(env.now) {
        return Ok(());
    }
    if cache.refresh_due(env.now) || owner(&cache, &Credentials::find(env, layers)?).is_none() {
        cache = ask(env, layers, cache)?;
    } else {
        cache.checked_at = env.now;
    }
    save(env, &cache)
}

/// Asks Cursor on the hook's behalf, and stores nothing.
///
/// Only this takes the time zone from the environment, so no command's `TZ` reaches the hook.
pub fn ask(env: &Environment, layers: &Layers, known: Cache) -> Result<Cache> {
    let credentials = Credentials::find(env, layers)?;
    let attempt = Attempt::begin(env, &credentials)?;
    Ok(Cache {
        utc_offset_seconds: local_offset(env),
        hooks_places: Some(credentials.places.clone()),
        ..attempt.run(known).cache
    })
}

pub fn save(env: &Environment, cache: &Cache) -> Result<()> {
    cache.save(env)?;
    background::refresh_stamp(env).clear();
    UsageHistory::extend(env, cache)
}

fn local_offset(env: &Environment) -> i32 {
    TimeZone::system().to_offset(env.now).seconds()
}
