//! Tells whether a file has changed, without reading it.

use std::fs::Metadata;
use std::time::UNIX_EPOCH;

use crate::cost::Id;

/// A number that is different after any change to the file.
pub fn stamp(metadata: &Metadata) -> Id {
    let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
    let modified = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    let parts = [
        metadata.len(),
        modified.as_nanos() as u64,
        file_number(metadata),
        change_time(metadata),
    ];
    Id::of(parts.map(u64::to_le_bytes).as_flattened())
}

/// Differs once another file has been put in this one's place. It is 0 on Windows.
pub fn file_number(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    {
        _ = metadata;
        0
    }
}

/// Unlike the time of modification, no program can set this back. It is 0 on Windows.
fn change_time(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime() as u64) << 30 | metadata.ctime_nsec() as u64
    }
    #[cfg(not(unix))]
    {
        _ = metadata;
        0
    }
}
