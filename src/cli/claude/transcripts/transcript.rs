//! One transcript file, and whose it is.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use cursor_usage::hosts::claude::account_of_transcript;

/// `subagents` is at most this far above a file, as in `subagents/workflows/<id>/<agent>.jsonl`.
const SUBAGENT_DEPTH: usize = 5;

#[derive(Clone)]
pub struct Transcript {
    pub path: PathBuf,
    pub metadata: Metadata,
    /// The configuration folder that it was found through, if any.
    pub account: Option<Arc<Path>>,
}

impl Transcript {
    /// The transcript at a path that Claude Code or the user gave.
    pub fn at(path: &Path) -> io::Result<Self> {
        // The account comes before links are followed, since two may share one `projects` folder.
        let account = account_of_transcript(&std::path::absolute(path)?);
        Ok(Self {
            metadata: fs::metadata(path)?,
            path: resolved(path),
            account: account.map(Arc::from),
        })
    }

    /// The session that the path names, for lines that name none.
    pub fn session_by_path(&self) -> String {
        let mut above = self.path.ancestors().take(SUBAGENT_DEPTH);
        let subagents = above.find(|folder| folder.ends_with("subagents"));
        let name = match subagents.and_then(Path::parent) {
            Some(session_folder) => session_folder.file_name(),
            None => self.path.file_stem(),
        };
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// When the file was made, in Unix microseconds, and at least 1.
    pub fn born(&self) -> i64 {
        // A copy keeps only its time of change, which is then the earlier.
        let times = [self.metadata.created(), self.metadata.modified()];
        let earliest = times.into_iter().flatten().min();
        let since_epoch = earliest.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        since_epoch.map_or(1, |time| (time.as_micros() as i64).max(1))
    }

    pub(super) fn is_of_subagent(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(b"agent-")
    }
}

/// One spelling for each file, so that the ledger knows it again.
pub fn resolved(path: &Path) -> PathBuf {
    // On Windows `canonicalize` gives a `\\?\` path, which Claude Code never sees.
    if cfg!(unix)
        && let Ok(resolved) = path.canonicalize()
    {
        return resolved;
    }
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
