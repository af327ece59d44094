//! Settings as commands and tools see them: with `mcp.json` read afresh and mirrored for the hook.

pub mod store;

use anyhow::Result;
use cursor_usage::settings::{Choice, Key, Layers, McpVariables, Origin};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::jsonc;
use serde_json::Value;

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

/// Our variables in our entry of the user's `mcp.json`. Nothing else is copied: it may be a secret.
pub fn mcp_variables(env: &Environment) -> Result<McpVariables> {
    let config = Value::Object(jsonc::read_object(&env.home.join(".cursor/mcp.json"))?);
    let mut servers = config["mcpServers"].as_object().into_iter().flatten();
    let old = server_entry::is_predecessor;
    let found =
        servers.find(|(name, entry)| server_entry::is_ours(name, entry) || old(name, entry));
    // An entry not yet switched says where the sign-in is, but its settings may be pasted defaults.
    let keys = if found.is_some_and(|(name, entry)| old(name, entry)) {
        &[][..]
    } else {
        &Key::ALL
    };
    let entry = found.map(|(_, entry)| entry);
    let names = keys
        .iter()
        .filter_map(|key| key.variable())
        .chain([FORCE_LOGIN, STATE_DB]);
    let variable = |name: &str| {
        let text = jsonc::text(&entry?["env"][name])?;
        let text = match text
            .strip_prefix("${env:")
            .and_then(|rest| rest.strip_suffix('}'))
        {
            // Cursor's environment may have a variable that this process lacks.
            Some(other) => match env.variable(other) {
                Some(value) => value.into(),
                None => McpVariables::load(env)?.0.remove(name)?,
            },
            None => text.replace("${userHome}", &env.home.to_string_lossy()),
        };
        Some((name.to_owned(), text))
    };
    Ok(McpVariables(names.filter_map(variable).collect()))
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

pub fn purpose(key: Key) -> &'static str {
    match key {
        Key::Threshold => "percent of the plan from which the agent conserves, or auto",
        Key::Verbose => "end each message with a usage footer",
        Key::Followup => "end each task with a question on what comes next",
        Key::Repeat => "seconds between one-line repeats, or auto",
        Key::UpdateCheck => "look for a new release once a day",
    }
}
