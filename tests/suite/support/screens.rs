//! Snapshots of what users see, made the same on every day and platform.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test --test suite screens`
//! and read the diff.

use super::{CLI, Cursor, HOOK, Home, fixture, scenario_on_day};

/// A regular expression, and what replaces it.
pub type Filter = (&'static str, &'static str);

/// Hides every date and time. It suits screens whose dates all come from the clock.
pub const DATES: &[Filter] = &[
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?Z)?", "[time]"),
    (
        r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) \d\d?\b",
        "[day]",
    ),
    (r"\b\d\d:\d\d\b", "[hour]"),
    // The chart's legend is centred between two dates, whose widths vary.
    (r"\[day\] +(▆ used.*pace) +\[day\]", "[day]  $1  [day]"),
];

/// Compares text with the snapshot of this name, after any lists of filters.
macro_rules! assert_screen {
    ($name:expr, $text:expr $(, $filters:expr)* $(,)?) => {{
        let lists: &[&[$crate::support::screens::Filter]] = &[$($filters),*];
        let text = $text;
        insta::with_settings!({filters => lists.concat(), omit_expression => true}, {
            insta::assert_snapshot!($name, text);
        });
    }};
}
pub(crate) use assert_screen;

/// A user who is signed in on this scenario's plan.
pub fn on_plan(scenario: &str) -> Cursor {
    let cursor = Cursor::signed_out(scenario);
    sign_in(&cursor, scenario);
    cursor
}

/// The day of the cycle is not a round one. On a round day some figures lie exactly between two
/// roundings, and one second would change them.
pub fn sign_in(cursor: &Cursor, scenario: &str) {
    cursor.sign_in(&scenario_on_day(scenario, 10.31));
}

impl Home {
    /// A command as a terminal shows it: the command line, its output, and any failure.
    pub fn screen(&self, command: &str) -> String {
        let arguments: Vec<_> = command.split_whitespace().collect();
        let outcome = self.run(&arguments);
        let prompt = format!("$ cursor-usage {command}");
        let mut text = format!("{}\n{}", prompt.trim_end(), outcome.stdout);
        if !outcome.stderr.is_empty() {
            text += &format!("[stderr]\n{}", outcome.stderr);
        }
        if outcome.code != 0 {
            text += &format!("[exit code {}]\n", outcome.code);
        }
        self.portable(&text)
    }

    /// Several commands, one after the other.
    pub fn screens(&self, commands: &[&str]) -> String {
        let screens: Vec<_> = commands
            .iter()
            .map(|command| self.screen(command))
            .collect();
        screens.join("\n")
    }

    /// Replaces what depends on the machine or the release: paths and our version.
    pub fn portable(&self, text: &str) -> String {
        let mut text = text.to_owned();
        let home = self.root.to_str().unwrap();
        // The hook comes first, since its path starts with the other program's.
        let paths = [(HOOK, "[hook]"), (CLI, "[cli]"), (home, "[home]")];
        for (path, name) in paths {
            let quoted = format!("'{path}'");
            let in_json = path.replace('\\', r"\\");
            for spelling in [&quoted, &in_json, path] {
                text = text.replace(spelling, name);
            }
        }
        if cfg!(windows) {
            text = text
                .split_inclusive(char::is_whitespace)
                .map(with_slashes)
                .collect();
        }
        for folder in ["Library/Application Support", "AppData/Roaming"] {
            text = text.replace(folder, ".config");
        }
        text.replace(env!("CARGO_PKG_VERSION"), "[version]")
    }

    /// Copies these cases of `tests/fixtures/transcripts` into Claude Code's folder.
    pub fn add_transcripts(&self, cases: &[&str]) {
        for case in cases {
            let projects = fixture(&format!("transcripts/{case}/projects"));
            for entry in walkdir::WalkDir::new(&projects) {
                let path = entry.unwrap().into_path();
                if path.is_file() {
                    let relative = path.strip_prefix(&projects).unwrap().display();
                    let content = std::fs::read(&path).unwrap();
                    self.write(&format!(".claude/projects/{relative}"), content);
                }
            }
        }
    }
}

/// Turns the backslashes of a path in the home folder, and leaves other words alone.
fn with_slashes(word: &str) -> String {
    if word.contains(r"~\") || word.contains("[home]") {
        word.replace(r"\\", "/").replace('\\', "/")
    } else {
        word.into()
    }
}
