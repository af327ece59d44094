//! Deleting the state of chats that have gone quiet. Only the background does this.

use std::fs::{self, DirEntry};

use anyhow::Result;
use cursor_usage::state::chat::Chat;
use cursor_usage::sys::clock::{DAY, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;

use crate::ledger::Ledger;
use cursor_usage::sys::paths::OwnFolder;

const KEPT_FOR: i64 = 14 * DAY;

/// A file that says where its chat took place is kept until the ledger has that.
pub fn prune(env: &Environment) -> Result<()> {
    let touched = |file: &DirEntry| file.metadata().ok()?.modified().ok()?.try_into().ok();
    let is_old = |file: &DirEntry| touched(file).is_some_and(|at| !within(at, env.now, KEPT_FOR));
    let mut placed = Vec::new();
    for file in fs::read_dir(env.subfolder(OwnFolder::Chats))
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_old)
    {
        let path = file.path();
        match Chat::peek(&path).and_then(|chat| chat.place) {
            Some(place) => placed.push((path, place)),
            None => _ = files::remove(&path)?,
        }
    }
    if !placed.is_empty() {
        Ledger::open(env)?.store_places(placed.iter().map(|(_, place)| place))?;
    }
    placed
        .iter()
        .try_for_each(|(path, _)| files::remove(path).map(drop))
}
