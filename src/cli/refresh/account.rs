//! Asking Cursor as the account that the current reading belongs to.

use std::time::Instant;

use anyhow::Result;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;

use super::plan::{self, Freshness};
use crate::cursor::dashboard::breakdown::{self, Breakdown, Scope};
use crate::cursor::dashboard::{Dashboard, Hosts, TIME_LIMIT};

/// Does some work as the account that the current reading belongs to.
pub fn with_account<T>(
    env: &Environment,
    work: impl FnOnce(&Dashboard, Scope, &Cache) -> Result<T>,
) -> Result<T> {
    let current = plan::current(env, Freshness::Recent)?;
    let (credential, cache) = (current.credential()?, &current.cache);
    let dashboard = Dashboard {
        hosts: &Hosts::new(env)?,
        credential,
        deadline: Instant::now() + TIME_LIMIT,
    };
    work(&dashboard, Scope::of(&dashboard, cache)?, cache)
}

/// This cycle's use by model.
pub fn breakdown(env: &Environment) -> Result<Breakdown> {
    with_account(env, breakdown::fetch)
}
