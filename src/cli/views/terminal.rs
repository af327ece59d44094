//! Styles, widths and output. Colour is stripped when piped or when `NO_COLOR` is set.

use std::borrow::Cow;
use std::io::{Write, stdout};

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::printable;
use serde::Serialize;
use terminal_size::{Height, Width, terminal_size_of};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use crate::sys::console::{WARN, printable_lines, warn};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// The first control character above those that JSON escapes itself.
const DELETE: char = '\x7f';

/// Which end of a text is lost when it is too long.
#[derive(Clone, Copy)]
pub enum Cut {
    Start,
    End,
}

/// Columns to lay out for: `COLUMNS`, else the terminal's, else 80.
pub fn width(env: &Environment) -> usize {
    let measured = || terminal_size_of(stdout()).map(|(Width(columns), _)| columns.into());
    let columns = number_in(env, "COLUMNS").or_else(measured);
    columns.unwrap_or(80).clamp(40, 400)
}

/// Lines that are in view: `LINES`, else the terminal's. `None` for a file or a pipe.
pub fn height(env: &Environment) -> Option<usize> {
    let measured = || terminal_size_of(stdout()).map(|(_, Height(lines))| lines.into());
    number_in(env, "LINES").or_else(measured)
}

fn number_in(env: &Environment, variable: &str) -> Option<usize> {
    env.variable(variable)?.parse().ok()
}

/// The text if it fits the width, or else as much of it as fits beside an ellipsis.
pub fn shorten(text: &str, width: usize, cut: Cut) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let mut used = "…".width();
    let fits = |letter: &char| {
        used += match letter {
            // The selector that makes a symbol an emoji has no width itself, but widens the symbol.
            '\u{fe0f}' => 1,
            _ => letter.width().unwrap_or(0),
        };
        used <= width
    };
    match cut {
        Cut::End => text.chars().take_while(fits).chain(['…']).collect(),
        Cut::Start => {
            let kept = text.chars().rev().take_while(fits);
            let start = text.len() - kept.map(char::len_utf8).sum::<usize>();
            format!("…{}", &text[start..]).into()
        }
    }
}

/// The columns that a styled line takes.
pub fn visible_width(line: &str) -> usize {
    strip_str(line).map(str::width).sum()
}

/// Writes the text and a final line break to stdout.
pub fn print(text: &str) -> Result<()> {
    let text = text.trim_end_matches('\n');
    let mut output = anstream::stdout().lock();
    if output.current_choice() == ColorChoice::Never {
        // The stream would strip the styles too, but with a write for each line.
        let plain = strip_str(text).to_string();
        return Ok(writeln!(output, "{plain}")?);
    }
    Ok(writeln!(output, "{text}")?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(stdout().lock(), "{}", json(value)?)?)
}

/// JSON that cannot steer a terminal. JSON itself allows C1 controls and bidi marks unescaped.
pub fn json(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    if json.is_ascii() && !json.contains(DELETE) {
        return Ok(json);
    }
    let mut safe = String::with_capacity(json.len());
    for letter in json.chars() {
        if letter >= DELETE && steers(letter) {
            safe += &format!("\\u{:04x}", u32::from(letter));
        } else {
            safe.push(letter);
        }
    }
    Ok(safe)
}

fn steers(letter: char) -> bool {
    let text = letter.to_string();
    printable(&text) != text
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
    let partial_cells = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    "█".repeat(eighths / 8) + partial_cells[eighths % 8]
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
    styled(BOLD, &wrap(text, 0, width))
}

/// Whole lines in one style.
pub fn styled(style: Style, lines: &str) -> String {
    format!("{style}{}{style:#}\n", lines.trim_end())
}

pub fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("  {line}\n")).collect()
}

/// One cell of an upright bar, filled to so many eighths.
pub fn block(eighths: usize) -> char {
    [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][eighths.min(8)]
}

/// A bar on its track. It is full only at the limit, and empty only at zero.
pub fn meter(pct: f64, cells: usize, style: Style) -> String {
    let nearest = (pct / 100.0 * cells as f64).round() as usize;
    let least = if pct > 0.0 { 1 } else { 0 };
    let most = if pct < 100.0 { cells - 1 } else { cells };
    let filled = nearest.clamp(least, most);
    format!(
        "{style}{}{style:#}{DIM}{}{DIM:#}",
        "■".repeat(filled),
        "·".repeat(cells - filled)
    )
}

/// The colour for so much of a limit.
pub fn urgency(pct: f64) -> Style {
    match pct {
        90.0.. => BAD,
        75.0.. => WARN,
        _ => GOOD,
    }
}
