//! The sentences around a report: what it covers, what its figures are, and what they leave out.

use std::collections::BTreeSet;
use std::path::Path;

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{counted, grouped};
use jiff::Timestamp;

use super::amounts::{Cost, amount};
use super::names;
use super::words::capitalized;
use crate::analysis::history::History;
use crate::analysis::reports::{Grouping, Report, Subtotal};
use crate::claude::transcripts::locate;
use crate::cost::prices::Prices;
use crate::cost::{UNATTRIBUTED, UNKNOWN};
use crate::sys::paths::short_path;
use crate::sys::when::midnight;

/// An export can lack the cost of dozens of models. More than this many are only counted.
const NAMED_MODELS: usize = 4;

/// Such as `from 2026-12-01 to 2026-12-31`. `None` for all time.
pub fn dates(history: &History) -> Option<String> {
    let zone = &history.query.zone;
    let range = history.range;
    // A cycle or a window does not start at midnight, so it is given to the minute.
    let exact = |moment: Option<Timestamp>| {
        let local = zone.to_datetime(moment?);
        if moment == midnight(local.date(), zone) {
            return None;
        }
        Some(local.strftime("%Y-%m-%d %H:%M").to_string())
    };
    let first = exact(range.start).or(range.first_day(zone).map(|day| day.to_string()));
    let last = exact(range.end).or(range.last_day(zone).map(|day| day.to_string()));
    match (first, last) {
        (Some(first), Some(last)) if first == last => Some(format!("on {first}")),
        (Some(first), Some(last)) => Some(format!("from {first} to {last}")),
        (Some(first), None) => Some(format!("from {first}")),
        (None, Some(last)) => Some(format!("up to and including {last}")),
        (None, None) => None,
    }
}

