//! Deleting the state of chats that have gone quiet. Only the background does this.

use std::fs;

use anyhow::Result;
use cursor_usage::chat;
use cursor_usage::environment::Environment;
use cursor_usage::period::{DAY, within};

const KEPT_FOR: i64 = 14 * DAY;

pub fn prune(env: &Environment) -> Result<()> {
    for entry in fs::read_dir(env.file(chat::FOLDER)).into_iter().flatten() {
        let entry = entry?;
        if !within(entry.metadata()?.modified()?.try_into()?, env.now, KEPT_FOR) {
            cursor_usage::files::remove(&entry.path())?;
        }
    }
    Ok(())
}
