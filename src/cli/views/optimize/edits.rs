//! What `optimize apply` and `optimize undo` did, or would do.

use cursor_usage::sys::environment::Environment;

use crate::analysis::optimize::HostSetting;
use crate::setup::changes::Changes;
use crate::views::changes;
use crate::views::terminal::{self, wrap};

pub fn dry_run(env: &Environment, edits: &Changes) -> String {
    let ending = "This was a dry run, so nothing was changed.";
    with_notes(env, changes::diff(env, edits), edits, ending)
}

pub fn applied(env: &Environment, setting: HostSetting, edits: &Changes) -> String {
    let ending = if edits.files.is_empty() {
        "Nothing was changed.".into()
    } else {
        format!(
            "From its next start, {}\n\nTo see what comes of it: cursor-usage optimize\n\
             To undo it: {}",
            setting.effect(),
            setting.undo_command()
        )
    };
    with_notes(env, changes::done(env, edits), edits, &ending)
}

pub fn undone(env: &Environment, setting: HostSetting, edits: &Changes) -> String {
    let ending = if edits.files.is_empty() {
        format!("`{setting}` is not applied, so there is nothing to undo.")
    } else {
        format!("`{setting}` is undone, from Claude Code's next start.")
    };
    with_notes(env, changes::done(env, edits), edits, &ending)
}

fn with_notes(env: &Environment, files: String, edits: &Changes, ending: &str) -> String {
    let width = terminal::width(env);
    let mut text = files;
    if !text.is_empty() {
        text.push('\n');
    }
    for note in &edits.notes {
        text += &wrap(note, 0, width);
    }
    text + &wrap(ending, 0, width)
}
