//! The status line, which is a single slot: we take it only when it is empty.

use anyhow::Result;
use cursor_usage::sys::programs::HOOK;
use serde_json::json;

use super::{Target, hooks};
use crate::sys::document::{self, Document, member};
use crate::sys::shell;

const SLOT: &str = "statusLine";

/// Whether the slot now runs ours, alone or chained.
pub fn add(document: &Document, target: &Target) -> Result<bool> {
    let hook = target.program(HOOK)?;
    let slot = member(&document.root(), SLOT);
    if slot.is_null() || slot == json!({}) {
        let command = format!("{} statusline", shell::quote(&hook, target.shell()));
        document::set(
            &document.root(),
            SLOT,
            &json!({"type": "command", "command": command}),
        );
        return Ok(true);
    }
    document
        .root()
        .object_value(SLOT)
        .filter(hooks::is_ours)
        .inspect(|ours| hooks::repoint(ours, target, &hook));
    Ok(slot["command"]
        .as_str()
        .is_some_and(|command| command.contains(HOOK)))
}

/// A line that the user has chained with ours is theirs, and stays.
pub fn remove(document: &Document) {
    let alone = |slot: &_| hooks::is_ours(slot) && shell::words(&hooks::command(slot)).len() == 2;
    if document
        .root()
        .object_value(SLOT)
        .is_some_and(|slot| alone(&slot))
    {
        document.remove_at(&[SLOT]);
    }
}
