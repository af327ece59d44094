//! Turns the names that a user types into the projects, models and chat that the history has.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use cursor_usage::hosts::Host;
use cursor_usage::state::reading::model_name;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use serde::Serialize;

use super::Query;
use super::projects::Projects;
use crate::cost::{Entry, Origin, UNATTRIBUTED, UNKNOWN};
use crate::sys::usage_error::UsageError;

/// How many names an error lists.
const LISTED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ChatId {
    pub source: Host,
    pub id: String,
}

/// An empty list or `None` lets every call through.
#[derive(Default, Serialize)]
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
            let found = Projects::of(query, all).find(env, text)?;
            selection.projects.extend(found);
        }
        if let Some(text) = &query.model {
            selection.models = models(text, all)?;
        }
        if let Some(start) = &query.chat {
            selection.chat = Some(chat(start, all)?);
        }
        Ok(selection)
    }

    pub fn keep_own(&self, entries: &mut Vec<Entry>) {
        entries.retain(|entry| self.has(&entry.origin, &entry.model));
    }

    /// What the filter for projects leaves out only because the project is not known.
    pub fn cost_in_no_project(&self, entries: &[Entry]) -> Usd {
        let may_belong = |entry: &&Entry| {
            let project = &*entry.origin.project;
            project == UNATTRIBUTED
                && !allows(&self.projects, project)
                && self.has_in_any_project(&entry.origin, &entry.model)
        };
        let untraced = entries.iter().filter(may_belong);
        untraced.map(|entry| entry.figures.cost).sum()
    }

    pub fn has(&self, origin: &Origin, model: &str) -> bool {
        allows(&self.projects, &origin.project) && self.has_in_any_project(origin, model)
    }

    fn has_in_any_project(&self, origin: &Origin, model: &str) -> bool {
        let branch = origin.branch.as_deref().unwrap_or(UNKNOWN);
        let is_the_chat =
            |chat: &ChatId| chat.source == origin.source && *chat.id == *origin.session;
        allows(self.branch.as_slice(), branch)
            && allows(&self.models, model)
            && self.chat.as_ref().is_none_or(is_the_chat)
    }
}

fn allows(names: &[String], name: &str) -> bool {
    names.is_empty() || names.iter().any(|allowed| allowed == name)
}

/// The model with exactly this name, or else all that have it as a part.
fn models(text: &str, all: &[Entry]) -> Result<Vec<String>> {
    let known: BTreeSet<&str> = all.iter().map(|entry| &*entry.model).collect();
    let wanted = text.to_lowercase();
    let name = |id: &str| model_name(id).to_lowercase();
    let mut found = known.clone();
    found.retain(|id| name(id) == wanted || id.to_lowercase() == wanted);
    if found.is_empty() {
        found.extend(known.iter().filter(|id| name(id).contains(&wanted)));
    }
    if found.is_empty() {
        let names = listed(known.into_iter().map(model_name));
        let message = format!("no model in the history is called {text}. It has {names}");
        bail!(UsageError(message));
    }
    Ok(found.into_iter().map(String::from).collect())
}

/// The chat with exactly this id, or else the only one whose id starts so.
fn chat(start: &str, all: &[Entry]) -> Result<ChatId> {
    let mut found = BTreeSet::new();
    let origins = all.iter().map(|entry| &entry.origin);
    for origin in origins.filter(|origin| &*origin.session != UNATTRIBUTED) {
        let head = origin.session.get(..start.len());
        if head.is_some_and(|head| head.eq_ignore_ascii_case(start)) {
            found.insert(ChatId {
                source: origin.source,
                id: origin.session.to_string(),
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
pub fn listed(names: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut names = Vec::from_iter(names.into_iter().map(Into::into));
    let more = names.len().saturating_sub(LISTED);
    names.truncate(LISTED);
    match more {
        0 if names.is_empty() => "none".into(),
        0 => names.join(", "),
        _ => format!("{} and {more} more", names.join(", ")),
    }
}
