//! The exact start and end of the time that a query covers.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use cursor_usage::hosts::claude;
use cursor_usage::state::cache::Cache;
use cursor_usage::state::limits::Limits;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::units::period::Period;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::Query;
use crate::sys::times;
use crate::sys::usage_error::UsageError;
use crate::sys::when::When;

/// From `start` up to, but not including, `end`. `None` leaves that side open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeRange {
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
}

/// One of Claude's 5-hour windows.
pub struct Window {
    /// The configuration folder whose window it is.
    pub account: PathBuf,
    pub period: Period,
    pub used_pct: f64,
}

impl TimeRange {
    pub const ALL: Self = Self {
        start: None,
        end: None,
    };

    pub(super) fn of(env: &Environment, query: &Query) -> Result<Self> {
        let period = |when| period(env, when, &query.zone);
        let since = query.since.map(period).transpose()?;
        let until = query.until.map(period).transpose()?;
        let range = Self {
            start: since.map(|period| period.start),
            end: until.map(|period| period.end),
        };
        if let (Some(since), Some(until)) = (query.since, query.until)
            && range.period().is_none()
        {
            let message = format!("--since {since} is after --until {until}; swap them");
            bail!(UsageError(message));
        }
        Ok(range)
    }

    /// `None` where a side is open.
    pub fn period(self) -> Option<Period> {
        Period::new(self.start?, self.end?)
    }

    /// A call that has no time is only in the range that has no ends.
    pub fn contains(self, time: Option<Timestamp>) -> bool {
        let Some(time) = time else {
            return self == Self::ALL;
        };
        self.start.is_none_or(|start| start <= time) && self.end.is_none_or(|end| time < end)
    }

    pub fn first_day(self, zone: &TimeZone) -> Option<Date> {
        Some(zone.to_datetime(self.start?).date())
    }

    pub fn last_day(self, zone: &TimeZone) -> Option<Date> {
        let last_moment = self.end?.checked_sub(SignedDuration::from_millis(1)).ok()?;
        Some(zone.to_datetime(last_moment).date())
    }
}

impl From<Period> for TimeRange {
    fn from(period: Period) -> Self {
        Self {
            start: Some(period.start),
            end: Some(period.end),
        }
    }
}

fn period(env: &Environment, when: When, zone: &TimeZone) -> Result<Period> {
    let days = match when {
        When::Days(days) => days,
        When::Cycle => return cycle(env),
        When::Window => return Ok(Window::latest(env)?.period),
    };
    Ok(Period {
        start: days.start(env.now, zone).unwrap_or(Timestamp::MIN),
        end: days.end(env.now, zone).unwrap_or(Timestamp::MAX),
    })
}

fn cycle(env: &Environment) -> Result<Period> {
    let period = Cache::load(env).and_then(|cache| cache.reading_at(env.now)?.period);
    period.context(
        "the dates of the billing cycle are not known; run `cursor-usage` to read the plan, or \
         name another period, such as this-month",
    )
}

impl Window {
    /// The latest that any account in force has seen. It may have ended.
    pub fn latest(env: &Environment) -> Result<Self> {
        ensure!(
            crate::claude::is_in_use(env),
            "window is Claude Code's 5 hours, and Claude Code is not in use here; name another \
             period, such as today"
        );
        let seen_by = |account: PathBuf| {
            let limit = Limits::last_seen(env, &account).five_hour?;
            Some(Self {
                account,
                period: limit.period,
                used_pct: limit.used_pct,
            })
        };
        let windows = claude::config_folders(env).into_iter().filter_map(seen_by);
        windows.max_by_key(|window| window.period.end).context(
            "no 5-hour window is known. Claude Code tells a subscriber's to our status line, \
             which `cursor-usage install` adds; until then, name another period, such as today",
        )
    }
}

/// Says so if `window` stands for one that is over.
pub(super) fn warning(env: &Environment, query: &Query) -> Option<String> {
    if ![query.since, query.until].contains(&Some(When::Window)) {
        return None;
    }
    let end = Window::latest(env).ok()?.period.end;
    if env.now < end {
        return None;
    }
    let ago = times::ago(end, env.now);
    Some(format!("this is the last window seen, which ended {ago}"))
}
