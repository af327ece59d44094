//! Warnings on stderr, which any layer may give.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use cursor_usage::units::text::printable;

pub const WARN: Style = AnsiColor::Yellow.on_default();

/// Says on stderr what went wrong without stopping the command.
pub fn warn(message: &str) {
    let _ = writeln!(
        anstream::stderr(),
        "{WARN}warning:{WARN:#} {}",
        printable_lines(message)
    );
}

pub fn printable_lines(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| printable(&line.replace('\t', "    ")).into_owned());
    lines.collect::<Vec<_>>().join("\n")
}
