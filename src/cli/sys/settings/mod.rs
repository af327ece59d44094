//! Settings as commands and tools see them: with `mcp.json` read afresh and mirrored for the hook.

pub mod budgets;
pub mod store;

use std::sync::Once;

use anyhow::Result;
use cursor_usage::settings::{Choice, Key, Layers, McpVariables, Origin, Settings};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::jsonc;
use cursor_usage::sys::paths::OwnFile;
use serde_json::Value;

use super::console::warn;
use super::server_entry;

pub const FORCE_LOGIN: &str = "CURSOR_USAGE_FORCE_LOGIN";
pub const STATE_DB: &str = "CURSOR_STATE_DB";

pub fn layers(env: &Environment) -> Layers<'_> {
    let mirrored = McpVariables::load(env).unwrap_or_default();
    // A file in the middle of an edit changes nothing.
    let Ok(current) = mcp_variables(env) else {
        return Layers::load(env, mirrored);
    };
    if current != mirrored {
        // `doctor` reports a folder that cannot be written to.
        let _ = current.save(env);
    }
    Layers::load(env, current)
}

/// The settings that the hook goes by, for showing figures. After a typo in `store.json` those are
/// its last good ones, with a warning. Any other problem is an error.
pub fn in_force(env: &Environment) -> Result<Settings> {
    static WARNING: Once = Once::new();
    let layers = layers(env);
    let (settings, problems) = layers.settings();
    let is_only_a_typo = !problems.is_empty() && problems == layers.store_problems();
    if !is_only_a_typo || !env.file(OwnFile::LastGoodStore).exists() {
        return layers.checked();
    }
    let problems = problems.join("\n");
    WARNING.call_once(|| {
        warn(&format!(
            "{problems}\nUntil it is fixed, its last good settings and budgets are in force."
        ));
    });
    Ok(settings)
}

/// Our variables in our entry of the user's `mcp.json`. Nothing else is copied: it may be a secret.
pub fn mcp_variables(env: &Environment) -> Result<McpVariables> {
    let config = Value::Object(jsonc::read_object(&env.home.join(".cursor/mcp.json"))?);
    let mut servers = config["mcpServers"].as_object().into_iter().flatten();
    let Some((server_name, entry)) = servers.find(|(name, entry)| {
        server_entry::is_ours(name, entry) || server_entry::is_predecessor(name, entry)
    }) else {
        return Ok(McpVariables::default());
    };
    let mut names = vec![FORCE_LOGIN, STATE_DB];
    // The predecessor's entry says where the sign-in is, but its settings may be pasted defaults.
    if !server_entry::is_predecessor(server_name, entry) {
        names.extend(Key::ALL.into_iter().filter_map(Key::variable));
    }
    let mut variables = McpVariables::default();
    for name in names {
        if let Some(text) = jsonc::text(&entry["env"][name])
            && let Some(value) = expand(env, name, &text)
        {
            variables.0.insert(name.into(), value);
        }
    }
    Ok(variables)
}

/// A variable's value as Cursor would expand it.
fn expand(env: &Environment, name: &str, text: &str) -> Option<String> {
    let reference = text.strip_prefix("${env:");
    let Some(other) = reference.and_then(|rest| rest.strip_suffix('}')) else {
        return Some(text.replace("${userHome}", &env.home.to_string_lossy()));
    };
    match env.variable(other) {
        Some(value) => Some(value.into()),
        // Cursor may have a variable that this process lacks, so the last value seen stays.
        None => McpVariables::load(env)?.0.remove(name),
    }
}

pub struct Saved {
    pub effective: Choice,
    pub overridden: bool,
    pub message: String,
}

/// Saves a choice, or with `None` goes back to the default, and says what is now in force.
pub fn save(env: &Environment, key: Key, choice: Option<Choice>) -> Result<Saved> {
    store::edit(env, |store| {
        store.choose(key, choice);
        Ok(())
    })?;
    let saved = choice.unwrap_or(key.default_value());
    let (effective, origin) = layers(env).resolve(key, &mut Vec::new());
    let place = match origin {
        Origin::Environment => Some("the environment (or the server's entry in mcp.json)"),
        Origin::McpJson => Some("~/.cursor/mcp.json"),
        Origin::Store | Origin::Default => None,
    };
    let name = key.name();
    let message = match place.zip(key.variable()) {
        Some((place, variable)) => format!(
            "{name} is saved as {saved}, but {variable} in {place} overrides it with {effective}. \
             Remove the variable to use the saved value."
        ),
        None => format!("{name} is now {saved}. Open chats hear of it at their next prompt."),
    };
    Ok(Saved {
        effective,
        overridden: place.is_some(),
        message,
    })
}
