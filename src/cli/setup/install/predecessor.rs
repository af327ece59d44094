//! Switching from the npm tool cursor-usage-optimizer.
//!
//! Its hook, its scripts and its server are replaced. Its rule was copied by hand and is often
//! edited, and we cannot tell an edited copy from a plain one, so that is only pointed out.

use anyhow::Result;
use cursor_usage::settings::{Choice, Key};
use cursor_usage::sys::jsonc;
use cursor_usage::sys::programs::CLI;
use serde_json::{Value, json};

use super::Target;
use super::entry::{self, Entry};
use super::server::{self, SERVERS, Server};
use crate::setup::changes::Changes;
use crate::sys::document::{self, Document, member};
use crate::sys::paths::short_path;
use crate::sys::{server_entry, shell};

/// The script's name in the package and in older clones.
const SCRIPTS: [&str; 2] = ["cursor-usage-optimizer-reminder", "cursor-usage-reminder"];
const RULE: &str = "rules/conserve-requests.mdc";
/// The values in its README. They are pasted rather than chosen, and would override every setter.
const PASTED: [Choice; 2] = [Choice::Percent(0.0), Choice::Switch(false)];

/// Whether the entry runs its script and nothing else.
pub fn is_hook(entry: &Entry) -> bool {
    let program = entry.program();
    let runs = |script: &&str| shell::is_program(&program, &format!("{script}.sh"));
    SCRIPTS.iter().any(runs) && entry.runs_nothing_else()
}

/// Says whether there was one.
pub fn remove_hook(document: &Document) -> bool {
    entry::remove(document, &Value::Null, is_hook)
}

/// Removes its scripts and the files that they left, unless another hook still names them.
pub fn remove_scripts(changes: &mut Changes, target: &Target) -> Result<()> {
    let hooks = changes.document_after(&target.hooks_file())?.text();
    for name in SCRIPTS.into_iter().filter(|name| !hooks.contains(name)) {
        for file in [
            format!("hooks/.{name}.last"),
            format!("hooks/.{name}.txt"),
            format!("hooks/.{name}.txt.tmp"),
            format!("hooks/{name}.sh"),
        ] {
            changes.remove_predecessors(&target.file(&file), "left by cursor-usage-optimizer")?;
        }
    }
    Ok(())
}

pub fn servers(document: &Document) -> Vec<Server> {
    server::find(document, server_entry::is_predecessor)
}

/// Points its server entry at our program, and says whether there was one.
pub fn replace_server(changes: &mut Changes, target: &Target) -> Result<bool> {
    let file = target.servers_file();
    if !file.open().is_ok_and(|open| !servers(&open).is_empty()) {
        return Ok(false);
    }
    let mut settings = Vec::new();
    let take_over = |document: &Document| {
        while let Some(old) = servers(document).pop() {
            document::set(&old.object, "command", &json!(target.program(CLI)?));
            document::set(&old.object, "args", &server::arguments(target.host));
            settings.extend(take_settings(document, &old, target));
        }
        Ok(())
    };
    changes.clear_and_merge(&file, server::WHAT, take_over, |document, _| {
        server::add(document, target)
    })?;

    let mut note = "Replaced cursor-usage-optimizer's server with ours.".to_owned();
    for (key, choice) in &settings {
        note += &format!(" {} is saved as {choice}.", key.name());
    }
    changes.note(note);
    changes.settings.extend(settings);
    if target.project.is_some() {
        changes.note(
            "Variables in a project's entry reach only the server. For the hook too, use \
             `cursor-usage config`.",
        );
    }
    Ok(true)
}

/// Takes its variables out of the entry, and gives those that the user chose.
fn take_settings(document: &Document, old: &Server, target: &Target) -> Vec<(Key, Choice)> {
    let variables = member(&old.object, "env");
    let remove = |variable| document.remove_at(&[SERVERS, &old.name, "env", variable]);
    let mut settings = Vec::new();
    for key in Key::ALL {
        let Some(variable) = key.variable() else {
            continue;
        };
        let text = jsonc::text(&variables[variable]).unwrap_or_default();
        match key.parse(&text) {
            _ if text.starts_with("${") => {}
            // A project cannot set the user's settings, so there a choice stays a variable.
            Ok(choice) if !PASTED.contains(&choice) && target.project.is_some() => {}
            Ok(choice) if !PASTED.contains(&choice) => {
                settings.push((key, choice));
                remove(variable);
            }
            _ => remove(variable),
        }
    }
    remove("CURSOR_USAGE_MCP_DIR");
    document.remove_if_bare(&[SERVERS, &old.name, "env"]);
    settings
}

/// Notes each copy of its rule, in the target and in the folder that we were run in.
pub fn point_out_rule(changes: &mut Changes, target: &Target) {
    let here = std::env::current_dir().ok();
    let in_this_folder = Target::new(target.env, target.host, here.as_deref());
    for copy in [target.file(RULE), in_this_folder.file(RULE)] {
        if copy.exists() {
            changes.note(format!(
                "{} looks like cursor-usage-optimizer's rule. You may have edited it, so it was \
                 left in place. Ours takes its place: move any words of your own to the custom \
                 template, then delete it.",
                short_path(target.env, &copy)
            ));
        }
    }
}
