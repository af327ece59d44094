//! Sums entries into rows. Nothing here knows where an entry came from.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cursor_usage::hosts::Host;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::cost::{Entry, Summary, UNKNOWN};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    #[default]
    Day,
    Week,
    Month,
    Model,
    Project,
    Session,
}

#[derive(Serialize)]
pub struct Row {
    pub key: String,
    pub source: Host,
    /// Only for a session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Period(Date),
    Name(&'a str),
}

impl Grouping {
    pub fn name(self) -> &'static str {
        ["day", "week", "month", "model", "project", "session"][self as usize]
    }

    pub fn is_period(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month)
    }

    /// Periods come in order of time, and the rest dearest first.
    pub fn rows(self, entries: &[Entry], zone: &TimeZone) -> Vec<Row> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            groups
                .entry((self.key(entry, zone), entry.source))
                .or_default()
                .push(entry);
        }
        let rows = groups.into_iter().map(|((key, source), entries)| Row {
            key: match key {
                Key::Period(start) if self == Self::Month => start.strftime("%Y-%m").to_string(),
                Key::Period(start) => start.to_string(),
                Key::Name(name) => name.into(),
            },
            source,
            project: (self == Self::Session).then(|| entries[0].project.to_string()),
            summary: Summary::of(entries),
        });
        let mut rows: Vec<_> = rows.collect();
        if !self.is_period() {
            rows.sort_by_key(|row| Reverse(row.summary.figures.cost));
        }
        rows
    }

    /// The first day of the period that holds this one.
    pub fn start(self, day: Date) -> Date {
        match self {
            Self::Week => day.saturating_sub(day.weekday().to_monday_zero_offset().days()),
            Self::Month => day.first_of_month(),
            _ => day,
        }
    }

    fn key<'a>(self, entry: &'a Entry, zone: &TimeZone) -> Key<'a> {
        match (self, entry.time) {
            (Self::Model, _) => Key::Name(&entry.model),
            (Self::Project, _) => Key::Name(&entry.project),
            (Self::Session, _) => Key::Name(&entry.session),
            (_, Some(time)) => Key::Period(self.start(zone.to_datetime(time).date())),
            (_, None) => Key::Name(UNKNOWN),
        }
    }
}
