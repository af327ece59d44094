//! How far a transcript has been read, and whether it is still the same file.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::time::UNIX_EPOCH;

use cursor_usage::units::money::Usd;
use rusqlite::{Connection, OptionalExtension, Result, params};

use crate::claude::transcripts::{Piece, Transcript};
use crate::cost::Id;

/// Bytes compared at each end of what has been read.
const SAMPLE: u64 = 4096;

#[derive(Default)]
pub struct Bookmark {
    stamp: Id,
    size: i64,
    /// The start of the first line without a line break, which is read again next time.
    pub offset: u64,
    fingerprint: Id,
    damaged: u32,
    torn: bool,
    pub oversized: bool,
    pub session: Option<Id>,
    pub host_total: Option<Usd>,
}

impl Bookmark {
    pub fn load(db: &Connection, transcript: &Transcript) -> Result<Self> {
        let mut select = db.prepare_cached("SELECT * FROM files WHERE id = ?")?;
        let found = select.query_row([id(transcript)], |row| {
            Ok(Self {
                stamp: row.get(1)?,
                size: row.get(2)?,
                offset: row.get::<_, i64>(3)? as u64,
                fingerprint: row.get(4)?,
                damaged: row.get(5)?,
                torn: row.get(6)?,
                oversized: row.get(7)?,
                session: row.get(8)?,
                host_total: row.get::<_, Option<_>>(9)?.map(Usd::from_nanos),
            })
        });
        Ok(found.optional()?.unwrap_or_default())
    }

    pub fn save(&self, db: &Connection, transcript: &Transcript) -> Result<()> {
        db.prepare_cached("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![
                id(transcript),
                self.stamp,
                self.size,
                self.offset as i64,
                self.fingerprint,
                self.damaged,
                self.torn,
                self.oversized,
                self.session,
                self.host_total.map(Usd::nanos),
            ])?;
        Ok(())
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
        let grew = self.offset > 0
            && size > self.size
            && self.fingerprint == fingerprint(transcript, self.offset)?;
        let kept = if grew { self } else { Self::default() };
        Ok(Self {
            stamp: stamp(&transcript.metadata),
            size,
            torn: false,
            ..kept
        })
    }

    /// Moves past the next piece of the file.
    pub fn advance(&mut self, piece: &Piece) {
        self.offset = piece.end.unwrap_or(self.offset);
        self.damaged = self.damaged.saturating_add(piece.damaged);
        self.torn |= piece.torn;
        self.oversized |= piece.oversized;
        self.session = self
            .session
            .filter(|_| !piece.session_names_file)
            .or(piece.session);
        self.host_total = piece.host_total.or(self.host_total);
    }

    /// Notes what the file looks like up to here, once all its pieces are in.
    pub fn seal(&mut self, transcript: &Transcript) -> io::Result<()> {
        self.fingerprint = fingerprint(transcript, self.offset)?;
        // If it changed meanwhile in any way but growing, that sample may not be of what was read.
        let now = transcript.path.metadata()?;
        if stamp(&now) != self.stamp && now.len() <= transcript.metadata.len() {
            self.offset = 0;
        }
        Ok(())
    }
}

fn id(transcript: &Transcript) -> Id {
    Id::of(transcript.path.as_os_str().as_encoded_bytes())
}

/// The file's number and its time of change, which no program can set back.
#[cfg(unix)]
fn inode(metadata: &Metadata) -> (i64, [i64; 2]) {
    use std::os::unix::fs::MetadataExt;
    (
        metadata.ino() as i64,
        [metadata.ctime(), metadata.ctime_nsec()],
    )
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> (i64, [i64; 2]) {
    Default::default()
}

fn stamp(metadata: &Metadata) -> Id {
    let modified = metadata
        .modified()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let modified = modified.unwrap_or_default().as_nanos() as i64;
    let (number, [seconds, nanoseconds]) = inode(metadata);
    let parts = [
        metadata.len() as i64,
        modified,
        number,
        seconds,
        nanoseconds,
    ];
    Id::of(parts.map(i64::to_le_bytes).as_flattened())
}

fn fingerprint(transcript: &Transcript, offset: u64) -> io::Result<Id> {
    let mut file = File::open(&transcript.path)?;
    let sample = &mut [0; SAMPLE as usize][..offset.min(SAMPLE) as usize];
    let mut hash = Id(inode(&transcript.metadata).0);
    for start in [0, offset.saturating_sub(SAMPLE)] {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(sample)?;
        hash = hash.and(sample);
    }
    Ok(hash)
}
