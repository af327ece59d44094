//! What `optimize apply` and `optimize undo` did.

use cursor_usage::sys::environment::Environment;

use crate::analysis::optimize::HostSetting;
use crate::setup::changes::Changes;
use crate::views::changes;
use crate::views::terminal::{self, wrap};

pub fn applied(env: &Environment, setting: HostSetting, edits: &Changes) -> String {
    if edits.files.is_empty() {
        return ending_with(env, edits, "Nothing was changed.");
    }
    let ending = format!(
        "From its next start, {}\n\nTo see what comes of it: cursor-usage optimize\nTo undo it: {}",
        setting.effect(),
        setting.undo_command()
    );
    ending_with(env, edits, &ending)
}

pub fn undone(env: &Environment, setting: HostSetting, edits: &Changes) -> String {
    let ending = if edits.files.is_empty() {
        format!("`{setting}` is not applied, so there is nothing to undo.")
    } else {
        format!("`{setting}` is undone, from Claude Code's next start.")
    };
    ending_with(env, edits, &ending)
}

fn ending_with(env: &Environment, edits: &Changes, ending: &str) -> String {
    let done = changes::done(env, edits);
    let gap = if done.is_empty() { "" } else { "\n" };
    format!("{done}{gap}{}", wrap(ending, 0, terminal::width(env)))
}
