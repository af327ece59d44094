//! How far a transcript has been read, and whether it is still the same file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use cursor_usage::units::money::Usd;
use rusqlite::{Connection, OptionalExtension, Result};

use crate::claude::transcripts::{Piece, Transcript};
use crate::cost::Id;
use crate::ledger::row::{row, sql};
use crate::ledger::stamp::{file_number, stamp};

/// Bytes compared at each end of what has been read.
const SAMPLE: u64 = 4096;

row! {
    #[derive(Default)]
    pub struct Bookmark {
        /// Of the file's path and account. A file that two accounts share is read for each.
        id: Id,
        stamp: Id,
        size: i64,
        /// The start of the first line without a line break, which is read again next time.
        offset: i64,
        /// Of the first and the last bytes before `offset`.
        fingerprint: Id,
        damaged: u32,
        torn: bool,
        pub oversized: bool,
        pub session: Option<Id>,
        /// Claude Code's own total, in nano-dollars.
        pub host_total: Option<i64>,
    }
}

impl Bookmark {
    /// `None` for a file that has never been read.
    pub fn load(db: &Connection, transcript: &Transcript) -> Result<Option<Self>> {
        let query = sql!("SELECT {} FROM bookmarks WHERE id = ?", Bookmark::COLUMNS);
        let mut select = db.prepare_cached(query)?;
        select.query_row([id(transcript)], Self::read).optional()
    }

    pub fn save(&self, db: &Connection) -> Result<()> {
        let replace = sql!("REPLACE INTO bookmarks {}", Bookmark::VALUES);
        self.write(&mut *db.prepare_cached(replace)?)?;
        Ok(())
    }

    pub fn offset(&self) -> u64 {
        self.offset as u64
    }

    pub fn skipped_lines(&self) -> u64 {
        u64::from(self.damaged) + u64::from(self.torn)
    }

    pub fn is_current(&self, transcript: &Transcript) -> bool {
        self.stamp == stamp(&transcript.metadata)
    }

    /// Where to go on in a file that has changed: from here if it only grew, else from its start.
    pub fn resume(self, transcript: &Transcript) -> io::Result<Self> {
        let size = transcript.metadata.len() as i64;
        let only_grew = self.offset > 0
            && size > self.size
            && self.fingerprint == fingerprint(transcript, self.offset())?;
        let kept = if only_grew { self } else { Self::default() };
        Ok(Self {
            id: id(transcript),
            stamp: stamp(&transcript.metadata),
            size,
            torn: false,
            ..kept
        })
    }

    /// Moves past the next piece of the file.
    pub fn advance(&mut self, piece: &Piece) {
        if let Some(end) = piece.end {
            self.offset = end as i64;
        }
        self.damaged = self.damaged.saturating_add(piece.damaged);
        self.torn |= piece.torn;
        self.oversized |= piece.oversized;
        if piece.session_names_file || self.session.is_none() {
            self.session = piece.session;
        }
        self.host_total = piece.host_total.map(Usd::nanos).or(self.host_total);
    }

    /// Notes what the file looks like up to here, once all its pieces are in.
    pub fn seal(&mut self, transcript: &Transcript) -> io::Result<()> {
        self.fingerprint = fingerprint(transcript, self.offset())?;
        // If it changed meanwhile in any way but growing, that sample may not be of what was read.
        let now = transcript.path.metadata()?;
        if stamp(&now) != self.stamp && now.len() <= transcript.metadata.len() {
            self.offset = 0;
        }
        Ok(())
    }
}

fn id(transcript: &Transcript) -> Id {
    let path = Id::of(transcript.path.as_os_str().as_encoded_bytes());
    match &transcript.account {
        Some(account) => path.and(account.as_os_str().as_encoded_bytes()),
        None => path,
    }
}

fn fingerprint(transcript: &Transcript, offset: u64) -> io::Result<Id> {
    let mut file = File::open(&transcript.path)?;
    let sample = &mut [0; SAMPLE as usize][..offset.min(SAMPLE) as usize];
    let mut hash = Id(file_number(&transcript.metadata) as i64);
    for start in [0, offset.saturating_sub(SAMPLE)] {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(sample)?;
        hash = hash.and(sample);
    }
    Ok(hash)
}
