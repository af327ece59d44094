//! Sums entries into the rows of a report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::grouping::{Grouping, Key};
use crate::cost::{Entry, Figures, Summary, UNATTRIBUTED};

/// The key of the row that `--top` folds the rest into.
const OTHERS: &str = "others";

#[derive(Serialize)]
pub struct Row {
    pub key: String,
    pub source: Host,
    /// How many rows this one stands for, if it is the rest that `--top` left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folded: Option<usize>,
    #[serde(flatten)]
    pub chat: Option<ChatFacts>,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Serialize)]
pub struct ChatFacts {
    pub project: String,
    /// The title that the host gave it.
    pub title: Option<String>,
    /// For a terminal only: without a title, this is the start of the first prompt.
    #[serde(skip)]
    pub title_or_prompt: Option<String>,
    /// The branch on which it cost the most.
    pub branch: Option<String>,
    /// It may have started before the period of the report.
    pub started: Option<Timestamp>,
}

/// The entries of one row.
struct Group<'a> {
    key: Key<'a>,
    entries: Vec<&'a Entry>,
}

/// What ranks a row. Requests and tokens decide where an export gives no cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    cost: Usd,
    thousandths_of_requests: u64,
    tokens: u64,
}

impl Size {
    fn of(figures: &Figures) -> Self {
        let requests = figures.requests.unwrap_or_default();
        Self {
            cost: figures.cost,
            thousandths_of_requests: (1000.0 * requests.0) as u64,
            tokens: figures.total_tokens(),
        }
    }
}

impl Row {
    /// The chat's id, if the row is one chat.
    pub fn chat_id(&self) -> Option<&str> {
        let is_a_chat = self.chat.is_some() && self.key != UNATTRIBUTED;
        is_a_chat.then_some(&self.key)
    }
}

/// The rows of one host's entries, without titles. Periods come in order of time, and anything
/// else most expensive first. `top` keeps so many of the most expensive, and folds the rest.
pub fn of_host(
    source: Host,
    entries: &[Entry],
    by: Grouping,
    top: Option<usize>,
    zone: &TimeZone,
) -> Vec<Row> {
    let mut by_key = BTreeMap::<Key, Vec<&Entry>>::new();
    for entry in entries {
        by_key.entry(by.key(entry, zone)).or_default().push(entry);
    }
    let groups = by_key.into_iter();
    let mut groups = Vec::from_iter(groups.map(|(key, entries)| Group { key, entries }));
    if top.is_some() || !by.is_period() {
        groups.sort_by_cached_key(|group| Reverse(group.size()));
    }
    let rest = groups.split_off(groups.len().min(top.unwrap_or(usize::MAX)));
    if by.is_period() {
        groups.sort_by_key(|group| group.key);
    }

    let row = |group: Group| Row {
        key: group.key.text(),
        source,
        folded: None,
        chat: (by == Grouping::Chat).then(|| group.chat_facts()),
        summary: Summary::of(group.entries),
    };
    let mut rows = Vec::from_iter(groups.into_iter().map(row));
    if !rest.is_empty() {
        rows.push(Row {
            key: OTHERS.into(),
            source,
            folded: Some(rest.len()),
            chat: None,
            summary: Summary::of(rest.into_iter().flat_map(|group| group.entries)),
        });
    }
    rows
}

/// Puts the rows of several hosts in one order, with the folded rows last.
pub fn interleave(rows: &mut [Row], by: Grouping) {
    if by.is_period() {
        // A period's key sorts as its time does.
        rows.sort_by(|a, b| a.key.cmp(&b.key));
    } else {
        rows.sort_by_cached_key(|row| Reverse(Size::of(&row.summary.figures)));
    }
    rows.sort_by_key(|row| row.folded.is_some());
}

impl Group<'_> {
    fn size(&self) -> Size {
        let mut sum = Figures::default();
        for entry in &self.entries {
            sum += entry.figures;
        }
        Size::of(&sum)
    }

    fn chat_facts(&self) -> ChatFacts {
        let origins = || self.entries.iter().map(|entry| &entry.origin);
        let branch = self.most_expensive(|entry| entry.origin.branch.as_deref());
        let project = self.most_expensive(|entry| Some(&entry.origin.project));
        ChatFacts {
            project: project.unwrap_or_default(),
            title: None,
            title_or_prompt: None,
            branch,
            started: origins().filter_map(|origin| origin.started).min(),
        }
    }

    /// The name whose entries cost the most.
    fn most_expensive(&self, name_of: fn(&Entry) -> Option<&str>) -> Option<String> {
        let mut costs = BTreeMap::<&str, Usd>::new();
        for entry in &self.entries {
            if let Some(name) = name_of(entry) {
                *costs.entry(name).or_default() += entry.figures.cost;
            }
        }
        let (name, _) = costs.into_iter().max_by_key(|(_, cost)| *cost)?;
        Some(name.into())
    }
}
