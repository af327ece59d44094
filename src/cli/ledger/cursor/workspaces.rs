//! Where each Cursor chat took place. The hook notes it in the chat's state, which does not last.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::chat::{self, Chat, Place};
use cursor_usage::sys::environment::Environment;

use crate::ledger::{Ledger, begin};
use cursor_usage::sys::paths::OwnFolder;

impl Ledger {
    /// A chat stays in the first workspace that it was seen in.
    pub fn store_places<'a>(&mut self, places: impl Iterator<Item = &'a Place>) -> Result<()> {
        self.attempt(|db| {
            let change = begin(db)?;
            let mut add = db.prepare("INSERT OR IGNORE INTO workspaces VALUES (?, ?)")?;
            for Place { id, workspace } in places {
                add.execute((id, workspace))?;
            }
            Ok(change.commit()?)
        })
    }

    /// Takes in the chats that are new since last time, without opening the others' files.
    pub fn gather_places(&mut self, env: &Environment) -> Result<()> {
        let Ok(files) = fs::read_dir(env.subfolder(OwnFolder::Chats)) else {
            return Ok(());
        };
        let known: HashSet<String> = self.attempt(|db| {
            let mut select = db.prepare("SELECT chat FROM workspaces")?;
            let stems = select.query_map([], |row| {
                Ok(chat::stem(Host::Cursor, &row.get::<_, String>(0)?))
            })?;
            Ok(stems.collect::<Result<_, _>>()?)
        })?;
        let places: Vec<_> = (files.flatten().map(|file| file.path()))
            .filter(|path| {
                !known.contains(&*path.file_stem().unwrap_or_default().to_string_lossy())
            })
            .filter_map(|path| Chat::peek(&path)?.place)
            .filter(|place| !known.contains(&chat::stem(Host::Cursor, &place.id)))
            .collect();
        if places.is_empty() {
            return Ok(());
        }
        self.verify_once()?;
        self.store_places(places.iter())
    }
}
