//! Claude Code's limits, as the status line last saw them.
//!
//! Each account has one file, which all of its chats report to. An idle chat keeps repeating the
//! figures of its last reply, so each chat also has a file with what it reported last.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::chat;
use crate::hosts::Host;
use crate::sys::clock::{DAY, MINUTE, within};
use crate::sys::environment::Environment;
use crate::sys::files;
use crate::sys::paths::{AccountFile, ChatFile};
use crate::units::period::Period;

/// Two reports of one window may put its reset this far apart.
const RESET_JITTER: i64 = 2 * MINUTE;
/// A chat reports a reply's figures once the reply has ended, which can be this much later.
const LONGEST_REPLY: i64 = 10 * MINUTE;
/// An account that has reported no limit for this long may have left its subscription.
const SUBSCRIBER_FOR: i64 = 30 * DAY;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub five_hour: Option<Limit>,
    pub seven_day: Option<Limit>,
    /// Set by a company's gateway.
    pub spend: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limit {
    pub used_pct: f64,
    /// It ends at the reset. A spend limit's start is not reported, so that is when we first saw
    /// it.
    pub period: Period,
    /// What was already used when `period` began.
    #[serde(default)]
    pub start_pct: f64,
    /// When `used_pct` was reported.
    #[serde(default)]
    pub seen_at: Timestamp,
    /// Whether its pace has called for saving. See `Forecast::is_over_pace`.
    #[serde(default)]
    pub over_pace: bool,
}

impl Limit {
    pub fn new(used_pct: f64, period: Period) -> Self {
        Self {
            used_pct,
            period,
            start_pct: 0.0,
            seen_at: period.start,
            over_pace: false,
        }
    }

    fn is_same_window(self, other: Self) -> bool {
        within(self.period.end, other.period.end, RESET_JITTER)
    }

    fn is_same_figure(self, other: Self) -> bool {
        self.is_same_window(other) && self.used_pct == other.used_pct
    }

    /// Whether a chat's report is newer than the account's figure. `last` is its previous report.
    fn is_newer_than(self, known: Self, last: Option<Self>) -> bool {
        // Within one window, use only rises.
        let follows = if self.is_same_window(known) {
            self.used_pct > known.used_pct
        } else {
            self.period.end > known.period.end
        };
        match last {
            None => follows,
            Some(last) if last.is_same_figure(self) => false,
            // The chat has just had a reply. Its figure can be lower after a change of plan or
            // login.
            Some(last) => {
                let known_is_its_own = last.is_same_figure(known);
                let known_is_old = !within(known.seen_at, self.seen_at, LONGEST_REPLY);
                follows || known_is_its_own || known_is_old
            }
        }
    }

    /// This report, with what has been learned of its window so far.
    fn continuing(self, known: Self) -> Self {
        if !self.is_same_window(known) || self.used_pct < known.start_pct {
            return self;
        }
        Self {
            used_pct: self.used_pct,
            seen_at: self.seen_at,
            ..known
        }
    }
}

