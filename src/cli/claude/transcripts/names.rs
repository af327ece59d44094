//! Gives ids to the names in lines, and keeps the text behind each.

use std::collections::BTreeMap;

use super::json::Raw;
use crate::cost::{Id, UNKNOWN};

/// A file's lines mostly repeat one session, subagent, branch and model.
const RECENT: usize = 6;

#[derive(Default)]
pub struct Names {
    pub by_id: BTreeMap<Id, String>,
    /// Comparing with these is quicker than decoding and hashing a name again.
    recent: Vec<Recent>,
}

struct Recent {
    as_written: Vec<u8>,
    id: Id,
}

impl Names {
    /// `None` unless the value is a text.
    pub fn id(&mut self, value: Raw) -> Option<Id> {
        let as_written = value.as_written()?;
        if let Some(recent) = self
            .recent
            .iter()
            .find(|name| name.as_written == as_written)
        {
            return Some(recent.id);
        }
        let id = self.id_of_text(&value.text()?);
        if self.recent.len() == RECENT {
            self.recent.remove(0);
        }
        let as_written = as_written.to_owned();
        self.recent.push(Recent { as_written, id });
        Some(id)
    }

    pub fn id_or_unknown(&mut self, value: Raw) -> Id {
        let named = self.id(value);
        named.unwrap_or_else(|| self.id_of_text(UNKNOWN.as_bytes()))
    }

    pub fn id_of_text(&mut self, text: &[u8]) -> Id {
        let id = Id::of(text);
        let name = || String::from_utf8_lossy(text).into_owned();
        self.by_id.entry(id).or_insert_with(name);
        id
    }
}
