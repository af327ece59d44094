//! A history summed into rows, as values that a terminal, a file or a tool can show.

mod grouping;
mod rows;
pub mod timeline;

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

pub use self::grouping::{Grouping, Step};
pub use self::rows::Row;
use crate::analysis::history::{History, Selection};
use crate::cost::Summary;
use crate::ledger::Skipped;

#[derive(Serialize)]
pub struct Report<'a> {
    pub by: Grouping,
    pub timezone: &'a str,
    /// The first and the last day.
    pub since: Option<Date>,
    pub until: Option<Date>,
    /// The exact ends, since a cycle or a window does not start at midnight.
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filters: Option<&'a Selection>,
    pub rows: Vec<Row>,
    pub totals: Summary,
    /// What `--project` left out only because its project is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_no_project_usd: Option<Usd>,
    /// The hosts that have any rows.
    pub sources: Vec<Subtotal>,
    pub basis: String,
    #[serde(flatten)]
    pub skipped: &'a Skipped,
}

/// One host's part of the totals. The hosts' costs are different kinds of figure.
#[derive(Serialize)]
pub struct Subtotal {
    pub source: Host,
    pub basis: String,
    #[serde(flatten)]
    pub summary: Summary,
}

impl<'a> Report<'a> {
    /// `top` keeps so many rows of each host, and folds the rest into one.
    pub fn of(env: &Environment, history: &'a History, by: Grouping, top: Option<usize>) -> Self {
        let query = &history.query;
        let mut rows = Vec::new();
        let mut sources = Vec::new();
        for (source, entries) in history.by_source() {
            rows.extend(rows::of_host(source, entries, by, top, &query.zone));
            sources.push(Subtotal {
                source,
                basis: history.basis(source),
                summary: Summary::of(entries),
            });
        }
        if sources.len() > 1 {
            rows::interleave(&mut rows, by);
        }
        add_titles(env, history, &mut rows);
        Self {
            by,
            timezone: query.zone_name(),
            since: history.range.first_day(&query.zone),
            until: history.range.last_day(&query.zone),
            start: history.range.start,
            end: history.range.end,
            filters: query.is_filtered().then_some(&history.selection),
            rows,
            totals: totals(history, &sources),
            in_no_project_usd: Some(history.in_no_project).filter(|usd| *usd > Usd::ZERO),
            basis: basis(history, &sources),
            sources,
            skipped: &history.skipped,
        }
    }

    pub fn rows_of(&self, source: Host) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.source == source)
    }
}

fn add_titles(env: &Environment, history: &History, rows: &mut [Row]) {
    let chats = rows
        .iter()
        .filter_map(|row| Some((row.source, row.chat_id()?)));
    let titles = history.titles(env, chats);
    for row in rows {
        if let Some(chat) = &mut row.chat {
            chat.title = titles.given(&row.key).map(String::from);
            chat.title_or_prompt = titles.or_first_prompt(&row.key).map(String::from);
        }
    }
}

fn totals(history: &History, sources: &[Subtotal]) -> Summary {
    let mut totals = match sources {
        [only] => only.summary.clone(),
        _ => Summary::of(&history.entries),
    };
    // A script that asks for Cursor finds this key even where there were no calls.
    if sources.is_empty() && !history.query.wants(Host::Claude) {
        totals.figures.on_demand.get_or_insert_default();
    }
    totals
}

fn basis(history: &History, sources: &[Subtotal]) -> String {
    match sources {
        [] => history.basis(history.query.source.unwrap_or(Host::Claude)),
        [only] => only.basis.clone(),
        several => {
            let labelled = |part: &Subtotal| format!("{}: {}", part.source, part.basis);
            Vec::from_iter(several.iter().map(labelled)).join(" ")
        }
    }
}
