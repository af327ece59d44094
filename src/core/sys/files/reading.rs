//! Reading a file without being hurt by its size or its kind.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub const CONFIG_LIMIT: u64 = 8 << 20;
const CHUNK_SIZE: u64 = 1 << 20;

/// The file's bytes, or `None` if there is no such file.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let unreadable = || format!("could not read {}", path.display());
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.with_context(unreadable)?,
    };
    // Opening a pipe or a device could wait forever.
    ensure!(
        metadata.is_file(),
        "{} is not a regular file; move it away",
        path.display()
    );
    ensure!(
        metadata.len() <= limit,
        "{} is larger than the limit of {}; shorten it or move it away",
        path.display(),
        size_in_words(limit)
    );
    fs::read(path).map(Some).with_context(unreadable)
}

/// The text of a file that a person may have saved, without its byte order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    let Some(bytes) = read_bytes(path, limit)? else {
        return Ok(None);
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed,
        "{} is not UTF-8 text; save it as UTF-8",
        path.display()
    );
    Ok(Some(text.into_owned()))
}

/// Whether the text is anywhere in the file, which is read a piece at a time.
pub fn contains(path: &Path, text: &str) -> bool {
    if !path.is_file() {
        return false;
    }
    let Ok(file) = File::open(path) else {
        return false;
    };
    let mut window = Vec::new();
    while let Ok(1..) = (&file).take(CHUNK_SIZE).read_to_end(&mut window) {
        if memchr::memmem::find(&window, text.as_bytes()).is_some() {
            return true;
        }
        // The text may begin in this piece and end in the next.
        window.drain(..window.len().saturating_sub(text.len()));
    }
    false
}

fn size_in_words(bytes: u64) -> String {
    match bytes >> 20 {
        0 => format!("{} kB", bytes >> 10),
        megabytes => format!("{megabytes} MB"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_across_two_pieces() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, " ".repeat(CHUNK_SIZE as usize - 3) + "needle").unwrap();
        assert!(contains(file.path(), "needle"));
        assert!(!contains(file.path(), "needles"));
    }
}
