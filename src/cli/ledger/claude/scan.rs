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

pub struct Part {
    /// An index into the files given to [`read`].
    pub file: usize,
    pub range: Range<u64>,
}

/// Reads each file from its offset on. Every file gives at least one piece.
pub fn read<E>(
    files: &[(&Transcript, u64)],
    mut take: impl FnMut(&Part, io::Result<Piece>) -> Result<(), E>,
) -> Result<(), E> {
    let bytes: u64 = files
        .iter()
        .map(|(file, offset)| file.metadata.len() - offset)
        .sum();
    let parts = cut(files, (bytes / 32).clamp(SMALL, LARGEST_PART));
    let read = |part: &Part, buffer: &mut _| files[part.file].0.read(part.range.clone(), buffer);
    if bytes <= SMALL {
        let mut buffer = Vec::new();
        return parts
            .iter()
            .try_for_each(|part| take(part, read(part, &mut buffer)));
    }
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = sync_channel(64);
        for _ in 0..thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST_THREADS)
        {
            let (sender, next, parts, read) = (sender.clone(), &next, &parts, &read);
            scope.spawn(move || {
                let mut buffer = Vec::new();
                let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut mine = turns.take_while(|&turn| turn < parts.len());
                // Sending fails only once the writer has given up.
                let _ = mine
                    .try_for_each(|turn| sender.send((turn, read(&parts[turn], &mut buffer))).ok());
            });
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (turn, piece) in receiver {
            early.insert(turn, piece);
            while let Some(piece) = early.remove(&due) {
                take(&parts[due], piece)?;
                due += 1;
            }
        }
        Ok(())
    })
}

fn cut(files: &[(&Transcript, u64)], length: u64) -> Vec<Part> {
    let parts = files
        .iter()
        .enumerate()
        .flat_map(|(file, &(transcript, offset))| {
            let size = transcript.metadata.len();
            let starts = (offset..size.max(offset + 1)).step_by(length as usize);
            starts.map(move |start| Part {
                file,
                range: start..size.min(start + length),
            })
        });
    parts.collect()
}
