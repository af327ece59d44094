//! Lists the transcripts in folders. With nothing new to read, this is most of a report's time.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, thread};

use walkdir::{DirEntry, WalkDir};

use super::Transcript;
use crate::sys::threads::joined;

/// In a `projects` folder, sessions' files and folders are this far down.
const SESSION_DEPTH: usize = 2;
/// A thread is worth starting for this many of them.
const ENTRIES_PER_THREAD: usize = 100;
const MOST_THREADS: usize = 4;

type Account = Option<Arc<Path>>;

#[derive(Default)]
pub struct Listing {
    pub transcripts: Vec<Transcript>,
    /// Files and folders that could not be read, each with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
}

impl Listing {
    /// Adds the transcripts at any depth in a folder, as those of this account.
    pub(super) fn add_all(&mut self, folder: &Path, account: &Account) {
        let entries = self.entries(folder, SESSION_DEPTH);
        let list = |entries: &[DirEntry]| {
            let mut listing = Self::default();
            for entry in entries {
                if entry.depth() == SESSION_DEPTH && entry.file_type().is_dir() {
                    listing.add_to_depth(entry.path(), usize::MAX, account);
                } else {
                    listing.add(entry, account);
                }
            }
            listing
        };
        let threads = (entries.len() / ENTRIES_PER_THREAD).clamp(1, MOST_THREADS);
        let mut shares = entries.chunks(entries.len().div_ceil(threads).max(1));
        let own_share = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let others: Vec<_> = shares.map(|share| scope.spawn(|| list(share))).collect();
            self.append(list(own_share));
            for other in others {
                self.append(joined(other));
            }
        });
    }

    /// Adds the transcripts that are at most so far down in a folder.
    pub(super) fn add_to_depth(&mut self, folder: &Path, depth: usize, account: &Account) {
        for entry in self.entries(folder, depth) {
            self.add(&entry, account);
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        self.transcripts.extend(other.transcripts);
        self.unreadable.extend(other.unreadable);
    }

    /// All that can be read in a folder.
    fn entries(&mut self, folder: &Path, depth: usize) -> Vec<DirEntry> {
        let mut entries = Vec::new();
        for entry in WalkDir::new(folder).max_depth(depth).follow_links(true) {
            match entry {
                Ok(entry) => entries.push(entry),
                // A loop of links has no cause, and leads only to what has been seen.
                Err(error) => {
                    if let Some((path, cause)) = error.path().zip(error.io_error()) {
                        self.fail(path, cause);
                    }
                }
            }
        }
        entries
    }

    /// Adds an entry if it is a transcript.
    fn add(&mut self, entry: &DirEntry, account: &Account) {
        if entry.file_type().is_dir() || !is_jsonl(entry.path()) {
            return;
        }
        // On Windows the walk's own metadata lags behind a file that is being written.
        match fs::metadata(entry.path()) {
            Ok(metadata) => self.transcripts.push(Transcript {
                path: entry.path().to_owned(),
                metadata,
                account: account.clone(),
            }),
            Err(cause) => self.fail(entry.path(), &cause),
        }
    }

    /// Notes a failure. What is simply not there is none, unless a link promised a transcript.
    fn fail(&mut self, path: &Path, cause: &io::Error) {
        let is_broken_link = path.is_symlink() && is_jsonl(path);
        if cause.kind() != ErrorKind::NotFound || is_broken_link {
            self.unreadable.push((path.to_owned(), cause.to_string()));
        }
    }
}

fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "jsonl")
}
