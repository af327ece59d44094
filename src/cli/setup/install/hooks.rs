//! Our entries among a host's hooks.

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Platform;
use cursor_usage::sys::programs::HOOK;
use jsonc_parser::cst::{CstArray, CstObject, CstObjectProp};
use serde_json::{Value, json};

use super::Target;
use crate::sys::document::{self, Document, member, objects};
use crate::sys::shell;

/// The entries to merge, by event. On Windows each run costs a second of PowerShell, also where
/// Cursor runs Claude Code's hooks, so the one after every tool must be asked for.
pub fn wanted(target: &Target, every_tool: bool) -> Vec<(String, Value)> {
    let entries = match target.host {
        Host::Cursor => include_str!("../../../../hooks/cursor.json"),
        Host::Claude => include_str!("../../../../hooks/claude.json"),
    };
    let entries: Value = serde_json::from_str(entries).unwrap_or_default();
    let slow = target.env.platform == Platform::Windows && !every_tool;
    (entries["hooks"].as_object().into_iter().flatten())
        .filter(|(event, _)| !slow || !event.eq_ignore_ascii_case("postToolUse"))
        .map(|(event, list)| (event.clone(), list[0].clone()))
        .collect()
}

pub fn add(document: &Document, target: &Target, every_tool: bool) -> Result<()> {
    let hook = target.program(HOOK)?;
    // Cursor rejects a file without it.
    if target.host == Host::Cursor && document.root().get("version").is_none() {
        document
            .root()
            .insert(0, "version", document::input(&json!(1)));
    }
    let events = document.object(&document.root(), "hooks")?;
    for (_, entry) in ours(document) {
        repoint(&entry, target, &hook);
    }
    for (event, mut entry) in wanted(target, every_tool) {
        let list = document.list(&events, &event)?;
        if entries(list.clone()).iter().any(is_ours) {
            continue;
        }
        let handler = if target.host == Host::Claude {
            &mut entry["hooks"][0]
        } else {
            &mut entry
        };
        if (target.host, target.env.platform) == (Host::Claude, Platform::Windows) {
            // With `args` there is no shell, and no quoting suits both that Claude Code may pick.
            (handler["command"], handler["args"]) = (json!(hook), json!([]));
        } else {
            handler["command"] = shell::quote(&hook, target.shell()).into();
        }
        list.append(document::input(&entry));
    }
    Ok(())
}

/// Changes the program's path and nothing else, so that the user's edits stay.
pub fn repoint(entry: &CstObject, target: &Target, path: &str) {
    let command = command(entry);
    let (written, range, replacement) = match shell::program(&command) {
        _ if entry.get("args").is_some() => (command.clone(), 0..command.len(), path.into()),
        Some(word) => (word.text, word.range, shell::quote(path, target.shell())),
        None => return,
    };
    if !shell::leads_to(&written, path, &target.env.home) {
        let mut command = command;
        command.replace_range(range, &replacement);
        document::set(entry, "command", &command.into());
    }
}

/// Removes the entries that match, then each container that this emptied unless `before` had it.
pub fn remove(document: &Document, before: &Value, matches: impl Fn(&CstObject) -> bool) -> bool {
    let mut removed = false;
    while let Some((event, entry)) = all(document).into_iter().find(|(_, entry)| matches(entry)) {
        let group = entry.ancestors().find_map(|outer| outer.as_object());
        let alone = |group: &CstObject| {
            let list = group
                .array_value("hooks")
                .map(|list| list.children())
                .unwrap_or_default();
            list.iter()
                .filter(|part| part.is_comment() || !(part.is_trivia() || part.is_token()))
                .count()
                == 1
        };
        document.remove(group.filter(alone).unwrap_or(entry).into());
        if before["hooks"].get(&event).is_none() {
            document.remove_if_bare(&["hooks", &event]);
        }
        removed = true;
    }
    removed
}

/// Each of our entries with its event.
pub fn ours(document: &Document) -> Vec<(String, CstObject)> {
    all(document)
        .into_iter()
        .filter(|(_, entry)| is_ours(entry))
        .collect()
}

pub fn all(document: &Document) -> Vec<(String, CstObject)> {
    let events = document
        .root()
        .object_value("hooks")
        .map(|events| events.properties());
    let of_event = |event: CstObjectProp| {
        let name = event.decoded_name().unwrap_or_default();
        event
            .array_value()
            .into_iter()
            .flat_map(entries)
            .map(move |entry| (name.clone(), entry))
    };
    events.into_iter().flatten().flat_map(of_event).collect()
}

/// Cursor's lists are flat; Claude Code's hold groups.
fn entries(list: CstArray) -> Vec<CstObject> {
    let inside = |item: CstObject| {
        item.array_value("hooks")
            .map_or(vec![item], |group| objects(Some(group)))
    };
    objects(Some(list)).into_iter().flat_map(inside).collect()
}

pub fn is_ours(entry: &CstObject) -> bool {
    program(entry).is_some_and(|program| shell::is_program(&program, HOOK))
}

pub fn program(entry: &CstObject) -> Option<String> {
    let command = command(entry);
    if entry.get("args").is_some() {
        Some(command)
    } else {
        shell::program(&command).map(|word| word.text)
    }
}

pub fn command(entry: &CstObject) -> String {
    member(entry, "command").as_str().unwrap_or_default().into()
}
