//! Reads a chat's title or a prompt from its transcript, at the moment that it is shown.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use cursor_usage::units::text::printable;

use super::MarkKind;
use super::json::{Json, Raw};
use super::line::Line;

/// A prompt with pictures is one long line.
const LINE_LIMIT: u64 = 32 << 20;
const MOST_CHARACTERS: usize = 200;

/// The start of the text of a marked line, as one line that is safe to print.
///
/// `None` if the file is gone, or now has another line at this place.
pub fn read(path: &Path, offset: u64, session: &str, kind: MarkKind) -> Option<String> {
    let bytes = line_at(path, offset)?;
    let mut line = Line::default();
    line.read(&mut Json::new(&bytes))?;
    let is_same_chat = line.session.is_null() || line.session.is(session);
    if line.mark() != Some(kind) || !is_same_chat {
        return None;
    }
    let member = |name: &[u8]| {
        let mut value = Raw::default();
        Json::new(&bytes).keep_member(name, &mut value)?;
        value.string()
    };
    let text = match kind {
        MarkKind::CustomTitle => member(b"customTitle"),
        MarkKind::AiTitle => member(b"aiTitle"),
        MarkKind::Summary => member(b"summary"),
        MarkKind::Prompt => prompt(line.content),
        MarkKind::Compaction => None,
    };
    one_line(&text?)
}

fn line_at(path: &Path, offset: u64) -> Option<Vec<u8>> {
    // Opening a pipe could wait forever.
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(offset)).ok()?;
    let mut line = Vec::new();
    let mut reader = BufReader::new(file.take(LINE_LIMIT));
    reader.read_until(b'\n', &mut line).ok()?;
    Some(line)
}

/// What the user typed. The content is a text, or a list of blocks of which some are texts.
fn prompt(content: Raw) -> Option<String> {
    let mut texts = vec![content];
    content.json().array(|block| {
        let mut text = Raw::default();
        block.keep_member(b"text", &mut text)?;
        texts.push(text);
        Some(())
    });
    texts.iter().find_map(|text| typed(&text.string()?))
}

/// The user's own words in a text. Claude Code wraps a command, and all that it adds, in tags.
fn typed(text: &str) -> Option<String> {
    let text = text.trim_start();
    if !text.starts_with('<') {
        return Some(text.to_owned());
    }
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0)
    };
    let command = inside("command-name")?;
    let arguments = inside("command-args").unwrap_or_default();
    Some(format!("{command} {arguments}"))
}

fn one_line(text: &str) -> Option<String> {
    let words = text.split_whitespace().take(MOST_CHARACTERS);
    let line = words.collect::<Vec<_>>().join(" ");
    let start: String = line.chars().take(MOST_CHARACTERS).collect();
    (!start.is_empty()).then(|| printable(&start).into_owned())
}
