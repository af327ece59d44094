//! Sums entries into rows. Nothing here knows where an entry came from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use cursor_usage::text::Figure;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{Entry, Figures, Source, UNATTRIBUTED};
use crate::transcripts::UNKNOWN;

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
    pub source: Source,
    /// Only for a session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Clone, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub figures: Figures,
    pub cache_hit_pct: Option<Figure>,
    pub sessions: usize,
    /// Their tokens are counted, but the cost leaves some or all of them out.
    pub unpriced_models: Vec<String>,
    /// Dearest first.
    pub models: Vec<ModelShare>,
}

#[derive(Clone, Serialize)]
pub struct ModelShare {
    pub model: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub unpriced: bool,
}

impl Summary {
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let (mut figures, mut sessions) = (Figures::default(), BTreeSet::new());
        let mut models = BTreeMap::<&str, (Figures, bool)>::new();
        for entry in entries {
            figures += entry.figures;
            if &*entry.session != UNATTRIBUTED {
                sessions.insert(&entry.session);
            }
            let (sum, unpriced) = models.entry(&entry.model).or_default();
            *sum += entry.figures;
            *unpriced |= !entry.priced;
        }
        let share = |(model, (figures, unpriced)): (&str, _)| ModelShare {
            model: model.into(),
            figures,
            unpriced,
        };
        let mut models: Vec<_> = models.into_iter().map(share).collect();
        models.sort_by_key(|share| Reverse(share.figures.cost));
        let unpriced = models.iter().filter(|share| share.unpriced);
        Self {
            figures,
            cache_hit_pct: figures.tokens.cache_hit(),
            sessions: sessions.len(),
            unpriced_models: unpriced.map(|share| share.model.clone()).collect(),
            models,
        }
    }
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
            groups.entry((self.key(entry, zone), entry.source)).or_default().push(entry);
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
