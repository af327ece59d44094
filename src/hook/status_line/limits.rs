//! Recording Claude Code's limits, which it reports to the status line and nowhere else.

use std::fs::{File, TryLockError};
use std::path::Path;

use cursor_usage::advice::pace::with_over_pace;
use cursor_usage::state::limits::{Limit, Limits};
use cursor_usage::sys::clock::{DAY, HOUR, after};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::Lock;
use cursor_usage::units::period::Period;
use jiff::Timestamp;
use serde_json::Value;

/// A limit can be overrun, but not by this much. Claude Code has sent a timestamp as a percent.
const LARGEST_PCT: f64 = 1000.0;

/// The limits in a status line's `rate_limits`. One that makes no sense is left out.
pub fn read(rate_limits: &Value, now: Timestamp) -> Limits {
    Limits {
        five_hour: read_one(&rate_limits["five_hour"], Some(5 * HOUR), now),
        seven_day: read_one(&rate_limits["seven_day"], Some(7 * DAY), now),
        spend: read_one(&rate_limits["spend_limit"], None, now),
    }
}

/// A limit whose length is not known is followed from now on.
fn read_one(reported: &Value, seconds: Option<i64>, now: Timestamp) -> Option<Limit> {
    let used_pct = reported["used_percentage"].as_f64()?;
    if !(0.0..=LARGEST_PCT).contains(&used_pct) {
        return None;
    }
    let end = Timestamp::from_second(reported["resets_at"].as_f64()? as i64).ok()?;
    let start = seconds.map_or(now, |seconds| after(end, -seconds));
    Some(Limit {
        start_pct: if seconds.is_some() { 0.0 } else { used_pct },
        seen_at: now,
        ..Limit::new(used_pct, Period::new(start, end)?)
    })
}

/// Adds a chat's report to its account's limits, and gives those that now bind the chat.
pub fn record(env: &Environment, account: &Path, chat_id: &str, report: Limits) -> Limits {
    let last = Limits::last_report(env, chat_id);
    if report.is_empty() {
        // A chat that has never had limits runs on an API key, and is not bound by the others'.
        if last.is_none_or(Limits::is_empty) {
            _ = report.save_report(env, chat_id, last);
            return report;
        }
        return Limits::of_account(env, account);
    }

    let lock = try_lock(env);
    let known = Limits::last_seen(env, account);
    // The pace is judged before the report too, since it falls while the user is away.
    let updated = with_over_pace(known, env.now).updated(report, last.unwrap_or_default(), env.now);
    let updated = with_over_pace(updated, env.now);
    // A report that could not be saved is not remembered, so that it is news again next time.
    if lock.is_some() && (updated == known || updated.save(env, account).is_ok()) {
        _ = report.save_report(env, chat_id, last);
    }
    updated.current(env.now)
}

/// `None` while another chat is reporting. The hook never waits.
fn try_lock(env: &Environment) -> Option<File> {
    let file = files::open_private(&env.lock_file(Lock::Limits)).ok()?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => None,
        // Some network drives cannot lock at all.
        Ok(()) | Err(TryLockError::Error(_)) => Some(file),
    }
}
