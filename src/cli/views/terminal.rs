//! Styles, widths and output. Colour is stripped when piped or when `NO_COLOR` is set.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::printable;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub use crate::sys::console::{WARN, printable_lines, warn};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Columns to lay out for: `COLUMNS`, else the terminal's, else 80.
pub fn width(env: &Environment) -> usize {
    let asked = env
        .variable("COLUMNS")
        .and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(std::io::stdout()).map(|(w, _)| w.0.into());
    asked.or_else(measured).unwrap_or(80).clamp(40, 400)
}

/// The columns that a styled line takes.
pub fn visible_width(line: &str) -> usize {
    anstream::adapter::strip_str(line).map(str::width).sum()
}

/// Writes the text and a final line break to stdout.
pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(
        anstream::stdout().lock(),
        "{}",
        text.trim_end_matches('\n')
    )?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(std::io::stdout().lock(), "{}", json(value)?)?)
}

pub fn json(value: &impl Serialize) -> Result<String> {
    // JSON allows C1 controls and bidi marks unescaped, and terminals obey them.
    let mut json = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        if c < '\x7f' || !printable(c.encode_utf8(&mut [0; 4])).starts_with('\u{fffd}') {
            json.push(c);
        } else {
            json += &format!("\\u{:04x}", c as u32);
        }
    }
    Ok(json)
}

/// Breaks plain text at spaces so that each line, with its indent, fits the width.
pub fn wrap(text: &str, indent: usize, width: usize) -> String {
    let mut lines = Vec::new();
    for paragraph in printable_lines(text).lines() {
        let mut line = String::new();
        for word in paragraph.split(' ') {
            if !line.is_empty() && indent + line.width() + 1 + word.width() > width {
                lines.push(std::mem::take(&mut line));
            }
            line += if line.is_empty() { "" } else { " " };
            line += word;
        }
        lines.push(line);
    }
    lines
        .iter()
        .map(|line| format!("{:indent$}{line}\n", ""))
        .collect()
}

/// A bar of up to `cells` columns, to an eighth of a column. Anything above zero shows.
pub fn bar(share: f64, cells: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * cells as f64 * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// A label with wrapped text beside it, which starts at `column`.
pub fn labelled(label: &str, text: &str, column: usize, width: usize) -> String {
    let wrapped = wrap(text, column, width);
    format!(
        "  {DIM}{label:<pad$}{DIM:#}{}",
        wrapped.get(column..).unwrap_or("\n"),
        pad = column - 2
    )
}

pub fn heading(text: &str, width: usize) -> String {
    format!("{BOLD}{}{BOLD:#}\n", wrap(text, 0, width).trim_end())
}

/// A bar on its track. It is full only at the limit, and empty only at zero.
pub fn meter(pct: f64, cells: usize, style: Style) -> String {
    let nearest = (pct / 100.0 * cells as f64).round() as usize;
    let filled = nearest.clamp(usize::from(pct > 0.0), cells - usize::from(pct < 100.0));
    format!(
        "{style}{}{style:#}{DIM}{}{DIM:#}",
        "■".repeat(filled),
        "·".repeat(cells - filled)
    )
}

pub fn urgency(pct: f64) -> Style {
    match pct {
        90.0.. => BAD,
        75.0.. => WARN,
        _ => GOOD,
    }
}
