//! Settings, and the one order of precedence that every program follows.

pub mod budget;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::budget::Budget;
use crate::sys::environment::Environment;
use crate::sys::files::CacheFile;
use crate::sys::jsonc;
use crate::sys::paths::OwnFile;
use crate::units::text::Figure;
use crate::units::typed::{self, ParseResult};

pub const BUDGETS: &str = "budgets";
pub const SNOOZED_UNTIL: &str = "budgetsSnoozedUntil";
pub const TRUSTED_PROJECTS: &str = "trustedProjects";

#[derive(Clone, Debug)]
pub struct Settings {
    /// The percent to conserve from; `None` is `auto`.
    pub threshold: Option<f64>,
    pub verbose: bool,
    pub followup: bool,
    /// Seconds between repeats; `None` follows the plan.
    pub repeat: Option<i64>,
    pub update_check: bool,
    pub budgets: Vec<Budget>,
    pub snoozed_until: Option<Timestamp>,
    pub trusted_projects: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Layers::default().settings().0
    }
}

/// A setting that `config` can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Threshold,
    Verbose,
    Followup,
    Repeat,
    UpdateCheck,
}

impl Key {
    pub const ALL: [Self; 5] = [
        Self::Threshold,
        Self::Verbose,
        Self::Followup,
        Self::Repeat,
        Self::UpdateCheck,
    ];

    pub fn name(self) -> &'static str {
        ["threshold", "verbose", "followup", "repeat", "update-check"][self as usize]
    }

    pub fn stored_name(self) -> &'static str {
        [
            "activationThresholdPct",
            "verbose",
            "followup",
            "repeatSeconds",
            "updateCheck",
        ][self as usize]
    }

    /// Whether `name` means this setting, in a command or in `store.json`.
    pub fn is_called(self, name: &str) -> bool {
        jsonc::same_name(name, self.stored_name()) || jsonc::same_name(name, self.name())
    }

    pub fn variable(self) -> Option<&'static str> {
        match self {
            Self::Threshold => Some("CURSOR_USAGE_THRESHOLD_PCT"),
            Self::Verbose => Some("CURSOR_USAGE_VERBOSE"),
            Self::Followup => Some("CURSOR_USAGE_FOLLOWUP"),
            Self::Repeat | Self::UpdateCheck => None,
        }
    }

    pub fn default_value(self) -> Choice {
        match self {
            Self::Threshold | Self::Repeat => Choice::Auto,
            Self::Verbose | Self::Followup => Choice::Switch(false),
            Self::UpdateCheck => Choice::Switch(true),
        }
    }

    pub fn parse(self, text: &str) -> ParseResult<Choice> {
        match self {
            Self::Threshold | Self::Repeat if text.trim().eq_ignore_ascii_case("auto") => {
                Ok(Choice::Auto)
            }
            Self::Threshold => typed::percent(text)
                .map(Choice::Percent)
                .ok_or("use auto or a percent from 0 to 100"),
            Self::Repeat => typed::seconds(text).map(Choice::Seconds),
            _ => typed::switch(text).map(Choice::Switch),
        }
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
    pub fn to_json(self) -> Value {
        match self {
            Self::Auto => json!("auto"),
            Self::Percent(pct) => json!(Figure(pct)),
            Self::Seconds(seconds) => json!(seconds),
            Self::Switch(on) => json!(on),
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Auto => f.pad("auto"),
            Self::Percent(pct) => Figure(pct).fmt(f),
            Self::Seconds(seconds) => seconds.fmt(f),
            Self::Switch(on) => f.pad(if on { "on" } else { "off" }),
        }
    }
}

/// Where a value comes from, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Environment,
    McpJson,
    Store,
    Default,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["environment", "mcp.json", "store.json", "default"][*self as usize])
    }
}

/// A copy of our variables from the user's `mcp.json`, which hooks do not inherit.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct McpVariables(pub BTreeMap<String, String>);

impl CacheFile for McpVariables {
    const FILE: OwnFile = OwnFile::McpVariables;
}

/// Every source of settings, not yet merged.
#[derive(Default)]
pub struct Layers<'a> {
    env: Option<&'a Environment>,
    mcp: McpVariables,
    pub store: Map<String, Value>,
    store_path: PathBuf,
    damage: Option<String>,
}

