//! Changing `store.json`. Comments and unknown keys stay, and a damaged file is never overwritten.

use std::time::Duration;

use anyhow::Result;
use cursor_usage::settings::{Choice, Key};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CONFIG_LIMIT, Kind};
use cursor_usage::sys::jsonc;
use serde_json::Value;

use crate::sys::document::{self, Dialect, Document};
use cursor_usage::sys::paths::{Lock, OwnFile};

pub struct Store(Document);

/// Reads, changes and writes under a lock, so that setters running at once lose nothing.
pub fn edit<T>(env: &Environment, change: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
    let _lock = files::lock(env, Lock::Store, Duration::from_secs(30))?;
    let store = open(env)?;
    let before = store.0.text();
    let outcome = change(&store)?;
    let after = store.0.text();
    if after != before {
        files::replace(&store.0.path, after.as_bytes(), Kind::Private)?;
    }
    Ok(outcome)
}

fn open(env: &Environment) -> Result<Store> {
    let path = env.file(OwnFile::Store);
    let text = files::read_text(&path, CONFIG_LIMIT)?.unwrap_or_default();
    Document::parse(&text, &path, Dialect::Relaxed).map(Store)
}

impl Store {
    pub fn get(&self, name: &str) -> Option<Value> {
        let spelled = self.spellings(|key| jsonc::same_name(key, name)).pop()?;
        Some(document::member(&self.0.root(), &spelled))
    }

    /// The list under `name`, where a lone item counts as a list of one.
    pub fn list(&self, name: &str) -> Vec<Value> {
        self.get(name)
            .as_ref()
            .map_or(&[][..], jsonc::items)
            .to_vec()
    }

    /// Null and an empty list remove the key.
    pub fn set(&self, name: &str, value: Value) {
        self.put(name, |key| jsonc::same_name(key, name), value);
    }

    pub fn remove(&self, name: &str) {
        self.set(name, Value::Null);
    }

    /// `auto` is stored as the key's absence.
    pub fn choose(&self, key: Key, choice: Option<Choice>) {
        let value = choice
            .filter(|choice| *choice != Choice::Auto)
            .map(Choice::to_json);
        self.put(key.stored_name(), |name| key.is_called(name), value.into());
    }

    fn put(&self, name: &str, is_it: impl Fn(&str) -> bool, value: Value) {
        let mut spellings = self.spellings(is_it);
        if !value.is_null() && value != Value::Array(Vec::new()) {
            document::set(
                &self.0.root(),
                spellings.pop().as_deref().unwrap_or(name),
                &value,
            );
        }
        spellings
            .iter()
            .for_each(|extra| self.0.remove_at(&[extra]));
    }

    fn spellings(&self, is_it: impl Fn(&str) -> bool) -> Vec<String> {
        let names = self
            .0
            .root()
            .properties()
            .into_iter()
            .filter_map(|key| key.decoded_name());
        names.filter(|name| is_it(name)).collect()
    }
}
