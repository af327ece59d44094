//! Reads parts of transcripts on every core, and hands the pieces over in order.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread;

use crate::claude::transcripts::{Piece, Transcript};

/// Below this, starting threads takes longer than reading.
const SMALL: u64 = 512 << 10;
const LARGEST_PART: u64 = 4 << 20;
/// More readers than this only wait for the one writer.
const MOST_THREADS: usize = 8;
/// How many pieces may wait for the writer.
const BACKLOG: usize = 64;

/// Some bytes of a file. Its piece holds the lines that start in them.
pub struct Part<'a> {
    /// The file's place in the list that was given to [`cut`].
    pub file: usize,
    transcript: &'a Transcript,
    range: Range<u64>,
}

impl Part<'_> {
    pub fn length(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn is_last(&self) -> bool {
        self.range.end == self.transcript.metadata.len()
    }

    fn read(&self, buffer: &mut Vec<u8>) -> io::Result<Piece> {
        self.transcript.read(self.range.clone(), buffer)
    }
}

/// Cuts each file into parts, from an offset on. Even an empty file gives one.
pub fn cut(files: Vec<(&Transcript, u64)>) -> Vec<Part<'_>> {
    let unread = files
        .iter()
        .map(|(file, offset)| file.metadata.len() - offset);
    let length = (unread.sum::<u64>() / 32).clamp(SMALL, LARGEST_PART);
    let mut parts = Vec::new();
    for (file, (transcript, offset)) in files.into_iter().enumerate() {
        let size = transcript.metadata.len();
        for start in (offset..size.max(offset + 1)).step_by(length as usize) {
            parts.push(Part {
                file,
                transcript,
                range: start..size.min(start + length),
            });
        }
    }
    parts
}

/// Reads the parts, and gives each piece to `take` on this thread.
pub fn read<E>(
    parts: &[Part],
    mut take: impl FnMut(&Part, io::Result<Piece>) -> Result<(), E>,
) -> Result<(), E> {
    if parts.iter().map(Part::length).sum::<u64>() <= SMALL {
        let mut buffer = Vec::new();
        return parts
            .iter()
            .try_for_each(|part| take(part, part.read(&mut buffer)));
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = sync_channel(BACKLOG);
        for _ in 0..cores.min(MOST_THREADS) {
            let sender = sender.clone();
            scope.spawn(move || {
                let mut buffer = Vec::new();
                loop {
                    let place = next.fetch_add(1, Ordering::Relaxed);
                    let Some(part) = parts.get(place) else { break };
                    // Sending fails only once the writer has given up.
                    if sender.send((place, part.read(&mut buffer))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        let mut early = BTreeMap::new();
        let mut due = 0;
        for (place, piece) in receiver {
            early.insert(place, piece);
            while let Some(piece) = early.remove(&due) {
                take(&parts[due], piece)?;
                due += 1;
            }
        }
        Ok(())
    })
}
