//! Where the sign-in, the limits and the settings come from.

use cursor_usage::hosts::Host;
use cursor_usage::settings::Key;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::VERSION;

use super::settings;
use super::terminal::{self, heading, labelled};
use crate::analysis::status::{ClaudeAccount, CursorStatus, Status};
use crate::sys::paths::short_path;
use crate::sys::times;

/// Where the text beside each label starts.
const COLUMN: usize = 16;

/// `hooked` are the hosts that the hook is installed in.
pub fn render(env: &Environment, status: &Status, hooked: &[Host]) -> String {
    let width = terminal::width(env);
    let mut text = heading(&format!("cursor-usage {VERSION}"), width);
    let mut add = |label: &str, fact: &str| text += &labelled(label, fact, COLUMN, width);
    if let Some(cursor) = &status.cursor {
        add_cursor(env, cursor, &mut add);
    }
    for account in &status.claude {
        add("Claude Code", &claude(env, account));
    }
    add("hook", &hook(hooked));
    add("our folder", &short_path(env, &env.folder));
    if let Some(newer) = &status.update {
        add("update", &format!("{newer} is out"));
    }
    let settings = settings::render(&status.layers, &Key::ALL, width);
    format!("{text}\n{}{settings}", heading("Settings", width))
}

fn add_cursor(env: &Environment, cursor: &CursorStatus, add: &mut impl FnMut(&str, &str)) {
    let credentials = &cursor.credentials;
    for credential in &credentials.usable {
        let is_used = cursor.sign_in() == Some(credential.source);
        let mut fact = credential.source.describe().to_owned();
        if let Some(at) = credential.token.expires_at {
            fact += &format!(", expires {}", times::day_and_time(at));
        }
        add(if is_used { "sign-in" } else { "spare" }, &fact);
    }
    for (_, failure) in &credentials.problems {
        add("passed over", &failure.message);
    }
    if credentials.usable.is_empty() && credentials.problems.is_empty() {
        add("sign-in", &credentials.absence().message);
    }
    add("editor's data", &short_path(env, &credentials.database));
    match cursor.cache.reading_at(env.now) {
        Some(reading) => add("last reading", &times::ago(reading.fetched_at, env.now)),
        None => add("last reading", "none"),
    }
    if let Some(failure) = &cursor.cache.failure {
        add("last attempt", &failure.message);
    }
}

fn claude(env: &Environment, account: &ClaudeAccount) -> String {
    let folder = short_path(env, &account.folder);
    match account.limits_seen_at {
        Some(at) => format!("{folder}; limits seen {}", times::ago(at, env.now)),
        None => format!("{folder}; no limits seen"),
    }
}

fn hook(hooked: &[Host]) -> String {
    if hooked.is_empty() {
        return "not installed for this user".into();
    }
    let names = Vec::from_iter(hooked.iter().map(Host::to_string));
    format!("installed for {}", names.join(" and "))
}
