//! The one order of precedence: the environment, `mcp.json`, `store.json`, the default.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::stored::Stored;
use super::table::{Choice, Key, Settings};
use crate::sys::environment::Environment;
use crate::sys::files::CacheFile;
use crate::sys::jsonc;
use crate::sys::paths::OwnFile;

/// Where a value comes from, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Origin {
    #[strum(serialize = "environment")]
    Environment,
    #[strum(serialize = "mcp.json")]
    McpJson,
    #[strum(serialize = "store.json")]
    Store,
    #[strum(serialize = "default")]
    Default,
}

/// A copy of our variables from the user's `mcp.json`, which hooks do not inherit.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct McpVariables(pub BTreeMap<String, String>);

impl CacheFile for McpVariables {
    const FILE: OwnFile = OwnFile::McpVariables;
}

/// Every source of settings, not yet merged.
pub struct Layers<'a> {
    env: &'a Environment,
    mcp: McpVariables,
    stored: Stored,
    /// All of `store.json`, with the members that are not settings.
    pub store: Map<String, Value>,
}

impl<'a> Layers<'a> {
    pub fn load(env: &'a Environment, mcp: McpVariables) -> Self {
        let store = jsonc::read_object(&env.file(OwnFile::Store));
        Self {
            env,
            mcp,
            stored: Stored::load(env, &store),
            store: store.unwrap_or_default(),
        }
    }

    /// A variable's value from the process, else from `mcp.json`.
    pub fn variable(&self, name: &str) -> Option<(&str, Origin)> {
        self.values_of(name).next()
    }

    fn values_of(&self, name: &str) -> impl Iterator<Item = (&str, Origin)> + use<'_> {
        let in_process = self.env.variable(name);
        let in_mcp_json = self.mcp.0.get(name).map(String::as_str);
        let in_process = in_process.map(|text| (text, Origin::Environment));
        let in_mcp_json = in_mcp_json.map(|text| (text, Origin::McpJson));
        in_process.into_iter().chain(in_mcp_json)
    }

    pub fn stored(&self, key: Key) -> Option<Choice> {
        self.stored.choice(key)
    }

    /// What to keep as the last good form of `store.json`.
    pub fn last_good(&self) -> Map<String, Value> {
        self.stored.to_json()
    }

    /// The strongest usable value. Each unusable variable above it is added to `problems`.
    pub fn resolve(&self, key: Key, problems: &mut Vec<String>) -> (Choice, Origin) {
        if let Some(name) = key.variable() {
            for (text, origin) in self.values_of(name) {
                let help = match key.parse(text) {
                    Ok(choice) => return (choice, origin),
                    Err(help) => help,
                };
                let place = match origin {
                    Origin::McpJson => format!("{name} in ~/.cursor/mcp.json"),
                    _ => format!("the variable {name}"),
                };
                problems.push(format!("{place} is {text:.60?}; {help}"));
            }
        }
        match self.stored(key) {
            Some(choice) => (choice, Origin::Store),
            None => (key.default_value(), Origin::Default),
        }
    }

    /// The settings in force, and what could not be understood.
    pub fn settings(&self) -> (Settings, Vec<String>) {
        let mut problems = self.stored.problems.clone();
        let settings = Settings {
            budgets: self.stored.budgets.clone(),
            snoozed_until: self.stored.snoozed_until,
            trusted_projects: self.stored.trusted_projects.clone(),
            store_is_broken: !self.stored.problems.is_empty(),
            ..Settings::from_choices(|key| self.resolve(key, &mut problems).0)
        };
        (settings, problems)
    }

    /// What could not be understood in `store.json`.
    pub fn store_problems(&self) -> &[String] {
        &self.stored.problems
    }

    /// The settings, unless any of them could not be understood.
    pub fn checked(&self) -> Result<Settings> {
        let (settings, problems) = self.settings();
        ensure!(problems.is_empty(), problems.join("\n"));
        Ok(settings)
    }
}
