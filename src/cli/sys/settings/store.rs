//! Changing `store.json`. Comments and unknown keys stay, and a damaged file is never overwritten.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::settings::{Choice, Key, Layers, McpVariables};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CONFIG_LIMIT, Kind};
use cursor_usage::sys::jsonc;
use cursor_usage::sys::paths::{Lock, OwnFile};
use serde_json::Value;

use crate::sys::document::{self, Dialect, Document};

const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Store(Document);

/// Reads, changes and writes under a lock, so that setters running at once lose nothing.
pub fn edit<T>(env: &Environment, change: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
    edit_file(env, OwnFile::Store, change)
}

/// The same for a change that must always work. While `store.json` is damaged its last good copy is
/// in force, so the copy is changed.
pub fn edit_even_if_damaged(
    env: &Environment,
    change: impl FnOnce(&Store) -> Result<()>,
) -> Result<()> {
    let is_damaged = jsonc::read_object(&env.file(OwnFile::Store)).is_err();
    if is_damaged {
        return edit_file(env, OwnFile::LastGoodStore, change);
    }
    edit(env, change)
}

/// Keeps a copy of the settings as they are understood now, for the day that a typo spoils them.
pub fn keep_last_good(env: &Environment) {
    // Nothing is locked or written in the usual case, where the copy is up to date.
    if outdated_copy(env).is_some()
        && let Ok(_lock) = files::lock(env, Lock::Store, Duration::ZERO)
    {
        write_last_good(env);
    }
}

fn edit_file<T>(
    env: &Environment,
    file: OwnFile,
    change: impl FnOnce(&Store) -> Result<T>,
) -> Result<T> {
    let _lock = match files::lock(env, Lock::Store, LOCK_TIMEOUT) {
        // A blocked user must get out, even with no room for a lock.
        Err(error) if files::is_disk_full(&error) => None,
        lock => Some(lock?),
    };
    let path = env.file(file);
    let text = files::read_text(&path, CONFIG_LIMIT)?.unwrap_or_default();
    let store = Store(Document::parse(&text, &path, Dialect::Relaxed)?);
    let before = store.0.text();
    let outcome = change(&store)?;
    let after = store.0.text();
    if after != before {
        write(&path, after.as_bytes())?;
    }
    write_last_good(env);
    Ok(outcome)
}

/// On a full disk a file can be replaced only by one that is no longer. But a small file can still
/// grow within the block that it has, so it is padded first.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    match files::replace(path, bytes, Kind::Private) {
        Err(error) if files::is_disk_full(&error) && pad(path, bytes.len()).is_ok() => {
            files::replace(path, bytes, Kind::Private)
        }
        outcome => outcome,
    }
}

fn pad(path: &Path, length: usize) -> io::Result<()> {
    let mut file = File::options().append(true).open(path)?;
    let missing = length.saturating_sub(file.metadata()?.len() as usize);
    file.write_all(" ".repeat(missing).as_bytes())
}

/// A failure is passed over: the copy matters only after a typo.
fn write_last_good(env: &Environment) {
    if let Some(settings) = outdated_copy(env) {
        let _ = write(
            &env.file(OwnFile::LastGoodStore),
            settings.to_string().as_bytes(),
        );
    }
}

/// What the last good copy should hold, if it holds something else.
fn outdated_copy(env: &Environment) -> Option<Value> {
    let current = Layers::load(env, McpVariables::default()).last_good();
    let copy = jsonc::read_object(&env.file(OwnFile::LastGoodStore)).unwrap_or_default();
    if current == copy {
        return None;
    }
    Some(current.into())
}

impl Store {
    pub fn get(&self, name: &str) -> Option<Value> {
        let spelling = self.spellings(|key| jsonc::same_name(key, name)).pop()?;
        Some(document::member(&self.0.root(), &spelling))
    }

    /// The list under `name`, where a lone item counts as a list of one.
    pub fn list(&self, name: &str) -> Vec<Value> {
        jsonc::items(&self.get(name).unwrap_or_default()).to_vec()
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
        let value = match choice {
            None | Some(Choice::Auto) => Value::Null,
            Some(choice) => choice.to_json(),
        };
        self.put(key.stored_name(), |name| key.is_called(name), value);
    }

    /// Keeps the user's own spelling of the name. If there are several, only the last one stays.
    fn put(&self, name: &str, is_spelling: impl Fn(&str) -> bool, value: Value) {
        let mut spellings = self.spellings(is_spelling);
        if !jsonc::items(&value).is_empty() {
            let spelling = spellings.pop().unwrap_or_else(|| name.into());
            document::set(&self.0.root(), &spelling, &value);
        }
        for extra in &spellings {
            self.0.remove_at(&[extra]);
        }
    }

    fn spellings(&self, is_spelling: impl Fn(&str) -> bool) -> Vec<String> {
        let members = self.0.root().properties().into_iter();
        let names = members.filter_map(|member| member.decoded_name());
        names.filter(|name| is_spelling(name)).collect()
    }
}
