//! Tracking a session after each turn, and the small totals that the hook reads.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::state::spend::{ChatCost, Total, Totals, TrackingError};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile};
use cursor_usage::units::period::Period;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Record;
use super::agentdb::{AgentDb, Ruflo};
use crate::claude::transcripts::{Transcript, locate};
use crate::cost::Summary;
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Progress, Scope, Skipped};
use cursor_usage::sys::paths::Lock;

/// Claude Code may write a turn's last lines after its hook has run.
const LAG: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(120);

/// No one is watching, so a failure is recorded for the hook and `doctor` to bring up.
pub fn after_turn(env: &Environment, session_id: &str, transcript: &Path) -> Result<()> {
    let size = || transcript.metadata().map(|file| file.len()).ok();
    let tracked_at = size();
    let outcome = catch_up(env, session_id, transcript).and_then(|record| {
        std::thread::sleep(LAG);
        let record = if size() == tracked_at {
            record
        } else {
            catch_up(&env.later(), session_id, transcript)?
        };
        record
            .filter(|record| record.message_count > 0)
            .map_or(Ok(()), |record| share(env, &record, transcript))
    });
    match &outcome {
        Ok(()) => _ = files::remove(&env.file(TrackingError::FILE))?,
        Err(error) => TrackingError {
            message: format!("{error:#}"),
        }
        .save(env)?,
    }
    outcome
}

fn catch_up(env: &Environment, session_id: &str, transcript: &Path) -> Result<Option<Record>> {
    // One at a time, so that an older total never replaces a newer one.
    let _lock = files::lock(env, Lock::Track, PATIENCE)?;
    let work = || {
        let mut ledger = Ledger::open(env)?;
        // The calls need no prices, and must be kept before Claude Code deletes them.
        let prices = Prices::load(env)
            .inspect_err(|_| _ = ledger.sync(&locate::all(env), &mut |_, _| {}))?;
        let record = record(env, &mut ledger, &prices, transcript)?;
        record
            .as_ref()
            .map(Record::cost)
            .unwrap_or_default()
            .save(env, session_id)?;
        refresh_totals(&env.later(), &mut ledger, &prices, &mut |_, _| {}).map(|_| record)
    };
    // Figures that have stopped rising must not pass for current.
    work().inspect_err(|_| {
        _ = (
            files::remove(&env.file(Totals::FILE)),
            ChatCost::discard(env, session_id),
        )
    })
}

/// `None` for a session that has only just started, and has no transcript yet.
fn record(
    env: &Environment,
    ledger: &mut Ledger,
    prices: &Prices,
    transcript: &Path,
) -> Result<Option<Record>> {
    let main = Transcript::at(&locate::resolved(transcript)).ok();
    main.map(|main| super::track(env, ledger, prices, &main, &mut |_, _| {}))
        .transpose()
}

/// Only through a ruflo that is installed: the background never downloads and runs a package.
fn share(env: &Environment, found: &Record, transcript: &Path) -> Result<()> {
    let project = env.path_variable("CLAUDE_PROJECT_DIR");
    let folders = [project.as_deref(), found.cwd.as_deref().map(Path::new)];
    let store = AgentDb::find(env, folders.into_iter().flatten()).zip(Ruflo::on_path(env));
    let Some((agentdb, ruflo)) = store.filter(|_| !super::is_dry_run(env)) else {
        return Ok(());
    };
    // A lock of its own, so that a slow ruflo holds up no budget. The record may age in the wait.
    let _lock = files::lock(env, Lock::Share, PATIENCE)?;
    let latest = record(
        &env.later(),
        &mut Ledger::open(env)?,
        &Prices::load(env)?,
        transcript,
    )?;
    agentdb.store(
        env,
        &ruflo,
        super::namespace(env),
        latest.as_ref().unwrap_or(found),
    )
}

/// Reads every transcript's new lines, and sums the local day, week and month.
pub fn refresh_totals(
    env: &Environment,
    ledger: &mut Ledger,
    prices: &Prices,
    progress: Progress,
) -> Result<([Summary; 3], Skipped)> {
    let skipped = ledger.sync(&locate::all(env), progress)?;
    let zone = TimeZone::system();
    let today = zone.to_datetime(env.now).date();
    let monday = today.saturating_sub(today.weekday().to_monday_zero_offset().days());
    let mut sum = |first: Date, length: jiff::Span| -> Result<(Total, Summary)> {
        let (start, end) = (
            zone.to_timestamp(first.into())?,
            zone.to_timestamp(first.saturating_add(length).into())?,
        );
        let summary = Summary::of(&ledger.entries(Scope::Between(start..end), prices)?);
        Ok((
            Total {
                period: Period { start, end },
                usd: summary.figures.cost,
            },
            summary,
        ))
    };
    let (day, week, month) = (
        sum(today, 1.day())?,
        sum(monday, 7.days())?,
        sum(today.first_of_month(), 1.month())?,
    );
    let unpriced = [&week, &month]
        .iter()
        .any(|(_, sum)| !sum.unpriced_models.is_empty());
    Totals {
        day: day.0,
        week: week.0,
        month: month.0,
        unpriced,
    }
    .save(env)?;
    Ok(([day.1, week.1, month.1], skipped))
}
