//! The current reading of the Cursor plan: from the cache when that will do, else from Cursor.

pub mod trail;

use std::time::{Duration, Instant};

use anyhow::Result;
use cursor_usage::settings::Layers;
use cursor_usage::settings::Settings;
use cursor_usage::state::account::Account;
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::state::load;
use cursor_usage::state::reading::Reading;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::background;
use cursor_usage::sys::clock::{DAY, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile};
use cursor_usage::sys::fingerprint::fingerprint;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use self::trail::UsageHistory;
use crate::cursor::credentials::{Credential, Credentials, Source};
use crate::cursor::dashboard::fetch::{self, Fetched};
use crate::cursor::dashboard::{Hosts, TIME_LIMIT};
use crate::sys::{console, settings};
use cursor_usage::sys::paths::Lock;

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
    settings: Settings,
    now: Timestamp,
    /// Cursor's replies, if it was asked.
    pub raw: Option<Map<String, Value>>,
    credentials: Credentials,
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
        let failure = || {
            self.cache
                .failure
                .clone()
                .unwrap_or_else(|| self.credentials.absence())
        };
        self.cache.reading_at(self.now).ok_or_else(failure)
    }

    /// The credential behind the reading.
    pub fn credential(&self) -> Result<&Credential, Failure> {
        self.reading()?;
        let index = owner(&self.cache, &self.credentials);
        index
            .map(|index| &self.credentials.usable[index])
            .ok_or_else(|| self.credentials.absence())
    }
}

pub fn current(env: &Environment, freshness: Freshness) -> Result<Current> {
    let layers = settings::layers(env);
    let settings = layers.checked()?;
    let mut cache = Cache::load(env).unwrap_or_default();
    let (hosts, credentials) = (Hosts::new(env)?, Credentials::find(env, &layers)?);
    let own = freshness != Freshness::Now && owner(&cache, &credentials).is_some();
    let reading = cache.reading_at(env.now).filter(|_| own);
    let told_to_wait = cache
        .failure
        .as_ref()
        .is_some_and(|f| f.retry_after_seconds.is_some());
    let mut raw = None;

    if !cache.refresh_due(env.now) && (reading.is_some() || (own && told_to_wait)) {
        // Fresh, or backing off.
    } else if freshness == Freshness::Recent
        && reading.is_some_and(|r| r.exhausted() && within(r.fetched_at, env.now, DAY))
    {
        // Only spend can still change, and that is not worth waiting for.
        if let Some(mut child) = background::refresh_cursor(env) {
            std::thread::spawn(move || child.wait());
        }
    } else {
        let deadline = Instant::now() + TIME_LIMIT;
        // A home that cannot be written to still gets its answer.
        let _lock = files::lock(env, Lock::Refresh, TIME_LIMIT);
        let latest = Cache::load(env).unwrap_or_default();
        let overtaken =
            latest.attempted_at != cache.attempted_at && owner(&latest, &credentials).is_some();
        if overtaken && freshness != Freshness::Now {
            cache = latest;
        } else {
            (cache, raw) = attempt(env, &hosts, &credentials, latest, deadline);
            if let Err(error) = save(env, &cache) {
                console::warn(&format!("{error:#}"));
            }
        }
    }
    Ok(Current {
        cache,
        settings,
        now: env.now,
        raw,
        credentials,
    })
}

/// The background refresh, which gives way to any other.
pub fn refresh_if_due(env: &Environment, layers: &Layers) -> Result<()> {
    let _lock = files::lock(env, Lock::Refresh, Duration::ZERO)?;
    let known = Cache::load(env).unwrap_or_default();
    if !known.check_due(env.now) {
        return Ok(());
    }
    let waiting =
        !known.refresh_due(env.now) && owner(&known, &Credentials::find(env, layers)?).is_some();
    save(
        env,
        &if waiting {
            Cache {
                checked_at: env.now,
                ..known
            }
        } else {
            ask(env, layers, known)?
        },
    )
}

/// Asks Cursor and stores nothing.
pub fn ask(env: &Environment, layers: &Layers, known: Cache) -> Result<Cache> {
    let (hosts, credentials) = (Hosts::new(env)?, Credentials::find(env, layers)?);
    Ok(attempt(
        env,
        &hosts,
        &credentials,
        known,
        Instant::now() + TIME_LIMIT,
    )
    .0)
}

pub fn save(env: &Environment, cache: &Cache) -> Result<()> {
    cache.save(env)?;
    background::refresh_stamp(env).clear();
    UsageHistory::extend(env, cache)
}

fn attempt(
    env: &Environment,
    hosts: &Hosts,
    credentials: &Credentials,
    known: Cache,
    deadline: Instant,
) -> (Cache, Option<Map<String, Value>>) {
    let known_owner = owner(&known, credentials);
    let blank = Cache {
        attempted_at: env.now,
        utc_offset_seconds: TimeZone::system().to_offset(env.now).seconds(),
        ..Cache::default()
    };
    let failed = |failure, kept: Cache| Cache {
        attempted_at: env.now,
        failure: Some(failure),
        failures: kept.failures.saturating_add(1),
        ..kept
    };
    // A database that is busy says nothing about who is signed in.
    if let Some((Source::Editor, failure)) = credentials.problems.first()
        && failure.cause == Cause::UnreadableCredentials
        && known.auth_source.as_deref() == Some(Source::Editor.key())
        && known_owner.is_none()
        && known.reading_at(env.now).is_some()
    {
        return (failed(failure.clone(), known), None);
    }

    let (index, outcome) = hosts.as_user(credentials, deadline, |index, dashboard| {
        fetch::reading(
            dashboard,
            if known_owner == Some(index) {
                &known
            } else {
                &blank
            },
            env.now,
        )
    });
    let used = credentials.usable.get(index);
    let cache = Cache {
        account: used.map(|_| account(&credentials.usable[..=index])),
        auth_source: used.map(|credential| credential.source.key().into()),
        ..blank
    };
    match outcome {
        Ok(Fetched {
            reading,
            team,
            partial,
            raw,
        }) => {
            let sources = raw.keys().cloned().collect();
            (
                Cache {
                    reading: Some(reading),
                    team,
                    sources,
                    partial,
                    ..cache
                },
                Some(raw),
            )
        }
        Err(failure) if known_owner.is_some() && !failure.needs_login() => {
            (failed(failure, known), None)
        }
        Err(failure) => (failed(failure, cache), None),
    }
}

/// Names the last of these credentials together with those tried before it, so that a new sign-in
/// ahead of it is noticed too.
fn account(tried: &[Credential]) -> String {
    let ids: Vec<_> = tried
        .iter()
        .map(|c| (&c.token.user_id, c.team_id.or(c.likely_team_id)))
        .collect();
    fingerprint(&format!("{ids:?}"))
}

/// Which credential the cache belongs to, if any.
pub fn owner(cache: &Cache, Credentials { usable, .. }: &Credentials) -> Option<usize> {
    (0..usable.len()).find(|index| cache.account == Some(account(&usable[..=*index])))
}
