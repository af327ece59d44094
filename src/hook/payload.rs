//! Picks the few members that we need out of a host's JSON as it streams past.
//!
//! An event can hold whole files, with its name at the very end, and a host may leave the pipe open
//! after it. So this tracks only strings and brackets, keeps no prompt or tool data, and stops at
//! the closing brace. Damage inside a member that we do not need costs nothing.

use std::io::{BufRead, ErrorKind};

use serde_json::Value;

const EVENT_LIMIT: usize = 64 << 20;
const MEMBER_LIMIT: usize = 32 << 10;

const WANTED: [&str; 16] = [
    "hook_event_name",
    "conversation_id",
    "session_id",
    "agent_id",
    "generation_id",
    "prompt_id",
    "model",
    "model_params",
    "max_mode",
    "workspace_roots",
    "cwd",
    "transcript_path",
    "cost",
    "rate_limits",
    "render_width_chars",
    "autorun",
];

#[derive(Default)]
pub struct Payload([Value; WANTED.len()]);

impl Payload {
    /// `None` unless the input begins with a whole JSON object within the size limit.
    pub fn read(mut input: impl BufRead) -> Option<Self> {
        let (mut skimmer, mut total) = (Skimmer::default(), 0);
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
            if skimmer.feed(chunk)? {
                return Some(skimmer.payload);
            }
            input.consume(length);
        }
    }

    /// Null if absent.
    pub fn get(&self, name: &str) -> &Value {
        WANTED
            .iter()
            .position(|wanted| *wanted == name)
            .map_or(&Value::Null, |index| &self.0[index])
    }

    /// Hosts send an empty string for what they do not know.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).as_str().filter(|text| !text.is_empty())
    }
}

#[derive(Default)]
struct Skimmer {
    payload: Payload,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The present top-level member's name, and after the colon its value.
    kept: Vec<u8>,
    place: Place,
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Name,
    Wanted(usize),
    Skipped,
}

impl Skimmer {
    /// Whether the object has ended; `None` if the input is not an object.
    fn feed(&mut self, mut rest: &[u8]) -> Option<bool> {
        while let Some(&byte) = rest.first() {
            let mut length = 1;
            match byte {
                b'{' if self.depth == 0 => self.depth = 1,
                // Windows sends one or two byte order marks.
                0xEF | 0xBB | 0xBF | b' ' | b'\t' | b'\r' | b'\n' if self.depth == 0 => {}
                _ if self.depth == 0 => return None,
                _ if self.in_string => {
                    length = self.string_length(rest);
                    self.keep(&rest[..length]);
                }
                b':' if self.depth == 1 => self.begin_value(),
                b',' if self.depth == 1 => self.end_member(),
                b'}' | b']' if self.depth == 1 => {
                    self.end_member();
                    return Some(true);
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
        Some(false)
    }

    /// How much of `rest` belongs to the open string, with its closing quote.
    fn string_length(&mut self, rest: &[u8]) -> usize {
        // A quote is escaped if an odd number of backslashes stands before it.
        let escaped_at = |index: usize| {
            let run = rest[..index]
                .iter()
                .rev()
                .take_while(|byte| **byte == b'\\')
                .count();
            (run % 2 == 1) != (run == index && self.escaped)
        };
        let end = memchr::memchr_iter(b'"', rest).find(|quote| !escaped_at(*quote));
        self.escaped = end.is_none() && escaped_at(rest.len());
        self.in_string = end.is_none();
        end.map_or(rest.len(), |quote| quote + 1)
    }

    fn keep(&mut self, bytes: &[u8]) {
        if self.kept.len() + bytes.len() > MEMBER_LIMIT {
            self.place = Place::Skipped;
        }
        if !matches!(self.place, Place::Skipped) {
            self.kept.extend_from_slice(bytes);
        }
    }

    fn begin_value(&mut self) {
        let name = self
            .kept
            .trim_ascii()
            .strip_prefix(b"\"")
            .and_then(|n| n.strip_suffix(b"\""));
        let index = WANTED
            .iter()
            .position(|wanted| Some(wanted.as_bytes()) == name);
        self.place = index.map_or(Place::Skipped, Place::Wanted);
        self.kept.clear();
    }

    fn end_member(&mut self) {
        if let Place::Wanted(index) = std::mem::take(&mut self.place) {
            // Windows may have mangled non-ASCII text.
            let value = serde_json::from_str(&String::from_utf8_lossy(&self.kept));
            self.payload.0[index] = value.unwrap_or_default();
        }
        self.kept.clear();
    }
}
