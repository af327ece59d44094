//! Storing and forgetting a login, for the commands and the tools alike.

use anyhow::{Context, Result, bail};
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile};

use super::plan::{self, Current, Freshness};
use crate::cursor;
use crate::cursor::credentials::{Credential, Credentials, SignIn, Token, stored};
use crate::cursor::dashboard::{Dashboard, Servers};
use crate::sys::settings::{self, FORCE_LOGIN};

/// How long to wait for a sign-in in the browser.
pub const TIMEOUT_SECONDS: i64 = 240;

/// Stores the token unless Cursor rejects it, and gives a message and the usage that now applies.
pub fn complete(env: &Environment, token: Token) -> Result<(String, Current)> {
    let env = &env.later();
    let credential = &Credential::new(SignIn::Login, token);
    let servers = Servers::new(env)?;
    let is_rejected = || {
        let reply = Dashboard::new(&servers, credential).get("/api/usage-summary", &[]);
        reply.is_err_and(|failure| failure.needs_login())
    };
    if credential.token.expired(env.now) || is_rejected() {
        bail!("Cursor does not accept that token, so it was not stored; get a new one");
    }
    stored::save(env, &credential.token)?;
    files::remove(&env.file(Cache::FILE))?;
    let current = plan::current(env, Freshness::Now)?;
    let message = match current.credential() {
        Ok(used) if used.token.user_id != credential.token.user_id => format!(
            "Signed in, but {} is another account and comes first. Set {FORCE_LOGIN}=1 to use \
             this login.",
            used.source.describe()
        ),
        _ => "Signed in.".into(),
    };
    Ok((message, current))
}

/// Deletes the stored login. Gives a message, and the sign-in that is still in use.
pub fn forget(env: &Environment, with_browser: bool) -> Result<(String, Option<SignIn>)> {
    let had_login = stored::forget(env)?;
    files::remove(&env.file(Cache::FILE))?;
    let profile = env.predecessor_browser_profile();
    if with_browser && profile.exists() {
        std::fs::remove_dir_all(&profile)
            .with_context(|| format!("could not delete {}", profile.display()))?;
    }
    let credentials = Credentials::find(env, &settings::layers(env))?;
    let remaining = credentials.usable.first().map(|first| first.source);
    let done = if had_login {
        "The stored login is deleted."
    } else {
        "There was no stored login."
    };
    let mut message = match remaining {
        Some(source) => format!("{done} Usage is still read through {}.", source.describe()),
        None if had_login || cursor::is_in_use(env) => {
            format!("{done} No sign-in is left, so Cursor's usage cannot be read.")
        }
        None => done.into(),
    };
    if profile.exists() {
        message += " cursor-usage-optimizer's browser profile still holds a session; \
                    `cursor-usage logout --forget-browser` deletes it.";
    }
    Ok((message, remaining))
}
