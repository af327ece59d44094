//! Files whose modification time records when something last happened.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;

use super::clock::within;
use super::environment::Environment;
use super::files;
use super::paths::StampKind;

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

    /// Takes the turn that comes once every `seconds`.
    ///
    /// Of callers racing for it one wins, and none waits. Where the turn cannot be recorded no one
    /// wins, so nothing can run away.
    pub fn claim(&self, now: Timestamp, seconds: i64) -> bool {
        let is_recent = |time| within(time, now, seconds);
        if self.time().is_some_and(is_recent) {
            return false;
        }
        let Ok(file) = files::open_private(&self.0) else {
            return false;
        };
        if file.try_lock().is_err() {
            return false;
        }
        // A rival may have won between the first look and the lock.
        if file
            .metadata()
            .ok()
            .and_then(time_of)
            .is_some_and(is_recent)
        {
            return false;
        }
        let Ok(now) = now.try_into() else {
            return false;
        };
        file.set_len(1).is_ok() && file.set_modified(now).is_ok()
    }

    /// Keeps every claim from winning until the result is dropped or this process dies.
    ///
    /// Gives `None` if another process holds the stamp.
    pub fn hold(&self) -> Option<HeldStamp> {
        let file = files::open_private(&self.0).ok()?;
        // A claim locks the file too, but only for a moment.
        for _ in 0..20 {
            if file.try_lock().is_ok() {
                return Some(HeldStamp(file));
            }
            sleep(Duration::from_millis(5));
        }
        None
    }
}

/// When this is dropped, the next claim wins at once.
pub struct HeldStamp(File);

impl Drop for HeldStamp {
    fn drop(&mut self) {
        let _ = self.0.set_len(0);
        let _ = self.0.unlock();
    }
}

/// An empty file holds no time: it has been created or released, but not claimed.
fn time_of(metadata: fs::Metadata) -> Option<Timestamp> {
    if metadata.len() == 0 {
        return None;
    }
    metadata.modified().ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::clock::after;

    #[test]
    fn no_claim_wins_while_a_stamp_is_held_and_the_next_one_does() {
        let folder = tempfile::tempdir().unwrap();
        let stamp = Stamp::at(folder.path().join("stamp"));
        let now = Timestamp::now();
        assert!(stamp.claim(now, 5));
        assert!(!stamp.claim(now, 5));

        let held = stamp.hold().unwrap();
        assert!(!stamp.claim(after(now, 60), 5));
        assert!(stamp.hold().is_none());
        drop(held);
        assert!(stamp.claim(now, 5));
    }
}
