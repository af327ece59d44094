//! How the hook asks for fresh figures.
//!
//! It leaves one small file for the chat, and starts the account's worker unless that is running.
//! So any number of chats share one process, and none of them waits.

use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::key_of;
use crate::state::account::Account;
use crate::sys::background;
use crate::sys::clock::{MINUTE, within};
use crate::sys::environment::Environment;
use crate::sys::files;
use crate::sys::fingerprint::{fingerprint, is_fingerprint};
use crate::sys::paths::{OwnFolder, StampKind};
use crate::sys::stamp::Stamp;

/// How long a worker gets to start before another one is started.
pub const START_SECONDS: i64 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    account: String,
    pub chat_id: String,
    pub transcript: Option<PathBuf>,
    pub follow: Follow,
    asked_at: Timestamp,
}

/// For how long the worker keeps a chat's figures up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Follow {
    /// For a moment. Claude Code may write a turn's last lines after its hook has run.
    Briefly,
    /// For as long as a slow step can take. Neither host has an event for an interrupted turn, and
    /// Cursor's dashboard is late, yet the next prompt must be judged by what that turn cost.
    WhileWorking,
}

impl Request {
    pub fn new(env: &Environment, account: &Account, chat_id: &str, follow: Follow) -> Self {
        Self {
            account: key_of(account).into(),
            chat_id: chat_id.into(),
            transcript: None,
            follow,
            asked_at: env.now,
        }
    }

    /// Replaces the chat's last request. It writes in place, which is quicker than a rename; the
    /// worker passes over a half-written file and reads it in its next round.
    pub fn leave(&self, env: &Environment) -> io::Result<()> {
        let json = serde_json::to_vec(self)?;
        let mut file = files::open_private(&self.path(env))?;
        file.write_all(&json)?;
        file.set_len(json.len() as u64)
    }

    pub fn list(env: &Environment, account: &Account) -> Vec<Self> {
        let paths = files::list(&env.subfolder(OwnFolder::Requests), is_fingerprint);
        let requests = paths.iter().filter_map(|path| files::read_json(path));
        requests
            .filter(|request: &Self| request.account == key_of(account))
            .collect()
    }

    pub fn has_ended(&self, now: Timestamp) -> bool {
        let seconds = match self.follow {
            Follow::Briefly => 1,
            Follow::WhileWorking => 5 * MINUTE,
        };
        !within(self.asked_at, now, seconds)
    }

    /// Deletes the file, unless the chat has asked again since it was read.
    pub fn remove(&self, env: &Environment) -> anyhow::Result<()> {
        let path = self.path(env);
        if files::read_json(&path).as_ref() == Some(self) {
            files::remove(&path)?;
        }
        Ok(())
    }

    fn path(&self, env: &Environment) -> PathBuf {
        let name = fingerprint(&format!("{}{}", self.account, self.chat_id));
        env.subfolder(OwnFolder::Requests).join(name)
    }
}

/// An account's worker holds this stamp while it runs.
pub fn worker_stamp(env: &Environment, account: &Account) -> Stamp {
    Stamp::named(env, StampKind::Worker, &fingerprint(&key_of(account)))
}

/// Starts the account's worker, unless it is running or about to.
pub fn start_worker(env: &Environment, account: &Account) {
    if !worker_stamp(env, account).claim(env.now, START_SECONDS) {
        return;
    }
    match account {
        Account::Cursor => background::refresh(env, &[]),
        Account::Claude(folder) => {
            background::refresh(env, &["--claude".as_ref(), folder.as_ref()])
        }
    };
}
