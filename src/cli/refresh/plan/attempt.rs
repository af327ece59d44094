//! One attempt to read the plan, as each signed-in user in turn until Cursor accepts one.

use std::time::Instant;

use anyhow::Result;
use cursor_usage::advice::pace::over_pace;
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::fingerprint::fingerprint;
use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::cursor::credentials::{Credential, Credentials, SignIn};
use crate::cursor::dashboard::plan::{self, Fetched};
use crate::cursor::dashboard::{Dashboard, Servers, TIME_LIMIT};

pub struct Attempt<'a> {
    servers: Servers,
    credentials: &'a Credentials,
    deadline: Instant,
    now: Timestamp,
}

pub struct Attempted {
    pub cache: Cache,
    /// Cursor's replies, if it has just given a reading.
    pub raw: Option<Map<String, Value>>,
}

impl From<Cache> for Attempted {
    fn from(cache: Cache) -> Self {
        Self { cache, raw: None }
    }
}

impl<'a> Attempt<'a> {
    /// Starts the time limit, so that a wait for a lock counts towards it.
    pub fn begin(env: &Environment, credentials: &'a Credentials) -> Result<Self> {
        Ok(Self {
            servers: Servers::new(env)?,
            credentials,
            deadline: Instant::now() + TIME_LIMIT,
            now: env.now,
        })
    }

    /// Gives the cache that follows `known`.
    pub fn run(&self, known: Cache) -> Attempted {
        let known_owner = owner(&known, self.credentials);
        if known_owner.is_none()
            && let Some(failure) = self.editor_is_busy(&known)
        {
            return self.failed(known, failure.clone());
        }
        let mut blank = Cache {
            attempted_at: self.now,
            utc_offset_seconds: known.utc_offset_seconds,
            hooks_places: known.hooks_places.clone(),
            ..Cache::default()
        };
        let mut rejection = self.credentials.absence();
        for (place, credential) in self.credentials.usable.iter().enumerate() {
            blank.account = Some(account(&self.credentials.usable[..=place]));
            blank.auth_source = Some(credential.source.key().into());
            let own = if known_owner == Some(place) {
                &known
            } else {
                &blank
            };
            match plan::fetch(&self.dashboard(credential), own, self.now) {
                Ok(fetched) => return with_reading(&blank, own, fetched),
                Err(failure) if failure.needs_login() => rejection = failure,
                // The last good reading outlasts an outage.
                Err(failure) if known_owner.is_some() => return self.failed(known, failure),
                Err(failure) => return self.failed(blank, failure),
            }
        }
        self.failed(blank, rejection)
    }

    fn dashboard<'b>(&'b self, credential: &'b Credential) -> Dashboard<'b> {
        Dashboard {
            servers: &self.servers,
            credential,
            deadline: self.deadline,
        }
    }

    /// A database that cannot be read just now says nothing about who is signed in.
    fn editor_is_busy(&self, known: &Cache) -> Option<&Failure> {
        let Some((SignIn::Editor, failure)) = self.credentials.problems.first() else {
            return None;
        };
        let has_editors_reading = known.auth_source.as_deref() == Some(SignIn::Editor.key())
            && known.reading_at(self.now).is_some();
        (has_editors_reading && failure.cause == Cause::UnreadableCredentials).then_some(failure)
    }

    fn failed(&self, kept: Cache, failure: Failure) -> Attempted {
        Attempted::from(Cache {
            attempted_at: self.now,
            failure: Some(failure),
            failures: kept.failures.saturating_add(1),
            ..kept
        })
    }
}

/// `before` is the last cache of the same account.
fn with_reading(blank: &Cache, before: &Cache, fetched: Fetched) -> Attempted {
    let cache = Cache {
        over_pace: over_pace(&fetched.reading, before),
        reading: Some(fetched.reading),
        team: fetched.team,
        sources: fetched.raw.keys().cloned().collect(),
        partial: fetched.partial,
        ..blank.clone()
    };
    Attempted {
        cache,
        raw: Some(fetched.raw),
    }
}

/// The place among the usable credentials of the one that the cache belongs to.
pub fn owner(cache: &Cache, credentials: &Credentials) -> Option<usize> {
    let usable = &credentials.usable;
    (0..usable.len()).find(|&place| cache.account == Some(account(&usable[..=place])))
}

/// Names the last of these credentials together with those tried before it, so that a new sign-in
/// ahead of it is noticed too.
fn account(tried: &[Credential]) -> String {
    let users_and_teams = tried
        .iter()
        .map(|credential| (&credential.token.user_id, credential.chosen_team()));
    fingerprint(&format!("{:?}", Vec::from_iter(users_and_teams)))
}
