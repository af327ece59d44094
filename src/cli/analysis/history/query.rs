//! Which calls to look at, as the user asked for them.

use std::path::PathBuf;

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use jiff::tz::TimeZone;

use crate::refresh::hosts;
use crate::sys::when::{Days, When};

/// `Query::default()` is every call of each host in use.
#[derive(Clone)]
pub struct Query {
    pub source: Option<Host>,
    /// Calls from the start of this period.
    pub since: Option<When>,
    /// Calls up to the end of this period.
    pub until: Option<When>,
    /// Whose midnight ends a day.
    pub zone: TimeZone,
    /// Each is a folder or a project's name. A call may be in any of them.
    pub projects: Vec<String>,
    pub branch: Option<String>,
    /// A model's id, or a part of one such as `opus`.
    pub model: Option<String>,
    /// A chat's id, or any start of it that no other chat has.
    pub chat: Option<String>,
    /// Exports, Claude Code folders and ledgers to read in place of this machine's history.
    pub from: Vec<PathBuf>,
    /// Asks Cursor for its whole history again.
    pub refetch: bool,
    /// Asks Cursor nothing, and takes its calls as they were last fetched.
    pub stored_only: bool,
    /// Of Claude Code's accounts, takes only the one whose window `window` stands for.
    pub only_window_account: bool,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            source: None,
            since: None,
            until: None,
            zone: TimeZone::system(),
            projects: Vec::new(),
            branch: None,
            model: None,
            chat: None,
            from: Vec::new(),
            refetch: false,
            stored_only: false,
            only_window_account: false,
        }
    }
}

impl Query {
    /// The same query for one period, from its start to its end.
    pub fn during(self, when: When) -> Self {
        Self {
            since: Some(when),
            until: Some(when),
            ..self
        }
    }

    /// Someone without Cursor has no billing cycle, so `cycle` is this month.
    pub fn fitted_to_hosts(mut self, env: &Environment) -> Self {
        let means_cursor = || match self.source {
            Some(Host::Cursor) => true,
            Some(Host::Claude) | None => hosts::to_show(env, Host::Cursor).contains(&Host::Cursor),
        };
        if [self.since, self.until].contains(&Some(When::Cycle)) && !means_cursor() {
            for end in [&mut self.since, &mut self.until] {
                if *end == Some(When::Cycle) {
                    *end = Some(When::Days(Days::ThisMonth));
                }
            }
        }
        self
    }

    pub fn wants(&self, host: Host) -> bool {
        self.source.is_none_or(|source| source == host)
    }

    /// The one period that stands for both ends, if there is one.
    pub fn period(&self) -> Option<When> {
        self.since.filter(|_| self.since == self.until)
    }

    pub fn has_dates(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    /// Whether calls are chosen by more than their time and host.
    pub fn is_filtered(&self) -> bool {
        !self.projects.is_empty()
            || self.branch.is_some()
            || self.model.is_some()
            || self.chat.is_some()
    }

    /// Whether one project is asked for. It can still have a path on each machine.
    pub fn is_for_one_project(&self) -> bool {
        self.projects.len() == 1
    }

    /// Whether the history is this machine's own, and not read from `--from`.
    pub fn is_local(&self) -> bool {
        self.from.is_empty()
    }

    pub fn zone_name(&self) -> &str {
        match self.zone.iana_name() {
            Some(name) => name,
            None if self.zone.is_unknown() => "UTC",
            None => "local time",
        }
    }
}

pub fn zone(name: &str) -> Result<TimeZone, &'static str> {
    TimeZone::get(name).or(Err("name a time zone such as UTC or Europe/Paris"))
}
