//! The programs that run our hook.
//!
//! All that differs between them in the hook is in `cursor.rs` and `claude.rs`: their folders,
//! their events, what their payloads mean, and the shape of a reply.

pub mod claude;
pub mod cursor;
mod event;
mod payload;
mod reply;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::event::{Event, HostEvent, Installed};
pub use self::payload::{Message, Payload, Setter};
pub use self::reply::Reply;
use crate::sys::environment::Environment;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(ascii_case_insensitive)]
pub enum Host {
    Cursor,
    Claude,
}

impl Host {
    pub const ALL: [Self; 2] = [Self::Cursor, Self::Claude];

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

    /// The events that the hook answers. The installer reads this same list.
    pub fn events(self) -> &'static [HostEvent] {
        match self {
            Self::Cursor => cursor::EVENTS,
            Self::Claude => claude::EVENTS,
        }
    }

    /// The host's name for an event, or nothing if it has no such event.
    pub fn event_name(self, event: Event) -> &'static str {
        let found = self.events().iter().find(|known| known.event == event);
        found.map_or("", |known| known.name)
    }

    /// Whether a reply can show text to the user without sending it to the model.
    pub fn can_tell_the_user(self) -> bool {
        match self {
            Self::Cursor => false,
            Self::Claude => true,
        }
    }

    /// Whether text that is sent as a chat starts is sure to reach the model.
    pub fn start_text_is_sure(self) -> bool {
        match self {
            // Cursor does not wait for that event, and has at times lost its text.
            Self::Cursor => false,
            Self::Claude => true,
        }
    }

    /// What a payload means, or `None` if it is no event that we answer.
    ///
    /// The event's name tells the hosts apart. Cursor also runs hooks that were installed for
    /// Claude Code, but it sends them its own names.
    pub fn read_event<'a>(env: &'a Environment, payload: &'a Payload) -> Option<Message<'a>> {
        let name = payload.event_name.as_deref()?;
        Self::ALL.into_iter().find_map(|host| {
            let known = host.events().iter().find(|known| known.name == name)?;
            Some(match host {
                Self::Cursor => cursor::read(known, payload),
                Self::Claude => claude::read(known, payload, env),
            })
        })
    }

    /// A reply in the shape that this host reads.
    pub fn encode(self, reply: &Reply, message: &Message) -> Value {
        match self {
            Self::Cursor => cursor::encode(reply, message),
            Self::Claude => claude::encode(reply, message),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.title())
    }
}
