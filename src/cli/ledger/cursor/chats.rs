//! Storing where each chat took place, and which chat started each subagent.
//!
//! The hook notes a chat's folder in a file that does not last, and the editor knows the chats
//! that the hook never saw. A chat stays in the first folder that either of them gave.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::chat::{self, Chat, Place};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::paths::OwnFolder;
use rusqlite::{Connection, Params, named_params};

use super::rows::Facts;
use crate::cost::{Id, folder_of, project_of};
use crate::cursor::chats::{EditorChats, Lineage};
use crate::ledger::names::add_name;
use crate::ledger::{Ledger, begin};

impl Ledger {
    pub fn store_places<'a>(&mut self, places: impl Iterator<Item = &'a Place>) -> Result<()> {
        self.verify_once()?;
        self.attempt(|db| {
            let change = begin(db)?;
            for place in places {
                store_folder(db, &place.id, &place.workspace)?;
            }
            Ok(change.commit()?)
        })
    }

    /// Stores the folders that the hook has noted. The files of chats that already have a folder
    /// are not opened. All others are, Claude Code's too, since their names do not tell the host.
    pub fn gather_places(&mut self, env: &Environment) -> Result<()> {
        let Ok(files) = fs::read_dir(env.subfolder(OwnFolder::Chats)) else {
            return Ok(());
        };
        let placed = self.chat_ids("folder NOT NULL", [])?;
        let stems: HashSet<_> = placed
            .iter()
            .map(|id| chat::stem(Host::Cursor, id))
            .collect();
        let mut places = Vec::new();
        for path in files.flatten().map(|file| file.path()) {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            if !stems.contains(&*stem) {
                places.extend(Chat::peek(&path).and_then(|chat| chat.place));
            }
        }
        if places.is_empty() {
            return Ok(());
        }
        self.store_places(places.iter())
    }

    /// Asks the editor about the chats that it has not yet had, if they have a call since then.
    pub fn look_up_chats(&mut self, env: &Environment, since: i64) -> Result<()> {
        let ids = self.chat_ids("looked_up = 0 AND newest_call >= ?", [since])?;
        if ids.is_empty() {
            return Ok(());
        }
        let Some(editor) = EditorChats::open(env) else {
            return Ok(());
        };
        let found = Vec::from_iter(ids.iter().filter_map(|id| editor.lineage(id)));
        self.store_lineages(&found)
    }

    /// Asks the editor which chat started this one. A running subagent may have no call yet.
    pub fn look_up_parent(&mut self, env: &Environment, id: &str) -> Result<()> {
        let chat = Id::of(id.as_bytes());
        if !self
            .chat_ids("looked_up = 1 AND id = ?", [chat])?
            .is_empty()
        {
            return Ok(());
        }
        let lineage = EditorChats::open(env).and_then(|editor| editor.lineage(id));
        let subagent = lineage.filter(|lineage| lineage.parent.is_some());
        self.store_lineages(subagent.as_slice())
    }

    fn store_lineages(&mut self, found: &[Lineage]) -> Result<()> {
        if found.is_empty() {
            return Ok(());
        }
        self.verify_once()?;
        self.attempt(|db| {
            let change = begin(db)?;
            for lineage in found {
                store_lineage(db, lineage)?;
            }
            Ok(change.commit()?)
        })
    }

    fn chat_ids(&mut self, condition: &str, values: impl Params) -> Result<Vec<String>> {
        let query =
            format!("SELECT name FROM cursor_chats JOIN names USING (id) WHERE {condition}");
        self.attempt(|db| {
            let mut select = db.prepare(&query)?;
            let ids = select.query_map(values, |row| row.get("name"))?;
            Ok(ids.collect::<Result<_, _>>()?)
        })
    }
}

/// Gives the chat of each call a row, so that it is looked up.
pub fn note_calls(db: &Connection, calls: &[Facts]) -> Result<()> {
    let mut note = db.prepare_cached(
        "INSERT INTO cursor_chats (id, newest_call) VALUES (:chat, :time) \
         ON CONFLICT DO UPDATE SET newest_call = :time \
         WHERE newest_call IS NULL OR newest_call < :time",
    )?;
    for call in calls.iter().filter(|call| call.chat.is_some()) {
        note.execute(named_params! {":chat": call.chat, ":time": call.time})?;
    }
    Ok(())
}

pub fn store_folder(db: &Connection, chat: &str, folder: &str) -> Result<()> {
    let mut store = db.prepare_cached(
        "INSERT INTO cursor_chats (id, folder, project) VALUES (:id, :folder, :project) \
         ON CONFLICT DO UPDATE SET folder = :folder, project = :project WHERE folder IS NULL",
    )?;
    store.execute(named_params! {
        ":id": add_name(db, chat)?,
        ":folder": folder_of(folder),
        ":project": project_of(folder),
    })?;
    Ok(())
}

fn store_lineage(db: &Connection, lineage: &Lineage) -> Result<()> {
    let main_chat = lineage.parent.as_ref().unwrap_or(&lineage.id);
    if let Some(folder) = &lineage.folder {
        store_folder(db, main_chat, folder)?;
    }
    let parent = lineage.parent.as_deref().map(|id| add_name(db, id));
    let mut settle = db.prepare_cached(
        "INSERT INTO cursor_chats (id, looked_up, parent) VALUES (:id, 1, :parent) \
         ON CONFLICT DO UPDATE SET looked_up = 1, parent = :parent",
    )?;
    settle.execute(named_params! {
        ":id": add_name(db, &lineage.id)?,
        ":parent": parent.transpose()?,
    })?;
    Ok(())
}
