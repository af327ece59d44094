//! Brings the ledger up to date with transcripts.

use std::fmt::Display;
use std::io;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::batch::Batches;
use super::bookmark::Bookmark;
use super::scan::{self, Part};
use crate::claude::transcripts::locate::{self, Listing};
use crate::claude::transcripts::{LINE_LIMIT, Piece, Transcript};
use crate::ledger::Ledger;

/// Told the bytes read so far and the bytes to read in all.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64);

/// What could not be counted in the transcripts that were looked at, in this run or an earlier one.
#[derive(Default, Serialize)]
pub struct Skipped {
    /// Lines that are cut off, damaged or not Claude Code's.
    #[serde(rename = "skipped_lines")]
    pub lines: u64,
    /// Each names a file and what is wrong with it.
    pub warnings: Vec<String>,
}

/// A transcript with something new in it.
struct Changed<'a> {
    transcript: &'a Transcript,
    bookmark: Bookmark,
    /// A piece could not be read. The file keeps its old bookmark, and is tried again next time.
    failed: bool,
}

impl Ledger {
    /// Takes in what is new in these transcripts. One that cannot be read does not stop the rest.
    pub fn sync(&mut self, listing: &Listing, progress: Progress) -> Result<Skipped> {
        let mut skipped = Skipped::default();
        for (path, cause) in &listing.unreadable {
            skipped.unreadable(path, cause);
        }
        let changed = self.attempt(|db| find_changed(db, &listing.transcripts, &mut skipped))?;
        if !changed.is_empty() {
            self.verify_once()?;
            self.attempt(|db| take_in(db, changed, &mut skipped, progress))?;
        }
        skipped.warnings.sort();
        skipped.warnings.dedup();
        Ok(skipped)
    }

    /// Takes in what is new in one session. This is quick enough to run after every step.
    ///
    /// Other sessions' files are looked at only the first time, in case this one is a fork.
    pub fn sync_session(&mut self, main: &Transcript) -> Result<Skipped> {
        let listing = match self.attempt(|db| Ok(Bookmark::load(db, main)?))? {
            Some(_) => locate::own_files(main),
            None => locate::session(main),
        };
        self.sync(&listing, &mut |_, _| {})
    }
}

fn find_changed<'a>(
    db: &Connection,
    transcripts: &'a [Transcript],
    skipped: &mut Skipped,
) -> Result<Vec<Changed<'a>>> {
    let mut changed = Vec::new();
    let _one_lock_for_all = db.unchecked_transaction()?;
    for transcript in transcripts {
        // Opening a pipe could wait forever.
        if !transcript.metadata.is_file() {
            skipped.unreadable(&transcript.path, "it is not a regular file");
            continue;
        }
        let bookmark = Bookmark::load(db, transcript)?.unwrap_or_default();
        if bookmark.is_current(transcript) {
            skipped.note(transcript, &bookmark);
            continue;
        }
        match bookmark.resume(transcript) {
            Ok(bookmark) => changed.push(Changed {
                transcript,
                bookmark,
                failed: false,
            }),
            Err(cause) => skipped.unreadable(&transcript.path, cause),
        }
    }
    Ok(changed)
}

fn take_in(
    db: &Connection,
    mut changed: Vec<Changed>,
    skipped: &mut Skipped,
    progress: Progress,
) -> Result<()> {
    let unread = changed
        .iter()
        .map(|file| (file.transcript, file.bookmark.offset()));
    let parts = scan::cut(unread.collect());
    let total = parts.iter().map(Part::length).sum();
    let mut done = 0;
    let mut batches = Batches::new(db);
    scan::read(&parts, |part, piece| {
        done += part.length();
        progress(done, total);
        let file = &mut changed[part.file];
        if file.failed {
            return Ok(());
        }
        match piece.and_then(|piece| file.advance(piece, part)) {
            Ok(piece) if part.is_last() => {
                skipped.note(file.transcript, &file.bookmark);
                batches.add(file.transcript, piece, Some(&file.bookmark))
            }
            Ok(piece) => batches.add(file.transcript, piece, None),
            Err(cause) => {
                skipped.unreadable(&file.transcript.path, cause);
                file.failed = true;
                Ok(())
            }
        }
    })?;
    batches.save()
}

impl Changed<'_> {
    /// Moves the bookmark past a piece, and gives the piece back.
    fn advance(&mut self, piece: Piece, part: &Part) -> io::Result<Piece> {
        self.bookmark.advance(&piece);
        if part.is_last() {
            self.bookmark.seal(self.transcript)?;
        }
        Ok(piece)
    }
}

impl Skipped {
    fn unreadable(&mut self, path: &Path, cause: impl Display) {
        let path = path.display();
        let warning = format!("could not read {path}, so it is left out: {cause}");
        self.warnings.push(warning);
    }

    fn note(&mut self, transcript: &Transcript, bookmark: &Bookmark) {
        self.lines += bookmark.skipped_lines();
        if bookmark.oversized {
            let path = transcript.path.display();
            let limit = LINE_LIMIT >> 20;
            let warning = format!("skipped a line of {path} that is past the limit of {limit} MB");
            self.warnings.push(warning);
        }
    }
}