impl Limits {
    /// A subscriber's two limits.
    pub fn of_subscriber(five_hour: Limit, seven_day: Limit) -> Self {
        Self {
            five_hour: Some(five_hour),
            seven_day: Some(seven_day),
            spend: None,
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// When the latest of them was reported.
    pub fn seen_at(self) -> Option<Timestamp> {
        let each = [self.five_hour, self.seven_day, self.spend].into_iter();
        each.flatten().map(|limit| limit.seen_at).max()
    }

    /// Without the limits that have since been reset.
    pub fn current(self, now: Timestamp) -> Self {
        let running = |limit: Option<Limit>| limit.filter(|limit| now < limit.period.end);
        Self {
            five_hour: running(self.five_hour),
            seven_day: running(self.seven_day),
            spend: running(self.spend),
        }
    }

    /// The account's limits after a chat has reported. `last` is that chat's previous report.
    pub fn updated(self, report: Self, last: Self, now: Timestamp) -> Self {
        let newest = |known: Option<Limit>, report: Option<Limit>, last| match (known, report) {
            (_, None) => known,
            (None, Some(_)) => report,
            (Some(known), Some(report)) if report.is_newer_than(known, last) => {
                Some(report.continuing(known))
            }
            (Some(_), Some(_)) => known,
        };
        let report = report.current(now);
        Self {
            five_hour: newest(self.five_hour, report.five_hour, last.five_hour),
            seven_day: newest(self.seven_day, report.seven_day, last.seven_day),
            spend: newest(self.spend, report.spend, last.spend),
        }
    }

    /// What the account last reported, with the limits that have since been reset.
    pub fn last_seen(env: &Environment, account: &Path) -> Self {
        files::read_json(&account_file(env, account)).unwrap_or_default()
    }

    /// The account's limits now.
    pub fn of_account(env: &Environment, account: &Path) -> Self {
        Self::last_seen(env, account).current(env.now)
    }

    /// The limits that bind a chat now. One that runs on an API key reports none, and has none.
    pub fn of_chat(env: &Environment, account: &Path, chat_id: &str) -> Self {
        match Self::last_report(env, chat_id) {
            Some(report) if report.is_empty() => report,
            _ => Self::of_account(env, account),
        }
    }

    /// Whether the account pays by subscription, and not for each token.
    pub fn is_subscriber(env: &Environment, account: &Path) -> bool {
        let seen = Self::last_seen(env, account);
        let mut windows = seen.five_hour.into_iter().chain(seen.seven_day);
        windows.any(|limit| within(limit.seen_at, env.now, SUBSCRIBER_FOR))
    }

    pub fn save(self, env: &Environment, account: &Path) -> Result<()> {
        files::write_json(&account_file(env, account), &self)
    }

    /// `None` outside a chat, and before a chat's first reply.
    pub fn last_report(env: &Environment, chat_id: &str) -> Option<Self> {
        files::read_json(&report_file(env, chat_id)?)
    }

    /// Remembers this as the chat's last report, unless it says the same as that one.
    pub fn save_report(self, env: &Environment, chat_id: &str, last: Option<Self>) -> Result<()> {
        let is_repeat = last.is_some_and(|last| last.figures() == self.figures());
        match report_file(env, chat_id) {
            Some(file) if !is_repeat => files::write_json(&file, &self),
            _ => Ok(()),
        }
    }

    /// Each limit's percent and reset, which is all that the host reports.
    fn figures(self) -> [Option<(f64, Timestamp)>; 3] {
        [self.five_hour, self.seven_day, self.spend]
            .map(|limit| limit.map(|limit| (limit.used_pct, limit.period.end)))
    }
}

fn account_file(env: &Environment, account: &Path) -> PathBuf {
    env.account_file(&account.to_string_lossy(), AccountFile::Limits)
}

fn report_file(env: &Environment, chat_id: &str) -> Option<PathBuf> {
    match chat_id {
        "" => None,
        _ => Some(chat::file(env, Host::Claude, chat_id, ChatFile::Limits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::clock::{HOUR, after};

    fn minute(count: i64) -> Timestamp {
        after(Timestamp::UNIX_EPOCH, 1_800_000_000 + count * MINUTE)
    }

    /// A report, made at one minute, of a 5-hour window that resets at another.
    fn report(used_pct: f64, made: i64, resets: i64) -> Limits {
        let period = Period::new(after(minute(resets), -5 * HOUR), minute(resets)).unwrap();
        let limit = Limit {
            seen_at: minute(made),
            ..Limit::new(used_pct, period)
        };
        Limits {
            five_hour: Some(limit),
            ..Limits::default()
        }
    }

    fn pct_after(known: Limits, new: Limits, last: Limits) -> f64 {
        let now = new.five_hour.unwrap().seen_at;
        known.updated(new, last, now).five_hour.unwrap().used_pct
    }

    #[test]
    fn old_figures_never_replace_newer_ones() {
        let known = report(60.0, 0, 200);
        let first = Limits::default();
        assert_eq!(pct_after(known, report(40.0, 90, 200), first), 60.0);
        assert_eq!(pct_after(known, report(99.0, 1, 5), first), 60.0);
        let last = report(40.0, -30, 200);
        assert_eq!(pct_after(known, report(40.0, 90, 200), last), 60.0);
        assert_eq!(pct_after(known, report(55.0, 1, 200), last), 60.0);
    }

    #[test]
    fn a_higher_figure_or_a_later_window_is_news() {
        let known = report(60.0, 0, 200);
        let first = Limits::default();
        assert_eq!(pct_after(known, report(61.0, 1, 201), first), 61.0);
        assert_eq!(pct_after(known, report(2.0, 201, 500), first), 2.0);
    }

    #[test]
    fn a_larger_plan_or_another_login_lowers_the_figure() {
        let known = report(100.0, 0, 200);
        assert_eq!(pct_after(known, report(20.0, 1, 200), known), 20.0);
        assert_eq!(pct_after(known, report(5.0, 1, 100), known), 5.0);
        let last = report(20.0, 10, 200);
        assert_eq!(pct_after(known, report(21.0, 15, 200), last), 21.0);
    }
}
