//! What `install` and `uninstall` did, or would do.

use cursor_usage::sys::environment::Environment;
use similar::TextDiff;

use super::terminal::{self, ACCENT, BAD, DIM, GOOD, printable_lines, wrap};
use crate::setup::install::changes::{Change, Changes};
use crate::sys::paths::short_path;

pub fn done(env: &Environment, changes: &Changes) -> String {
    let line = |change: &Change| {
        let verb = match (&change.before, &change.after) {
            (None, _) => "created",
            (_, None) => "removed",
            _ => "changed",
        };
        let backup = change
            .backup
            .as_ref()
            .map(|path| format!("          {DIM}backup: {}{DIM:#}\n", short_path(env, path)));
        let (path, what) = (short_path(env, &change.path), &change.what);
        format!(
            "  {GOOD}{verb}{GOOD:#} {path} {DIM}({what}){DIM:#}\n{}",
            backup.unwrap_or_default()
        )
    };
    changes.files.iter().map(line).collect::<String>() + &notes(env, changes)
}

pub fn diff(env: &Environment, changes: &Changes) -> String {
    let mut text = String::new();
    for Change {
        path,
        before,
        after,
        ..
    } in &changes.files
    {
        let name = |side: &Option<String>| {
            side.as_ref()
                .map_or("/dev/null".into(), |_| short_path(env, path))
        };
        let (old, new) = (
            before.as_deref().unwrap_or_default(),
            after.as_deref().unwrap_or_default(),
        );
        // Neighbouring lines of a server list often hold keys.
        let context = if path.to_string_lossy().ends_with("hooks.json") {
            3
        } else {
            0
        };
        let diff = TextDiff::from_lines(old, new);
        let diff = diff
            .unified_diff()
            .context_radius(context)
            .header(&name(before), &name(after))
            .to_string();
        for line in printable_lines(&diff).lines() {
            let style = match line.as_bytes().first() {
                Some(b'+') => GOOD,
                Some(b'-') => BAD,
                Some(b'@') => ACCENT,
                _ => Default::default(),
            };
            text += &format!("{style}{line}{style:#}\n");
        }
        text += "\n";
    }
    text + &notes(env, changes) + "This was a dry run: nothing was written."
}

fn notes(env: &Environment, changes: &Changes) -> String {
    changes
        .notes
        .iter()
        .map(|note| wrap(note, 2, terminal::width(env)))
        .collect()
}