impl<'a> Layers<'a> {
    pub fn load(env: &'a Environment, mcp: McpVariables) -> Self {
        let store_path = env.file(OwnFile::Store);
        let (store, damage) = match jsonc::read_object(&store_path) {
            Ok(store) => (store, None),
            Err(error) => (Map::new(), Some(format!("{error:#}"))),
        };
        Self {
            env: Some(env),
            mcp,
            store,
            store_path,
            damage,
        }
    }

    /// A variable's value from the process, else from `mcp.json`.
    pub fn variable(&self, name: &str) -> Option<(&str, Origin)> {
        self.variable_layers(name).next()
    }

    fn variable_layers(&self, name: &str) -> impl Iterator<Item = (&str, Origin)> + use<'_> {
        let own = self
            .env
            .and_then(|env| env.variable(name))
            .map(|v| (v, Origin::Environment));
        own.into_iter()
            .chain(self.mcp.0.get(name).map(|v| (v.as_str(), Origin::McpJson)))
    }

    fn stored_text(&self, key: Key) -> Option<String> {
        self.store
            .iter()
            .rfind(|(name, _)| key.is_called(name))
            .and_then(|(_, v)| jsonc::text(v))
    }

    pub fn stored(&self, key: Key) -> Option<Choice> {
        key.parse(&self.stored_text(key)?).ok()
    }

    /// The strongest usable value. Each unusable one above it is added to `problems`.
    pub fn resolve(&self, key: Key, problems: &mut Vec<String>) -> (Choice, Origin) {
        let stored = self.stored_text(key);
        let variables = key
            .variable()
            .into_iter()
            .flat_map(|name| self.variable_layers(name));
        for (text, origin) in variables.chain(stored.as_deref().map(|text| (text, Origin::Store))) {
            let help = match key.parse(text) {
                Ok(choice) => return (choice, origin),
                Err(help) => help,
            };
            let place = match (origin, key.variable()) {
                (Origin::Environment, Some(name)) => format!("the variable {name}"),
                (Origin::McpJson, Some(name)) => format!("{name} in ~/.cursor/mcp.json"),
                _ => format!("{} in {}", key.stored_name(), self.store_path.display()),
            };
            problems.push(format!("{place} is {text:.60?}; {help}"));
        }
        (key.default_value(), Origin::Default)
    }

    /// The settings in force, and what had to be passed over. The hook carries on regardless.
    pub fn settings(&self) -> (Settings, Vec<String>) {
        let mut problems = Vec::from_iter(self.damage.clone());
        let [threshold, verbose, followup, repeat, update_check] =
            Key::ALL.map(|key| self.resolve(key, &mut problems).0);
        let settings = Settings {
            threshold: if let Choice::Percent(pct) = threshold {
                Some(pct)
            } else {
                None
            },
            verbose: verbose == Choice::Switch(true),
            followup: followup == Choice::Switch(true),
            repeat: if let Choice::Seconds(seconds) = repeat {
                Some(seconds)
            } else {
                None
            },
            update_check: update_check == Choice::Switch(true),
            budgets: self.list(BUDGETS, &mut problems, Budget::from_json),
            snoozed_until: self
                .list(SNOOZED_UNTIL, &mut problems, |value| {
                    let time = value.as_str().and_then(|text| text.trim().parse().ok());
                    time.ok_or("use a time such as 2027-01-31T18:00:00Z")
                })
                .pop(),
            trusted_projects: self.list(TRUSTED_PROJECTS, &mut problems, |value| {
                value
                    .as_str()
                    .map(PathBuf::from)
                    .ok_or("use a folder's path in quotes")
            }),
        };
        (settings, problems)
    }

    /// The settings, unless any of them could not be understood.
    pub fn checked(&self) -> Result<Settings> {
        match self.settings() {
            (settings, problems) if problems.is_empty() => Ok(settings),
            (_, problems) => bail!(problems.join("\n")),
        }
    }

    /// The usable items stored under `name`.
    fn list<T>(
        &self,
        name: &str,
        problems: &mut Vec<String>,
        parse: impl Fn(&Value) -> ParseResult<T>,
    ) -> Vec<T> {
        let items = jsonc::member(&self.store, name).map_or(&[][..], jsonc::items);
        let mut usable = |item: &Value| {
            let path = self.store_path.display();
            parse(item)
                .map_err(|help| problems.push(format!("{name} in {path} holds {item}; {help}")))
        };
        items.iter().filter_map(|item| usable(item).ok()).collect()
    }
}
