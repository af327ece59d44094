//! Picks the few members that we need out of a host's JSON as it streams past.
//!
//! An event can hold whole files, with its name at the very end, and a host may leave the pipe open
//! after it. So this tracks only strings and brackets, keeps no tool data, and stops at the closing
//! brace. Damage inside a member that we do not need costs nothing.

use std::io::{BufRead, ErrorKind};

use cursor_usage::hosts::{Payload, Setter};
use serde_json::Value;

const EVENT_LIMIT: usize = 64 << 20;
const MEMBER_LIMIT: usize = 32 << 10;
/// Enough of a prompt to tell a background task's result from the user's own words.
const PROMPT_LIMIT: usize = 64;

/// `None` unless the input begins with a whole JSON object within the size limit.
pub fn read(mut input: impl BufRead) -> Option<Payload> {
    let mut skimmer = Skimmer::default();
    let mut total = 0;
    loop {
        let chunk = match input.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            other => other.ok()?,
        };
        let length = chunk.len();
        total += length;
        if length == 0 || total > EVENT_LIMIT {
            return None;
        }
        match skimmer.feed(chunk) {
            Progress::Unfinished => input.consume(length),
            Progress::Finished => return Some(skimmer.payload),
            Progress::NotAnObject => return None,
        }
    }
}

enum Progress {
    Unfinished,
    Finished,
    NotAnObject,
}

#[derive(Default)]
struct Skimmer {
    payload: Payload,
    depth: usize,
    in_string: bool,
    /// The last chunk ended on a backslash that escapes this chunk's first byte.
    escaped: bool,
    /// The present top-level member's name, and after the colon its value.
    kept: Vec<u8>,
    reading: Part,
}

/// The part of a top-level member that is being read.
#[derive(Clone, Copy, Default)]
enum Part {
    #[default]
    Name,
    WantedValue(Setter),
    PromptStart(Setter),
    SkippedValue,
}

impl Skimmer {
    fn feed(&mut self, mut rest: &[u8]) -> Progress {
        while let Some(&byte) = rest.first() {
            let mut length = 1;
            match byte {
                b'{' if self.depth == 0 => self.depth = 1,
                // Windows sends one or two byte order marks.
                0xEF | 0xBB | 0xBF | b' ' | b'\t' | b'\r' | b'\n' if self.depth == 0 => {}
                _ if self.depth == 0 => return Progress::NotAnObject,
                _ if self.in_string => {
                    length = self.string_length(rest);
                    self.keep(&rest[..length]);
                }
                b':' if self.depth == 1 => self.begin_value(),
                b',' if self.depth == 1 => self.end_member(),
                b'}' | b']' if self.depth == 1 => {
                    self.end_member();
                    return Progress::Finished;
                }
                _ => {
                    match byte {
                        b'"' => self.in_string = true,
                        b'{' | b'[' => self.depth += 1,
                        b'}' | b']' => self.depth -= 1,
                        _ => {}
                    }
                    self.keep(&[byte]);
                }
            }
            rest = &rest[length..];
        }
        Progress::Unfinished
    }

    /// How much of `rest` belongs to the open string, with its closing quote.
    fn string_length(&mut self, rest: &[u8]) -> usize {
        let closing = memchr::memchr_iter(b'"', rest).find(|quote| !self.is_escaped(rest, *quote));
        match closing {
            Some(quote) => {
                self.in_string = false;
                self.escaped = false;
                quote + 1
            }
            None => {
                self.escaped = self.is_escaped(rest, rest.len());
                rest.len()
            }
        }
    }

    /// Whether an odd number of backslashes stands before this place, the last chunk included.
    fn is_escaped(&self, chunk: &[u8], index: usize) -> bool {
        let before = chunk[..index].iter().rev();
        let backslashes = before.take_while(|byte| **byte == b'\\').count();
        let carried = usize::from(backslashes == index && self.escaped);
        (backslashes + carried) % 2 == 1
    }

    fn keep(&mut self, bytes: &[u8]) {
        match self.reading {
            Part::SkippedValue => {}
            Part::PromptStart(_) => {
                let room = PROMPT_LIMIT - self.kept.len();
                self.kept.extend_from_slice(&bytes[..bytes.len().min(room)]);
            }
            _ if self.kept.len() + bytes.len() > MEMBER_LIMIT => self.reading = Part::SkippedValue,
            Part::Name | Part::WantedValue(_) => self.kept.extend_from_slice(bytes),
        }
    }

    fn begin_value(&mut self) {
        let name = str::from_utf8(&self.kept).unwrap_or_default();
        let name = name.trim_ascii().trim_matches('"');
        self.reading = match Payload::setter(name) {
            None => Part::SkippedValue,
            Some(set) if name == Payload::PROMPT => Part::PromptStart(set),
            Some(set) => Part::WantedValue(set),
        };
        self.kept.clear();
    }

    fn end_member(&mut self) {
        match std::mem::take(&mut self.reading) {
            Part::Name | Part::SkippedValue => {}
            Part::WantedValue(set) => {
                // Windows may have mangled text that is not ASCII.
                let value = serde_json::from_str(&String::from_utf8_lossy(&self.kept));
                set(&mut self.payload, value.unwrap_or_default());
            }
            Part::PromptStart(set) => {
                let start = String::from_utf8_lossy(&self.kept);
                let start = start.trim_start().trim_start_matches('"');
                set(&mut self.payload, Value::from(start));
            }
        }
        self.kept.clear();
    }
}
