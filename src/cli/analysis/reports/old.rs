//! The earlier way to ask for a report, until the MCP tool has moved.

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use jiff::tz::TimeZone;

use super::{Grouping, Report};
use crate::analysis::history;
use crate::sys::when::When;

pub struct Query {
    pub source: Option<Host>,
    pub since: Option<When>,
    pub until: Option<When>,
    pub zone: TimeZone,
}

pub struct History(history::History, Environment);

pub fn day(text: &str) -> Result<When, &'static str> {
    text.parse()
}

impl History {
    pub fn load(env: &Environment, query: Query, _: crate::ledger::Progress) -> Result<Self> {
        let query = history::Query {
            source: query.source,
            since: query.since,
            until: query.until,
            zone: query.zone,
            ..Default::default()
        };
        let history = history::History::load(env, query, &mut |_| {})?;
        Ok(Self(history, env.clone()))
    }

    pub fn report(&self, by: Grouping) -> Report<'_> {
        Report::of(&self.1, &self.0, by, None)
    }
}
