//! Chats, projects and models, by the names that people know them by.

use std::collections::BTreeSet;
use std::path::Path;

use cursor_usage::state::reading::model_name;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::grouped;

use crate::analysis::reports::{Grouping, Row};
use crate::cost::Entry;
use crate::sys::paths::short_path;

const SHORT_ID: usize = 8;

/// What a row stands for. For a chat that is its whole id.
pub fn of_row(env: &Environment, by: Grouping, row: &Row) -> String {
    match (row.folded, by) {
        (Some(1), _) => "1 other".into(),
        (Some(count), _) => format!("{} others", grouped(count as u64)),
        (None, Grouping::Project | Grouping::Folder) => short_path(env, Path::new(&row.key)),
        (None, Grouping::Model) => model_name(&row.key).into(),
        (None, _) => row.key.clone(),
    }
}

pub fn models(ids: &[String], separator: &str) -> String {
    Vec::from_iter(ids.iter().map(|id| model_name(id))).join(separator)
}

/// Shortens chats' ids to eight characters, or to as many as tell them apart.
pub struct ShortIds<'a>(BTreeSet<&'a str>);

impl<'a> ShortIds<'a> {
    pub fn among(entries: &'a [Entry]) -> Self {
        let chats = entries.chunk_by(|a, b| a.origin.session == b.origin.session);
        Self(chats.map(|run| &*run[0].origin.session).collect())
    }

    pub fn of(&self, id: &'a str) -> String {
        // The ids that share the most with this one are next to it in sorted order.
        let before = self.0.range(..id).next_back();
        let after = self.0.range(id..).find(|other| **other != id);
        let shared = |other: &&str| {
            let pairs = id.chars().zip(other.chars());
            pairs.take_while(|(a, b)| a == b).count()
        };
        let most_shared = before.into_iter().chain(after).map(shared).max();
        let length = SHORT_ID.max(most_shared.unwrap_or(0) + 1);
        id.chars().take(length).collect()
    }
}
