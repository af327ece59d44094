//! Files whose modification time records when something last happened.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::clock::within;
use super::environment::Environment;
use super::files;
use crate::sys::paths::StampKind;

pub struct Stamp(PathBuf);

impl Stamp {
    pub fn named(env: &Environment, kind: StampKind, detail: &str) -> Self {
        Self(env.stamp_file(kind, detail))
    }

    pub fn at(path: impl AsRef<Path>) -> Self {
        Self(path.as_ref().to_owned())
    }

    pub fn time(&self) -> Option<Timestamp> {
        time_of(fs::metadata(&self.0).ok()?)
    }

    /// Lets the next claim win at once.
    pub fn clear(&self) {
        let _ = fs::remove_file(&self.0);
    }

    /// Takes the turn that comes once every `seconds`. Of callers racing for it one wins, and none
    /// waits. Where the turn cannot be recorded no one wins, so nothing can run away.
    pub fn claim(&self, now: Timestamp, seconds: i64) -> bool {
        let taken = |time: Option<Timestamp>| time.is_some_and(|time| within(time, now, seconds));
        let claim = |file: File| {
            file.try_lock().ok()?;
            if taken(time_of(file.metadata().ok()?)) {
                return None;
            }
            file.set_len(1)
                .and(file.set_modified(now.try_into().ok()?))
                .ok()
        };
        !taken(self.time()) && files::open_private(&self.0).ok().and_then(claim).is_some()
    }
}

/// An empty file has been created by a racing caller but not yet claimed.
fn time_of(metadata: fs::Metadata) -> Option<Timestamp> {
    metadata
        .modified()
        .ok()
        .filter(|_| metadata.len() > 0)?
        .try_into()
        .ok()
}
