//! Asking Cursor about the account that the current reading belongs to.

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

use super::plan::{self, Freshness};
use crate::cursor::dashboard::breakdown::{self, Breakdown};
use crate::cursor::dashboard::team::Whose;
use crate::cursor::dashboard::{Dashboard, Servers};

/// This cycle's use by model.
pub fn breakdown(env: &Environment) -> Result<Breakdown> {
    let current = plan::current(env, Freshness::Exact)?;
    let servers = Servers::new(env)?;
    let dashboard = Dashboard::new(&servers, current.credential()?);
    let whose = Whose::find(&dashboard, &current.cache, None)?;
    breakdown::fetch(&dashboard, whose, current.reading()?)
}
