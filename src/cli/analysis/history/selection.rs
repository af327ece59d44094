//! Turns the names that a user types into the projects, models and chat that the history has.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

use super::Query;
use crate::cost::{Entry, UNATTRIBUTED};
use crate::sys::usage_error::UsageError;

/// Cursor's id for the model that it shows as Auto.
const AUTO: &str = "default";
/// How many names an error lists.
const LISTED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChatId {
    pub source: Host,
    pub id: String,
}

/// An empty list or `None` lets every call through.
#[derive(Default)]
pub struct Selection {
    pub projects: Vec<String>,
    pub branch: Option<String>,
    pub models: Vec<String>,
    pub chat: Option<ChatId>,
}

impl Selection {
    /// Names are looked for in all of the history, so that they mean the same in each period.
    pub fn of(env: &Environment, query: &Query, all: &[Entry]) -> Result<Self> {
        let mut selection = Self {
            branch: query.branch.clone(),
            ..Self::default()
        };
        for text in &query.projects {
            selection.projects.push(project(env, text, all)?);
        }
        if let Some(text) = &query.model {
            selection.models = models(text, all)?;
        }
        if let Some(start) = &query.chat {
            selection.chat = Some(chat(start, all)?);
        }
        Ok(selection)
    }

    pub fn has(&self, entry: &Entry) -> bool {
        let allows = |names: &[String], name: &str| {
            names.is_empty() || names.iter().any(|allowed| allowed == name)
        };
        let is_the_chat = |chat: &ChatId| chat.source == entry.source && *chat.id == *entry.session;
        allows(&self.projects, &entry.project)
            && allows(&self.models, &entry.model)
            && self.chat.as_ref().is_none_or(is_the_chat)
    }
}

/// A model's name as users see it.
pub fn model_title(id: &str) -> &str {
    if id == AUTO { "Auto" } else { id }
}

fn project(env: &Environment, text: &str, all: &[Entry]) -> Result<String> {
    let known: BTreeSet<&str> = all.iter().map(|entry| &*entry.project).collect();
    let path = env.expand_home(Path::new(text));
    if let Ok(folder) = dunce::canonicalize(&path) {
        return Ok(folder.to_string_lossy().into_owned());
    }
    let named = Vec::from_iter(
        known
            .iter()
            .filter(|known| Path::new(known).ends_with(text)),
    );
    match named[..] {
        [only] => Ok(only.to_string()),
        _ => bail!(UsageError(format!("no one project is called {text}"))),
    }
}

/// The model with exactly this name, or else all that have it as a part.
fn models(text: &str, all: &[Entry]) -> Result<Vec<String>> {
    let known: BTreeSet<&str> = all.iter().map(|entry| &*entry.model).collect();
    let wanted = text.to_lowercase();
    let name = |id: &str| model_title(id).to_lowercase();
    let mut found = known.clone();
    found.retain(|id| name(id) == wanted || id.to_lowercase() == wanted);
    if found.is_empty() {
        found.extend(known.iter().filter(|id| name(id).contains(&wanted)));
    }
    if found.is_empty() {
        let names = listed(known.into_iter().map(model_title));
        let message = format!("no model in the history is called {text}. It has {names}");
        bail!(UsageError(message));
    }
    Ok(found.into_iter().map(String::from).collect())
}

/// The chat with exactly this id, or else the only one whose id starts so.
fn chat(start: &str, all: &[Entry]) -> Result<ChatId> {
    let mut found = BTreeSet::new();
    for entry in all.iter().filter(|entry| &*entry.session != UNATTRIBUTED) {
        let head = entry.session.get(..start.len());
        if head.is_some_and(|head| head.eq_ignore_ascii_case(start)) {
            found.insert(ChatId {
                source: entry.source,
                id: entry.session.to_string(),
            });
        }
    }
    if found.iter().any(|chat| chat.id == start) {
        found.retain(|chat| chat.id == start);
    }
    let message = match &Vec::from_iter(found)[..] {
        [only] => return Ok(only.clone()),
        [] => format!(
            "no chat's id starts with {start}; `cursor-usage report --by chat` lists the chats"
        ),
        several => format!(
            "{} chats' ids start with {start}: {}. Give more of the id",
            several.len(),
            listed(several.iter().map(|chat| &*chat.id))
        ),
    };
    bail!(UsageError(message))
}

/// `a, b, c`, and for a long list `a, b, c and 5 more`.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(names);
    match names.split_at_checked(LISTED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ if names.is_empty() => "none".into(),
        _ => names.join(", "),
    }
}