/// Such as `project shop, branch main`. `project_name` says how much of a path to give.
pub fn filters(history: &History, project_name: impl Fn(&str) -> String) -> Option<String> {
    let selection = &history.selection;
    let mut parts = Vec::new();
    if !selection.projects.is_empty() {
        let projects = selection.projects.iter().map(|path| project_name(path));
        let projects = Vec::from_iter(BTreeSet::from_iter(projects));
        parts.push(format!("project {}", projects.join(" or ")));
    }
    if let Some(branch) = &selection.branch {
        parts.push(format!("branch {branch}"));
    }
    if !selection.models.is_empty() {
        parts.push(format!(
            "model {}",
            names::models(&selection.models, " or ")
        ));
    }
    if let Some(chat) = &selection.chat {
        parts.push(format!("chat {}", chat.id));
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// What to say in place of an empty report.
pub fn nothing_found(env: &Environment, history: &History) -> String {
    let query = &history.query;
    let mut text = match query.source {
        Some(Host::Cursor) => "No Cursor usage found".to_owned(),
        Some(Host::Claude) | None => "No usage found".to_owned(),
    };
    if let Some(filters) = filters(history, |path| short_path(env, Path::new(path))) {
        text += &format!(" for {filters}");
    }
    if let Some(dates) = dates(history) {
        text += &format!(" {dates}");
    }
    text += ".";
    if query.is_local() && !query.is_filtered() && query.wants(Host::Claude) {
        let roots = Vec::from_iter(locate::roots(env).iter().map(|root| short_path(env, root)));
        text += &format!(
            " Claude Code's transcripts are read from {}; set CLAUDE_CONFIG_DIR if they are \
             elsewhere.",
            roots.join(" and ")
        );
    }
    text
}

/// What one host's figures are, and which of them are not certain.
pub fn about_figures(basis: &str, part: &Subtotal) -> Vec<String> {
    let summary = &part.summary;
    let mut notes = vec![basis.to_owned()];
    if !summary.estimated_models.is_empty() {
        notes.push(format!(
            "~ marks an estimate: no price is listed for {}, so its family's newest is used.",
            names::models(&summary.estimated_models, ", ")
        ));
    }
    if summary.unpriced_models.is_empty() {
        return notes;
    }
    let unpriced = match &summary.unpriced_models {
        few if few.len() <= NAMED_MODELS => names::models(few, ", "),
        many => counted(many.len() as u64, "model"),
    };
    match part.source {
        Host::Claude => notes.push(format!(
            "The cost leaves out unpriced tokens of {}.",
            names::models(&summary.unpriced_models, ", ")
        )),
        Host::Cursor if Cost::of(summary).is_unknown() => {
            notes = vec!["Cursor gives no cost for these calls, so it is unknown.".into()];
        }
        Host::Cursor => notes.push(format!(
            "The cost leaves out {} to {unpriced} that Cursor gives no price for.",
            counted(summary.figures.unpriced_calls, "call")
        )),
    }
    notes
}

/// What the user can do about a gap in one host's figures. It names this machine's files.
pub fn about_gaps(env: &Environment, history: &History, part: &Subtotal) -> Vec<String> {
    let mut notes = Vec::new();
    match part.source {
        Host::Cursor => {}
        Host::Claude => {
            if !part.summary.unpriced_models.is_empty() {
                notes.push(add_prices(env, &history.prices));
            }
            notes.extend(skipped(history.skipped.lines));
        }
    }
    notes
}

/// Why some of a host's calls are in a row that has no real name.
pub fn about_unnamed(report: &Report, source: Host) -> Option<String> {
    let mut rows = report.rows_of(source);
    let row = rows.find(|row| row.key == UNATTRIBUTED || row.key == UNKNOWN)?;
    let cause = match (source, report.by) {
        (Host::Cursor | Host::Claude, Grouping::User) => {
            "only a team's CSV export, given to --from, names users"
        }
        (Host::Cursor, Grouping::Project | Grouping::Folder) => {
            "calls whose folder is not known, or is a deleted worktree that fits two projects"
        }
        (Host::Cursor, Grouping::Chat) => "calls that Cursor ties to no chat",
        (Host::Cursor, Grouping::Branch) => "Cursor's calls name no branch",
        (Host::Claude, Grouping::Branch) => "calls made outside a git repository, or on no branch",
        (Host::Cursor | Host::Claude, _) => return None,
    };
    Some(format!("{}: {cause}.", capitalized(&row.key)))
}

/// Says so if a project's total may lack calls that nothing ties to a project.
pub fn in_no_project(history: &History) -> Option<String> {
    if history.in_no_project == Usd::ZERO {
        return None;
    }
    Some(format!(
        "Left out: {} of calls whose project is not known. `--project {UNATTRIBUTED} --by chat` \
         lists them.",
        amount(history.in_no_project)
    ))
}

/// The hosts' totals in one sentence, if there are several.
pub fn grand_total(report: &Report) -> Option<String> {
    if report.sources.len() < 2 {
        return None;
    }
    let part = |part: &Subtotal| format!("{} {}", part.source, Cost::of(&part.summary).text());
    let parts = Vec::from_iter(report.sources.iter().map(part)).join(", ");
    let total = Cost::of(&report.totals).text();
    Some(format!("Together: {total} ({parts})"))
}

/// What a reader must know to trust Claude Code's figures.
pub fn notes(
    env: &Environment,
    prices: &Prices,
    unpriced: &[String],
    skipped_lines: u64,
) -> Vec<String> {
    let mut notes = vec![prices.basis()];
    if !unpriced.is_empty() {
        notes.push(format!(
            "The cost leaves out unpriced tokens of {}. {}",
            unpriced.join(", "),
            add_prices(env, prices)
        ));
    }
    notes.extend(skipped(skipped_lines));
    notes
}

fn add_prices(env: &Environment, prices: &Prices) -> String {
    format!("Add the prices to {}.", short_path(env, &prices.file))
}

pub fn skipped(lines: u64) -> Option<String> {
    let noun = match lines {
        0 => return None,
        1 => "line",
        _ => "lines",
    };
    let count = grouped(lines);
    Some(format!(
        "Skipped {count} cut-off, damaged or foreign {noun}."
    ))
}
