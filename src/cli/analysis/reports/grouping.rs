//! What a row of a report stands for, and which row an entry belongs in.

use std::str::FromStr;

use clap::ValueEnum;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan};
use serde::Serialize;

use crate::cost::{Entry, UNKNOWN};
use crate::sys::when::monday_of;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Grouping {
    Hour,
    #[default]
    Day,
    Week,
    Month,
    Model,
    // A repository, with its subfolders and worktrees.
    Project,
    Folder,
    Branch,
    User,
    // Claude Code's word for a chat is "session", and JSON has always used it.
    #[value(alias = "session")]
    #[serde(rename = "session")]
    Chat,
}

/// A length of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Step {
    Hour,
    Day,
    Week,
    Month,
}

/// What the entries of one row share. Periods sort before names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key<'a> {
    Period { step: Step, start: DateTime },
    Name(&'a str),
}

impl Grouping {
    pub fn is_period(self) -> bool {
        matches!(self, Self::Hour | Self::Day | Self::Week | Self::Month)
    }

    pub fn key<'a>(self, entry: &'a Entry, zone: &TimeZone) -> Key<'a> {
        let origin = &entry.origin;
        let period = |step: Step| match entry.time {
            Some(time) => Key::Period {
                step,
                start: step.start(zone.to_datetime(time)),
            },
            None => Key::Name(UNKNOWN),
        };
        match self {
            Self::Hour => period(Step::Hour),
            Self::Day => period(Step::Day),
            Self::Week => period(Step::Week),
            Self::Month => period(Step::Month),
            Self::Model => Key::Name(&entry.model),
            Self::Project => Key::Name(&origin.project),
            Self::Folder => Key::Name(&origin.folder),
            Self::Branch => Key::Name(origin.branch.as_deref().unwrap_or(UNKNOWN)),
            Self::User => Key::Name(origin.user.as_deref().unwrap_or(UNKNOWN)),
            Self::Chat => Key::Name(&origin.session),
        }
    }
}

impl FromStr for Grouping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        ValueEnum::from_str(text, true).map_err(|_| {
            let names = Vec::from_iter(Self::value_variants().iter().map(Self::to_string));
            format!("name one of {}", names.join(", "))
        })
    }
}

impl Step {
    /// The start of the step that holds this time.
    pub fn start(self, time: DateTime) -> DateTime {
        let day = time.date();
        match self {
            Self::Hour => day.at(time.hour(), 0, 0, 0),
            Self::Day => day.into(),
            Self::Week => monday_of(day).into(),
            Self::Month => day.first_of_month().into(),
        }
    }

    pub fn length(self) -> Span {
        match self {
            Self::Hour => 1.hour(),
            Self::Day => 1.day(),
            Self::Week => 1.week(),
            Self::Month => 1.month(),
        }
    }
}

impl Key<'_> {
    /// As JSON and CSV give it.
    pub fn text(self) -> String {
        match self {
            Self::Name(name) => name.into(),
            Self::Period { step, start } => match step {
                Step::Hour => start.strftime("%Y-%m-%d %H:%M").to_string(),
                Step::Day | Step::Week => start.date().to_string(),
                Step::Month => start.strftime("%Y-%m").to_string(),
            },
        }
    }
}
