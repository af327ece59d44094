//! One fetch of the history: whose it is, how deep it goes, and when to leave Cursor alone.

use anyhow::Result;
use cursor_usage::state::cache::{Cache, Cause, FRESH_FOR, Failure};
use cursor_usage::sys::clock::{HOUR, within};
use cursor_usage::sys::environment::Environment;
use jiff::Timestamp;

use super::Progress;
use super::reader::{LedgerSink, Reader};
use crate::cursor::credentials::Credentials;
use crate::cursor::dashboard::calls::CallList;
use crate::cursor::dashboard::team::{Whose, paying_team};
use crate::cursor::dashboard::{Dashboard, Servers};
use crate::ledger::{CursorAccount, Ledger};
use crate::refresh::plan;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// A report on every host, which should not be slowed by this one.
    AnyReport,
    CursorReport,
    Refetch,
    Budget,
}

pub struct Fetch<'a> {
    pub env: &'a Environment,
    pub credentials: &'a Credentials,
    pub reason: Reason,
    pub progress: Progress<'a>,
}

#[derive(Default)]
pub struct FetchOutcome {
    /// The reading of the plan, which says whose history this is.
    pub plan: Option<Cache>,
    /// Why Cursor could not be read to the end.
    pub failure: Option<anyhow::Error>,
    pub unreadable_rows: usize,
}

impl Fetch<'_> {
    /// Only the ledger's own problems are errors. Cursor's are part of the outcome.
    pub fn run(&self, ledger: &mut Ledger) -> Result<FetchOutcome> {
        let mut outcome = FetchOutcome::default();
        if self.credentials.usable.is_empty() {
            outcome.failure = Some(self.credentials.absence().into());
            return Ok(outcome);
        }
        let plan = match plan::fresh_cache(self.env, self.credentials) {
            Ok(plan) => outcome.plan.insert(plan),
            Err(error) => {
                outcome.failure = Some(error);
                return Ok(outcome);
            }
        };
        match self.fetch_account(ledger, plan, &mut outcome.unreadable_rows) {
            Err(error) if error.is::<Failure>() => outcome.failure = Some(error),
            other => other?,
        }
        Ok(outcome)
    }

    fn fetch_account(
        &self,
        ledger: &mut Ledger,
        plan: &Cache,
        unreadable: &mut usize,
    ) -> Result<()> {
        let now = self.env.now;
        let credential = plan::credential_behind(plan, self.credentials, now)?;
        let account = CursorAccount::of(credential, paying_team(plan, credential)?);
        let coverage = ledger.coverage(account)?;
        if self.reason == Reason::AnyReport && coverage.was_checked_within(FRESH_FOR, now) {
            return Ok(());
        }
        self.wait_after(plan.failure.as_ref(), plan.attempted_at)?;
        self.wait_after(coverage.failure.as_ref(), coverage.failed_at)?;

        let only_latest = self.reason == Reason::Budget && coverage.was_checked_within(HOUR, now);
        let servers = Servers::new(self.env)?;
        let dashboard = Dashboard::new(&servers, credential);
        let member_id = coverage.member_id.filter(|_| only_latest);
        let list = CallList {
            whose: Whose::find(&dashboard, plan, member_id)?,
            dashboard,
            progress: self.progress,
        };
        ledger.begin_fetch(account, credential, list.whose.member_id())?;
        if self.reason == Reason::Refetch {
            ledger.rewind(account)?;
        }
        let mut reader = Reader {
            list,
            sink: LedgerSink {
                ledger,
                account,
                unreadable,
            },
            reading: plan.reading.as_ref(),
            now: now.as_millisecond(),
        };
        let result = if only_latest {
            reader.read_latest()
        } else {
            reader.read_all_that_is_new()
        };
        let Err(error) = result else {
            return ledger.finish_fetch(account, now, !only_latest);
        };
        if let Some(failure) = error.downcast_ref()
            && is_worth_waiting_out(failure)
        {
            ledger.remember_failure(account, failure, now)?;
        }
        Err(error)
    }

    /// Gives a recent failure again, instead of asking. A user who names Cursor is not held back,
    /// unless Cursor itself said how long to wait.
    fn wait_after(&self, failure: Option<&Failure>, failed_at: Timestamp) -> Result<(), Failure> {
        let Some(failure) = failure else {
            return Ok(());
        };
        let seconds = failure.retry_after_seconds.unwrap_or(match self.reason {
            Reason::AnyReport => FRESH_FOR,
            Reason::Budget if is_worth_waiting_out(failure) => FRESH_FOR,
            Reason::Budget | Reason::CursorReport | Reason::Refetch => 0,
        });
        if within(failed_at, self.env.now, seconds) {
            return Err(failure.clone());
        }
        Ok(())
    }
}

/// Whether asking again at once would be slow, or would make things worse.
fn is_worth_waiting_out(failure: &Failure) -> bool {
    failure.timed_out
        || failure.retry_after_seconds.is_some()
        || matches!(failure.cause, Cause::RateLimited | Cause::BotWall)
}
