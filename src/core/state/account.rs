//! Whose limits and spend are meant.

use std::path::{Path, PathBuf};

use crate::hosts::{Host, claude};
use crate::sys::environment::Environment;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Account {
    /// Whoever is signed in. The cached plan says who that is.
    Cursor,
    /// A configuration folder.
    Claude(PathBuf),
}

impl Account {
    /// The account that a new chat in this host would use.
    pub fn in_force(env: &Environment, host: Host) -> Self {
        Self::of_chat(env, host, None)
    }

    /// The account of a chat. Where it has a transcript, the transcript's place shows that.
    pub fn of_chat(env: &Environment, host: Host, transcript: Option<&Path>) -> Self {
        match host {
            Host::Cursor => Self::Cursor,
            Host::Claude => {
                let folder = transcript.and_then(claude::account_of_transcript);
                Self::Claude(folder.unwrap_or_else(|| claude::config_folders(env).swap_remove(0)))
            }
        }
    }

    pub fn host(&self) -> Host {
        match self {
            Self::Cursor => Host::Cursor,
            Self::Claude(_) => Host::Claude,
        }
    }
}
