//! The table of settings.
//!
//! A new setting needs a `Key`, its row, and a field of `Settings`, all in this file. `config`,
//! `status`, `store.json` and the variables follow from the row.

use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};
use strum::{EnumCount, VariantArray};

use super::budget::Budget;
use crate::hosts::Host;
use crate::sys::jsonc;
use crate::units::text::Figure;
use crate::units::typed::{self, ParseResult};

/// A setting that `config` can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
pub enum Key {
    Threshold,
    Verbose,
    Followup,
    Repeat,
    UpdateCheck,
}

struct Row {
    name: &'static str,
    stored_name: &'static str,
    variable: Option<&'static str>,
    parse: fn(&str) -> ParseResult<Choice>,
    default: Choice,
    purpose: &'static str,
}

fn row(key: Key) -> Row {
    match key {
        Key::Threshold => Row {
            name: "threshold",
            stored_name: "activationThresholdPct",
            variable: Some("CURSOR_USAGE_THRESHOLD_PCT"),
            parse: Choice::percent_or_auto,
            default: Choice::Auto,
            purpose: "percent of the plan from which the agent conserves, or auto",
        },
        Key::Verbose => Row {
            name: "verbose",
            stored_name: "verbose",
            variable: Some("CURSOR_USAGE_VERBOSE"),
            parse: Choice::on_or_off,
            default: Choice::Switch(false),
            purpose: "end each message with a usage footer",
        },
        Key::Followup => Row {
            name: "followup",
            stored_name: "followup",
            variable: Some("CURSOR_USAGE_FOLLOWUP"),
            parse: Choice::on_or_off,
            default: Choice::Switch(false),
            purpose: "end each task with a question on what comes next",
        },
        Key::Repeat => Row {
            name: "repeat",
            stored_name: "repeatSeconds",
            variable: None,
            parse: Choice::seconds_or_auto,
            default: Choice::Auto,
            purpose: "seconds between one-line repeats, or auto",
        },
        Key::UpdateCheck => Row {
            name: "update-check",
            stored_name: "updateCheck",
            variable: None,
            parse: Choice::on_or_off,
            default: Choice::Switch(true),
            purpose: "look for a new release once a day",
        },
    }
}

/// The settings in force.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The percent to conserve from. `None` is `auto`.
    pub threshold: Option<f64>,
    pub verbose: bool,
    pub followup: bool,
    /// Seconds between repeats. `None` follows the plan.
    pub repeat: Option<i64>,
    pub update_check: bool,
    pub budgets: Vec<Budget>,
    pub snoozed_until: Option<Timestamp>,
    pub trusted_projects: Vec<PathBuf>,
    /// Some or all of `store.json` could not be understood, so its last good values are in force.
    pub store_is_broken: bool,
}

impl Settings {
    /// Settings with these choices, and with no budget or trusted project.
    pub(super) fn from_choices(mut choice: impl FnMut(Key) -> Choice) -> Self {
        Self {
            threshold: choice(Key::Threshold).as_percent(),
            verbose: choice(Key::Verbose).is_on(),
            followup: choice(Key::Followup).is_on(),
            repeat: choice(Key::Repeat).as_seconds(),
            update_check: choice(Key::UpdateCheck).is_on(),
            budgets: Vec::new(),
            snoozed_until: None,
            trusted_projects: Vec::new(),
            store_is_broken: false,
        }
    }

    pub fn budgets_of(&self, host: Host) -> impl Iterator<Item = &Budget> {
        let budgets = self.budgets.iter();
        budgets.filter(move |budget| budget.source == host)
    }

    pub fn has_budget(&self, host: Host) -> bool {
        self.budgets_of(host).next().is_some()
    }

    /// When the snooze ends, if one is running.
    pub fn snooze_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.snoozed_until.filter(|until| now < *until)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::from_choices(Key::default_value)
    }
}

impl Key {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    /// Its name in commands.
    pub fn name(self) -> &'static str {
        row(self).name
    }

    /// Its name in `store.json`.
    pub fn stored_name(self) -> &'static str {
        row(self).stored_name
    }

    /// Whether `name` means this setting, in a command or in `store.json`.
    pub fn is_called(self, name: &str) -> bool {
        jsonc::same_name(name, self.stored_name()) || jsonc::same_name(name, self.name())
    }

    /// The environment variable that overrides it.
    pub fn variable(self) -> Option<&'static str> {
        row(self).variable
    }

    pub fn default_value(self) -> Choice {
        row(self).default
    }

    pub fn purpose(self) -> &'static str {
        row(self).purpose
    }

    pub fn parse(self, text: &str) -> ParseResult<Choice> {
        (row(self).parse)(text)
    }
}

/// The value of a setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Auto,
    Percent(f64),
    Seconds(i64),
    Switch(bool),
}

impl Choice {
    fn percent_or_auto(text: &str) -> ParseResult<Self> {
        if is_auto(text) {
            return Ok(Self::Auto);
        }
        let percent = typed::percent(text).ok_or("use auto or a percent from 0 to 100")?;
        Ok(Self::Percent(percent))
    }

    fn seconds_or_auto(text: &str) -> ParseResult<Self> {
        if is_auto(text) {
            return Ok(Self::Auto);
        }
        typed::seconds(text).map(Self::Seconds)
    }

    fn on_or_off(text: &str) -> ParseResult<Self> {
        typed::switch(text).map(Self::Switch)
    }

    fn as_percent(self) -> Option<f64> {
        match self {
            Self::Percent(percent) => Some(percent),
            _ => None,
        }
    }

    fn as_seconds(self) -> Option<i64> {
        match self {
            Self::Seconds(seconds) => Some(seconds),
            _ => None,
        }
    }

    fn is_on(self) -> bool {
        self == Self::Switch(true)
    }

    pub fn to_json(self) -> Value {
        match self {
            Self::Auto => json!("auto"),
            Self::Percent(percent) => json!(Figure(percent)),
            Self::Seconds(seconds) => json!(seconds),
            Self::Switch(on) => json!(on),
        }
    }
}

fn is_auto(text: &str) -> bool {
    text.trim().eq_ignore_ascii_case("auto")
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Auto => f.pad("auto"),
            Self::Percent(percent) => Figure(percent).fmt(f),
            Self::Seconds(seconds) => seconds.fmt(f),
            Self::Switch(true) => f.pad("on"),
            Self::Switch(false) => f.pad("off"),
        }
    }
}
