//! Cuts part of a file into lines, holding no more than a block and one line in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use memchr::{memchr, memchr_iter};

pub const LINE_LIMIT: u64 = 256 << 20;
/// Small enough to stay in the processor's cache between being read and being parsed.
const BLOCK: u64 = 128 << 10;
/// A longer line is measured before it is loaded, so that one past the limit never is.
const LONG_LINE: usize = 2 << 20;

pub struct Found<'a> {
    pub start: u64,
    /// `None` for a line past the limit.
    pub text: Option<&'a [u8]>,
    /// Where the next line starts, unless the file ends without a line break.
    pub next: Option<u64>,
}

/// A file that is read as if it ended at `size`, since it may be growing.
struct Source {
    file: File,
    size: u64,
}

/// Visits each line that starts in `range`, as if the file ended at `size`.
pub fn each(
    file: File,
    range: Range<u64>,
    size: u64,
    buffer: &mut Vec<u8>,
    mut visit: impl FnMut(Found),
) -> io::Result<()> {
    let mut source = Source { file, size };
    // Where the next line starts in the file.
    let mut start = match range.start {
        0 => 0,
        later => source
            .line_after(later - 1..range.end)?
            .unwrap_or(range.end),
    };
    // The bytes of that line which the buffer already has.
    let mut held = 0..0;
    while start < range.end {
        let unread = start + held.len() as u64;
        if unread == size || held.len() > LONG_LINE {
            start = source.visit_long_line(start, unread, &mut visit)?;
            held = 0..0;
            continue;
        }
        held = make_room(buffer, held, start);
        let fresh = held.end..held.end + BLOCK.min(size - unread) as usize;
        source.read_at(unread, &mut buffer[fresh.clone()])?;
        held.end = fresh.end;
        for found in memchr_iter(b'\n', &buffer[fresh.clone()]) {
            let text = &buffer[held.start..fresh.start + found];
            let next = start + text.len() as u64 + 1;
            visit(Found {
                start,
                text: Some(text),
                next: Some(next),
            });
            held.start += text.len() + 1;
            start = next;
            if start >= range.end {
                break;
            }
        }
    }
    Ok(())
}

/// Moves the held bytes to the front of the buffer, with room for a block after them.
///
/// The system copies a file a quarter faster if each byte keeps its place within a cache line.
fn make_room(buffer: &mut Vec<u8>, held: Range<usize>, offset_in_file: u64) -> Range<usize> {
    const CACHE_LINE: usize = 64;
    let needed = CACHE_LINE + held.len() + BLOCK as usize;
    if buffer.len() < needed {
        buffer.resize(needed, 0);
    }
    let front = (offset_in_file as usize).wrapping_sub(buffer.as_ptr().addr()) % CACHE_LINE;
    if held.start != front {
        buffer.copy_within(held.clone(), front);
    }
    front..front + held.len()
}

impl Source {
    /// Visits a line that is very long or has no line break, and gives the start of the next.
    fn visit_long_line(
        &mut self,
        start: u64,
        searched: u64,
        visit: &mut impl FnMut(Found),
    ) -> io::Result<u64> {
        let next = self.line_after(searched..self.size)?;
        let length = next.map_or(self.size, |next| next - 1) - start;
        let mut text = None;
        if length <= LINE_LIMIT {
            self.read_at(start, text.insert(vec![0; length as usize]))?;
        }
        visit(Found {
            start,
            text: text.as_deref(),
            next,
        });
        Ok(next.unwrap_or(self.size))
    }

    /// The place after the first line break in the range.
    fn line_after(&mut self, range: Range<u64>) -> io::Result<Option<u64>> {
        const STEP: usize = 16 << 10;
        let mut bytes = [0; STEP];
        for start in range.clone().step_by(STEP) {
            let length = (range.end - start).min(STEP as u64);
            let bytes = &mut bytes[..length as usize];
            self.read_at(start, bytes)?;
            if let Some(found) = memchr(b'\n', bytes) {
                return Ok(Some(start + found as u64 + 1));
            }
        }
        Ok(None)
    }

    fn read_at(&mut self, start: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn parts_that_are_cut_anywhere_give_each_line_once() {
        let block = BLOCK as usize;
        let lengths = [
            0,
            5,
            block - 8,
            0,
            block,
            3 * block + 1,
            LONG_LINE + 2 * block,
            0,
            7,
        ];
        let text = lengths.map(|length| "x".repeat(length)).join("\n");
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        let size = text.len() as u64;
        for cut in [
            0,
            1,
            2,
            7,
            BLOCK - 1,
            BLOCK,
            BLOCK + 1,
            6 * BLOCK,
            size - 7,
            size - 1,
            size,
        ] {
            let mut seen = Vec::new();
            for range in [0..cut, cut..size] {
                let note = |found: Found| seen.push(found.text.unwrap().len());
                each(
                    file.try_clone().unwrap(),
                    range,
                    size,
                    &mut Vec::new(),
                    note,
                )
                .unwrap();
            }
            assert_eq!(seen, lengths, "cut at {cut}");
        }
    }
}
