//! Switching from the npm tool cursor-usage-optimizer. Everything is matched by exact name.

use anyhow::Result;
use cursor_usage::settings::{Choice, Key};
use cursor_usage::sys::programs::CLI;
use cursor_usage::sys::{files, jsonc};
use jsonc_parser::cst::CstObject;
use serde_json::json;

use super::server::{self, SERVERS};
use super::{Target, hooks};
use crate::setup::changes::Changes;
use crate::sys::document::{self, Document, member};
use crate::sys::paths::short_path;
use crate::sys::{server_entry, shell};

/// The script's name in the package and in older clones.
const SCRIPTS: [&str; 2] = ["cursor-usage-optimizer-reminder", "cursor-usage-reminder"];
const RULE: &str = "rules/conserve-requests.mdc";
/// The lengths, in characters, of the published versions of its rule that we know of.
const RULE_LENGTHS: [usize; 2] = [3738, 1576];

pub fn is_hook(entry: &CstObject) -> bool {
    let is_script = |program: &str| {
        SCRIPTS
            .iter()
            .any(|name| shell::is_program(program, &format!("{name}.sh")))
    };
    hooks::program(entry).is_some_and(|program| is_script(&program))
}

/// Points its server entry at our program. Gives the settings that its variables held, if there
/// was such an entry.
pub fn replace_server(document: &Document, target: &Target) -> Result<Option<Vec<(Key, Choice)>>> {
    let mut carried = None;
    while let Some((server, entry)) = server::find(document, server_entry::is_predecessor).pop() {
        document::set(&entry, "command", &json!(target.program(CLI)?));
        document::set(&entry, "args", &server::arguments(target));
        let (carried, variables): (&mut Vec<_>, _) =
            (carried.get_or_insert_default(), member(&entry, "env"));
        let remove = |name| document.remove_at(&[SERVERS, &server, "env", name]);
        for (key, name) in Key::ALL
            .into_iter()
            .filter_map(|key| Some((key, key.variable()?)))
        {
            let text = jsonc::text(&variables[name]).unwrap_or_default();
            // Its README's values are usually pasted, not chosen, and would disable every setter.
            let pasted = [Choice::Percent(0.0), Choice::Switch(false)];
            let chosen = key
                .parse(&text)
                .ok()
                .filter(|choice| !pasted.contains(choice));
            // A project cannot set the user's settings, so there a choice stays a variable.
            let stays = text.starts_with("${") || (chosen.is_some() && target.project.is_some());
            if !stays {
                carried.extend(chosen.map(|choice| (key, choice)));
                remove(name);
            }
        }
        remove("CURSOR_USAGE_MCP_DIR");
        document.remove_if_bare(&[SERVERS, &server, "env"]);
    }
    Ok(carried)
}

/// Its scripts and the files that they left.
pub fn remove_scripts(changes: &mut Changes, target: &Target) -> Result<()> {
    for name in SCRIPTS {
        let state = [".last", ".txt", ".txt.tmp"].map(|ending| format!(".{name}{ending}"));
        for file in state.into_iter().chain([format!("{name}.sh")]) {
            changes.remove_predecessors(
                &target.file(&format!("hooks/{file}")),
                "left by cursor-usage-optimizer",
            )?;
        }
    }
    Ok(())
}

pub fn remove_rule(changes: &mut Changes, target: &Target) -> Result<()> {
    let path = target.file(RULE);
    let here = std::env::current_dir()
        .ok()
        .filter(|_| target.project.is_none());
    let in_project = here.as_deref().map(|here| {
        Target {
            project: Some(here),
            ..*target
        }
        .file(RULE)
    });
    if let Some(copy) = in_project
        .filter(|copy| copy.exists() && copy.canonicalize().ok() != path.canonicalize().ok())
    {
        let copy = short_path(target.env, &copy);
        changes.notes.push(format!(
            "This project has {copy}; delete it, or run `cursor-usage install --project .`."
        ));
    }
    let Some(text) = files::read_text(&path, files::CONFIG_LIMIT)? else {
        return Ok(());
    };
    let text = text.replace("\r\n", "\n");
    let published = RULE_LENGTHS.contains(&text.chars().count())
        && ["alwaysApply: true", "cursor-usage", "get_usage"]
            .iter()
            .all(|part| text.contains(part));
    if published {
        return changes.remove_predecessors(&path, "cursor-usage-optimizer's rule");
    }
    changes.notes.push(format!(
        "{} differs from cursor-usage-optimizer's rule as we know it, so it was left in place. Every \
         chat pays for it: move what you need to the custom template, then delete it.",
        short_path(target.env, &path)
    ));
    Ok(())
}
