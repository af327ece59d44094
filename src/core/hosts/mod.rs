//! The programs that run our hook, and their names for its events.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(ascii_case_insensitive)]
pub enum Host {
    Cursor,
    Claude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Start,
    Prompt,
    Tool,
    Compact,
    /// A turn or a session has ended.
    Finish,
}

const EVENTS: [(&str, Host, Event); 10] = [
    ("sessionStart", Host::Cursor, Event::Start),
    ("beforeSubmitPrompt", Host::Cursor, Event::Prompt),
    ("postToolUse", Host::Cursor, Event::Tool),
    ("preCompact", Host::Cursor, Event::Compact),
    ("SessionStart", Host::Claude, Event::Start),
    ("UserPromptSubmit", Host::Claude, Event::Prompt),
    ("PostToolUse", Host::Claude, Event::Tool),
    ("PreCompact", Host::Claude, Event::Compact),
    ("Stop", Host::Claude, Event::Finish),
    ("SessionEnd", Host::Claude, Event::Finish),
];

impl Host {
    pub const ALL: [Self; 2] = [Self::Cursor, Self::Claude];

    /// Cursor also runs hooks installed for Claude Code, but under its own names for the events,
    /// so the name alone tells the hosts apart.
    pub fn of_event(name: &str) -> Option<(Self, Event)> {
        EVENTS
            .iter()
            .find(|known| known.0 == name)
            .map(|&(_, host, event)| (host, event))
    }

    pub fn event_name(self, event: Event) -> &'static str {
        EVENTS
            .iter()
            .find(|known| (known.1, known.2) == (self, event))
            .map_or("", |known| known.0)
    }

    /// The word for this host in flags and files.
    pub fn key(self) -> &'static str {
        match self {
            Self::Cursor => "cursor",
            Self::Claude => "claude",
        }
    }

    /// The name that people know it by.
    pub fn title(self) -> &'static str {
        match self {
            Self::Cursor => "Cursor",
            Self::Claude => "Claude Code",
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.title())
    }
}
