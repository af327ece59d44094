//! Storing and forgetting a login, for the commands and the tools alike.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile};

use super::plan::{self, Current, Freshness};
use crate::cursor::credentials::{Credential, Credentials, Source, Token, stored};
use crate::cursor::dashboard::{Dashboard, Hosts, TIME_LIMIT};
use crate::sys::settings::{self, FORCE_LOGIN};

pub const DEFAULT_PATIENCE_SECONDS: i64 = 240;

/// Stores the token unless Cursor rejects it, and gives the usage that now applies.
pub fn complete(env: &Environment, token: Token) -> Result<(String, Current)> {
    let env = &env.later();
    let credential = &Credential::new(Source::Login, token);
    let dashboard = Dashboard {
        hosts: &Hosts::new(env)?,
        credential,
        deadline: Instant::now() + TIME_LIMIT,
    };
    if credential.token.expired(env.now)
        || dashboard
            .get("/api/usage-summary", &[])
            .is_err_and(|f| f.needs_login())
    {
        bail!("Cursor does not accept that token, so it was not stored; get a new one");
    }
    stored::save(env, &credential.token)?;
    files::remove(&env.file(Cache::FILE))?;
    let current = plan::current(env, Freshness::Now)?;
    let message = match current.credential() {
        Ok(used) if used.token.user_id != credential.token.user_id => format!(
            "Signed in, but {} is another account and comes first. Set {FORCE_LOGIN}=1 to use this login.",
            used.source.describe()
        ),
        _ => "Signed in.".into(),
    };
    Ok((message, current))
}

/// Says what was forgotten, and gives the source that is still in use.
pub fn forget(env: &Environment, with_browser: bool) -> Result<(String, Option<Source>)> {
    let had_login = stored::forget(env)?;
    files::remove(&env.file(Cache::FILE))?;
    let profile = env.predecessor_browser_profile();
    if with_browser && profile.exists() {
        std::fs::remove_dir_all(&profile)
            .with_context(|| format!("could not delete {}", profile.display()))?;
    }
    let remaining = Credentials::find(env, &settings::layers(env))?
        .usable
        .first()
        .map(|c| c.source);
    let done = if had_login {
        "The stored login is deleted."
    } else {
        "There was no stored login."
    };
    let mut message = match remaining {
        Some(source) => format!("{done} Usage is still read through {}.", source.describe()),
        None => format!("{done} No sign-in is left, so usage cannot be read."),
    };
    if profile.exists() {
        message += " cursor-usage-optimizer's browser profile still holds a session; \
                    `cursor-usage logout --forget-browser` deletes it.";
    }
    Ok((message, remaining))
}
