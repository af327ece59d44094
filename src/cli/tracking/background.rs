//! Tracking a session after each turn, and the small totals that the hook reads.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::claude::{self, Total, Totals};
use cursor_usage::environment::Environment;
use cursor_usage::files::{self, Disposable};
use cursor_usage::period::Period;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::agentdb::{AgentDb, Ruflo};
use super::{NAMESPACE, Record};
use crate::ledger::{Ledger, Progress, Scope};
use crate::prices::Prices;
use crate::reports::Summary;
use crate::transcripts::{Transcript, locate};

/// Claude Code may write a turn's last lines after its hook has run.
const LAG: Duration = Duration::from_secs(1);

pub fn after_turn(env: &Environment, session_id: &str, transcript: &Path) -> Result<()> {
    let size = || transcript.metadata().map(|file| file.len()).ok();
    let tracked_at = size();
    catch_up(env, session_id, transcript)?;
    std::thread::sleep(LAG);
    if size() != tracked_at { catch_up(&env.later(), session_id, transcript) } else { Ok(()) }
}

fn catch_up(env: &Environment, session_id: &str, transcript: &Path) -> Result<()> {
    // One at a time, so that an older total never replaces a newer one.
    let _lock = files::lock(env, "track", Duration::from_secs(120))?;
    let (prices, mut ledger) = (Prices::load(env)?, Ledger::open(env)?);
    // A session that has only just started has no transcript yet.
    let main = Transcript::at(&locate::resolved(transcript)).ok();
    let record = main
        .map(|main| super::track(env, &mut ledger, &prices, &main, &mut |_, _| {}))
        .transpose()?;
    claude::save_session_cost(
        env,
        session_id,
        record.as_ref().map(|r| r.total).unwrap_or_default(),
    )?;
    refresh_totals(&env.later(), &mut ledger, &prices, &mut |_, _| {})?;
    record.filter(|record| record.message_count > 0).map_or(Ok(()), |record| share(env, &record))
}

/// Only through a ruflo that is installed: the background never downloads and runs a package.
fn share(env: &Environment, record: &Record) -> Result<()> {
    let project = env.path_variable("CLAUDE_PROJECT_DIR");
    let folders = [project.as_deref(), record.cwd.as_deref().map(Path::new)];
    match AgentDb::find(env, folders.into_iter().flatten()).zip(Ruflo::on_path(env)) {
        Some((agentdb, ruflo)) => agentdb.store(env, &ruflo, NAMESPACE, record),
        None => Ok(()),
    }
}

/// Reads every transcript's new lines, and sums the local day, week and month.
pub fn refresh_totals(
    env: &Environment,
    ledger: &mut Ledger,
    prices: &Prices,
    progress: Progress,
) -> Result<[Summary; 3]> {
    ledger.sync(&locate::all(env), progress)?;
    let zone = TimeZone::system();
    let today = zone.to_datetime(env.now).date();
    let monday = today.saturating_sub(today.weekday().to_monday_zero_offset().days());
    let mut sum = |first: Date, length: jiff::Span| -> Result<(Total, Summary)> {
        let (start, end) = (
            zone.to_timestamp(first.into())?,
            zone.to_timestamp(first.saturating_add(length).into())?,
        );
        let summary = Summary::of(&ledger.entries(Scope::Between(start..end), prices)?);
        Ok((Total { period: Period { start, end }, usd: summary.figures.cost }, summary))
    };
    let (day, week, month) =
        (sum(today, 1.day())?, sum(monday, 7.days())?, sum(today.first_of_month(), 1.month())?);
    let unpriced = !day.1.unpriced_models.is_empty();
    Totals { day: day.0, week: week.0, month: month.0, unpriced }.save(env)?;
    Ok([day.1, week.1, month.1])
}
