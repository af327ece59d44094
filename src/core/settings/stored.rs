//! Reading `store.json`.
//!
//! People edit it by hand. Whatever cannot be understood keeps its last good value, so that a typo
//! never turns a budget off.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::budget::Budget;
use super::spelling;
use super::table::{Choice, Key};
use crate::sys::environment::Environment;
use crate::sys::jsonc;
use crate::sys::paths::OwnFile;
use crate::units::typed::ParseResult;

pub const BUDGETS: &str = "budgets";
pub const SNOOZED_UNTIL: &str = "budgetsSnoozedUntil";
pub const TRUSTED_PROJECTS: &str = "trustedProjects";

#[derive(Default)]
pub struct Stored {
    choices: Vec<(Key, Choice)>,
    pub budgets: Vec<Budget>,
    pub snoozed_until: Option<Timestamp>,
    pub trusted_projects: Vec<PathBuf>,
    /// What could not be understood, each with the way out.
    pub problems: Vec<String>,
}

impl Stored {
    pub fn load(env: &Environment, object: &anyhow::Result<Map<String, Value>>) -> Self {
        let last_good = || {
            let path = env.file(OwnFile::LastGoodStore);
            let object = jsonc::read_object(&path).unwrap_or_default();
            Self::read(&object, &path, &Self::default)
        };
        match object {
            Ok(object) => Self::read(object, &env.file(OwnFile::Store), &last_good),
            Err(error) => Self {
                problems: vec![format!("{error:#}")],
                ..last_good()
            },
        }
    }

    fn read(object: &Map<String, Value>, path: &Path, last_good: &dyn Fn() -> Self) -> Self {
        let mut reader = Reader {
            object,
            path,
            problems: Vec::new(),
        };
        let mut choices = Vec::new();
        for key in Key::ALL {
            let choice = reader
                .choice(key)
                .unwrap_or_else(|_| last_good().choice(key));
            choices.extend(choice.map(|choice| (key, choice)));
        }
        let budgets = reader
            .list(BUDGETS, Budget::from_json)
            .unwrap_or_else(|usable| with_missing(usable, last_good().budgets));
        let snoozed_until = match reader.list(SNOOZED_UNTIL, time) {
            Ok(mut times) => times.pop(),
            Err(_) => last_good().snoozed_until,
        };
        // Trust is never given back by accident, so it has no last good value here.
        let trusted_projects = reader
            .list(TRUSTED_PROJECTS, folder)
            .unwrap_or_else(|usable| usable);
        Self {
            choices,
            budgets,
            snoozed_until,
            trusted_projects,
            problems: reader.problems,
        }
    }

    pub fn choice(&self, key: Key) -> Option<Choice> {
        let found = self.choices.iter().find(|(stored, _)| *stored == key);
        found.map(|(_, choice)| *choice)
    }

    /// These values in the form of `store.json`. Nothing else is copied, since it may be a secret.
    pub fn to_json(&self) -> Map<String, Value> {
        let mut object = Map::new();
        for (key, choice) in &self.choices {
            object.insert(key.stored_name().into(), choice.to_json());
        }
        let others = [
            (BUDGETS, json!(self.budgets)),
            (SNOOZED_UNTIL, json!(self.snoozed_until)),
            (TRUSTED_PROJECTS, json!(self.trusted_projects)),
        ];
        for (name, value) in others {
            if !jsonc::items(&value).is_empty() {
                object.insert(name.into(), value);
            }
        }
        object
    }
}

/// Adds each old budget whose source and period no usable one has.
fn with_missing(mut usable: Vec<Budget>, old: Vec<Budget>) -> Vec<Budget> {
    for budget in old {
        if !usable.iter().any(|new| new.replaces(&budget)) {
            usable.push(budget);
        }
    }
    usable
}

fn time(value: &Value) -> ParseResult<Timestamp> {
    let time = value.as_str().and_then(|text| text.trim().parse().ok());
    time.ok_or("use a time such as 2027-01-31T18:00:00Z")
}

fn folder(value: &Value) -> ParseResult<PathBuf> {
    let path = value.as_str().ok_or("use a folder's path in quotes")?;
    Ok(path.into())
}

/// Reads the members of one file, and notes each problem.
struct Reader<'a> {
    object: &'a Map<String, Value>,
    path: &'a Path,
    problems: Vec<String>,
}

impl Reader<'_> {
    fn choice(&mut self, key: Key) -> ParseResult<Option<Choice>> {
        let member = self.object.iter().rfind(|(name, _)| key.is_called(name));
        let Some(text) = member.and_then(|(_, value)| jsonc::text(value)) else {
            return Ok(None);
        };
        let parsed = key.parse(&text);
        if let Err(help) = parsed {
            self.note(key.stored_name(), &format!("is {text:.60?}; {help}"));
        }
        parsed.map(Some)
    }

    /// The items under `name`. If there was a problem, the error holds the usable ones.
    fn list<T>(
        &mut self,
        name: &str,
        parse: fn(&Value) -> ParseResult<T>,
    ) -> Result<Vec<T>, Vec<T>> {
        let problems_before = self.problems.len();
        if let Some(typo) = spelling::misspelt(self.object, name) {
            self.note(&format!("{typo:?}"), &format!("is not known; use {name:?}"));
        }
        let items = jsonc::member(self.object, name).map(jsonc::items);
        let mut usable = Vec::new();
        for item in items.unwrap_or_default() {
            match parse(item) {
                Ok(value) => usable.push(value),
                Err(help) => self.note(name, &format!("holds {item}; {help}")),
            }
        }
        if self.problems.len() == problems_before {
            Ok(usable)
        } else {
            Err(usable)
        }
    }

    fn note(&mut self, name: &str, problem: &str) {
        let path = self.path.display();
        self.problems.push(format!("{name} in {path} {problem}"));
    }
}
