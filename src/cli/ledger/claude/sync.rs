//! Brings the ledger up to date with transcripts.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use rusqlite::{Connection, Transaction};
use serde::Serialize;

use super::bookmark::Bookmark;
use super::calls::Calls;
use super::scan;
use crate::claude::transcripts::locate::Listing;
use crate::claude::transcripts::{LINE_LIMIT, Piece, SessionFacts, Transcript};
use crate::cost::Id;
use crate::ledger::{Ledger, begin, verify};

/// A long scan saves this often, so that a kill wastes little.
const SAVE_EVERY: Duration = Duration::from_secs(3);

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

impl Ledger {
    /// Takes in what is new in these transcripts. One that cannot be read does not stop the rest.
    pub fn sync(&mut self, listing: &Listing, progress: Progress) -> Result<Skipped> {
        self.attempt(|db| {
            let mut skipped = Skipped::default();
            listing
                .unreadable
                .iter()
                .for_each(|(path, cause)| skipped.unreadable(path, cause));
            let changed = find_changed(db, &listing.transcripts, &mut skipped)?;
            if !changed.is_empty() {
                // One session is synced after every turn, which is too often for this.
                if listing.is_everything {
                    verify(db)?;
                }
                take_in(db, changed, &mut skipped, progress)?;
            }
            skipped.warnings.sort();
            Ok(skipped)
        })
    }
}

fn find_changed<'a>(
    db: &Connection,
    transcripts: &'a [Transcript],
    skipped: &mut Skipped,
) -> Result<Vec<(&'a Transcript, Bookmark)>> {
    let mut changed = Vec::new();
    let _one_lock_for_all = db.unchecked_transaction()?;
    for transcript in transcripts {
        let bookmark = Bookmark::load(db, transcript)?;
        if !transcript.metadata.is_file() {
            // Opening a pipe could wait forever.
            skipped.unreadable(&transcript.path, "it is not a regular file");
        } else if bookmark.is_current(transcript) {
            skipped.note(transcript, &bookmark);
        } else {
            match bookmark.resume(transcript) {
                Ok(bookmark) => changed.push((transcript, bookmark)),
                Err(cause) => skipped.unreadable(&transcript.path, cause),
            }
        }
    }
    Ok(changed)
}

fn take_in(
    db: &Connection,
    changed: Vec<(&Transcript, Bookmark)>,
    skipped: &mut Skipped,
    progress: Progress,
) -> Result<()> {
    let files: Vec<_> = changed
        .iter()
        .map(|(file, bookmark)| (*file, bookmark.offset))
        .collect();
    let mut bookmarks: Vec<_> = changed
        .into_iter()
        .map(|(_, bookmark)| Some(bookmark))
        .collect();
    let total = files
        .iter()
        .map(|(file, offset)| file.metadata.len() - offset)
        .sum();
    let (mut batch, mut done) = (None, 0);
    scan::read(&files, |part, piece| -> Result<()> {
        done += part.range.end - part.range.start;
        progress(done, total);
        let (transcript, slot) = (files[part.file].0, &mut bookmarks[part.file]);
        // After a failed piece the file keeps its old bookmark, and is tried again next time.
        let Some(mut bookmark) = slot.take() else {
            return Ok(());
        };
        let last = part.range.end == transcript.metadata.len();
        let piece = piece.and_then(|piece| {
            bookmark.advance(&piece);
            if last {
                bookmark.seal(transcript).and(Ok(piece))
            } else {
                Ok(piece)
            }
        });
        let piece = match piece {
            Ok(piece) => piece,
            Err(cause) => {
                skipped.unreadable(&transcript.path, cause);
                return Ok(());
            }
        };
        let mut open = batch.take().map_or_else(|| Batch::new(db), Ok)?;
        open.add(piece)?;
        if last {
            bookmark.save(db, transcript)?;
            skipped.note(transcript, &bookmark);
        }
        *slot = Some(bookmark);
        if open.started.elapsed() > SAVE_EVERY {
            return open.commit();
        }
        batch = Some(open);
        Ok(())
    })?;
    batch.map_or(Ok(()), Batch::commit)
}

/// Calls, totals and bookmarks that are saved together or not at all.
struct Batch<'a> {
    calls: Calls<'a>,
    change: Transaction<'a>,
    started: Instant,
}

impl<'a> Batch<'a> {
    fn new(db: &'a Connection) -> Result<Self> {
        let change = begin(db)?;
        Ok(Self {
            calls: Calls::new(db)?,
            change,
            started: Instant::now(),
        })
    }

    fn add(&mut self, piece: Piece) -> Result<()> {
        let mut add_name = self
            .change
            .prepare_cached("INSERT OR IGNORE INTO names VALUES (?, ?)")?;
        for name in piece.names {
            add_name.execute(name)?;
        }
        for (id, facts) in piece.sessions {
            add_session(&self.change, id, facts)?;
        }
        Ok(piece
            .calls
            .into_iter()
            .try_for_each(|call| self.calls.add(call))?)
    }

    fn commit(self) -> Result<()> {
        self.calls.finish()?;
        Ok(self.change.commit()?)
    }
}

fn add_session(db: &Connection, id: Id, facts: SessionFacts) -> Result<()> {
    let (rank, project) = facts.project.unzip();
    db.prepare_cached(
        "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET \
         project = iif(project IS NULL OR (?3, ?2) < (project_rank, project), ?2, project), \
         project_rank = coalesce(min(project_rank, ?3), project_rank, ?3), \
         started = coalesce(min(started, ?4), started, ?4), \
         ended = coalesce(max(ended, ?5), ended, ?5)",
    )?
    .execute((id, project, rank, facts.started, facts.ended))?;
    Ok(())
}

impl Skipped {
    fn unreadable(&mut self, path: &Path, cause: impl std::fmt::Display) {
        self.warnings.push(format!(
            "could not read {}, so it is left out: {cause}",
            path.display()
        ));
    }

    fn note(&mut self, transcript: &Transcript, bookmark: &Bookmark) {
        self.lines += bookmark.skipped_lines();
        if bookmark.oversized {
            let (path, limit) = (transcript.path.display(), LINE_LIMIT >> 20);
            self.warnings.push(format!(
                "skipped a line of {path} that is past the limit of {limit} MB"
            ));
        }
    }
}
