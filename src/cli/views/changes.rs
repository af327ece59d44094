//! Changes to a host's files: those that were made, or those that a dry run would make.

use anstyle::Style;
use cursor_usage::sys::environment::Environment;

use super::terminal::{self, BAD, DIM, GOOD, printable_lines, wrap};
use crate::setup::changes::{Change, Changes};
use crate::sys::paths::short_path;

pub const NOTHING_WRITTEN: &str = "This was a dry run: nothing was written.";

pub fn done(env: &Environment, changes: &Changes) -> String {
    let mut text = String::new();
    for change in &changes.files {
        let verb = match (&change.before, &change.after) {
            (None, _) => "created",
            (_, None) => "removed",
            _ => "changed",
        };
        let path = short_path(env, &change.path);
        text += &format!(
            "  {GOOD}{verb}{GOOD:#} {path} {DIM}({}){DIM:#}\n",
            change.what
        );
        if let Some(backup) = change.backup.as_ref().filter(|backup| backup.exists()) {
            text += &format!(
                "          {DIM}backup: {}{DIM:#}\n",
                short_path(env, backup)
            );
        }
    }
    text + &notes(env, changes)
}

/// A whole dry run.
pub fn diff(env: &Environment, changes: &Changes) -> String {
    planned(env, changes) + NOTHING_WRITTEN
}

/// What would be added and removed.
pub fn planned(env: &Environment, changes: &Changes) -> String {
    let files = changes.files.iter().map(|change| file(env, change));
    String::from_iter(files) + &notes(env, changes)
}

fn file(env: &Environment, change: &Change) -> String {
    let name = |side: &Option<String>| match side {
        Some(_) => short_path(env, &change.path),
        None => "/dev/null".into(),
    };
    let difference = change.difference();
    [
        marked("--- ", &name(&change.before), BAD),
        marked("+++ ", &name(&change.after), GOOD),
        marked("-", &difference.removed, BAD),
        marked("+", &difference.added, GOOD),
        "\n".into(),
    ]
    .concat()
}

fn marked(mark: &str, text: &str, style: Style) -> String {
    printable_lines(text)
        .lines()
        .map(|line| format!("{style}{mark}{line}{style:#}\n"))
        .collect()
}

fn notes(env: &Environment, changes: &Changes) -> String {
    let width = terminal::width(env);
    changes
        .notes
        .iter()
        .map(|note| wrap(note, 2, width))
        .collect()
}
