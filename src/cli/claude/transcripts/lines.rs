//! Cuts part of a file into lines, holding no more than a block or one line in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use memchr::{memchr, memchr_iter};

pub const LINE_LIMIT: u64 = 256 << 20;
/// Small enough to stay in the processor's cache between being read and being parsed.
const BLOCK: u64 = 128 << 10;

pub struct Found<'a> {
    pub start: u64,
    /// `None` for a line past the limit, which is never loaded.
    pub text: Option<&'a [u8]>,
    /// Where the next line starts, unless the file ends without a line break.
    pub next: Option<u64>,
}

/// Visits each line that starts in `range`, as if the file ended at `size`.
pub fn each(
    file: File,
    range: Range<u64>,
    size: u64,
    buffer: &mut Vec<u8>,
    mut visit: impl FnMut(Found),
) -> io::Result<()> {
    let mut source = Source { file, buffer };
    let mut at = match range.start {
        0 => 0,
        start => source
            .find_break(start - 1..range.end)?
            .map_or(range.end, |found| found + 1),
    };
    while at < range.end {
        let base = at;
        let block = source.load(base..size.min(base + BLOCK))?;
        for found in memchr_iter(b'\n', block) {
            let next = base + found as u64 + 1;
            visit(Found {
                start: at,
                text: Some(&block[(at - base) as usize..found]),
                next: Some(next),
            });
            at = next;
            if at >= range.end {
                break;
            }
        }
        if at == base {
            // Longer than a block, or the last line. Measure it before loading it.
            let searched = base + block.len() as u64;
            let found = source.find_break(searched..size)?;
            let end = found.unwrap_or(size);
            let text = (end - at <= LINE_LIMIT)
                .then(|| source.load(at..end))
                .transpose()?;
            visit(Found {
                start: at,
                text,
                next: found.map(|found| found + 1),
            });
            at = end + 1;
        }
    }
    // One huge line should not weigh on the rest of the scan.
    if buffer.len() as u64 > 64 * BLOCK {
        *buffer = Vec::new();
    }
    Ok(())
}

struct Source<'a> {
    file: File,
    buffer: &'a mut Vec<u8>,
}

impl Source<'_> {
    fn load(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        let length = (range.end - range.start) as usize;
        if self.buffer.len() < length {
            *self.buffer = vec![0; length];
        }
        self.file.seek(SeekFrom::Start(range.start))?;
        self.file.read_exact(&mut self.buffer[..length])?;
        Ok(&self.buffer[..length])
    }

    fn find_break(&mut self, range: Range<u64>) -> io::Result<Option<u64>> {
        for start in range.clone().step_by(BLOCK as usize) {
            if let Some(found) = memchr(b'\n', self.load(start..range.end.min(start + BLOCK))?) {
                return Ok(Some(start + found as u64));
            }
        }
        Ok(None)
    }
}
