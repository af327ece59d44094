//! The hook's last crash. The host sees only a neutral reply, so `doctor` reports it from here.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::files::CacheFile;
use crate::sys::paths::OwnFile;

/// The panic's own message is not kept, since it could quote the payload.
#[derive(Debug, Serialize, Deserialize)]
pub struct Crash {
    pub at: Timestamp,
    pub version: String,
    /// The file and line in our source.
    pub place: String,
}

impl CacheFile for Crash {
    const FILE: OwnFile = OwnFile::HookCrash;
}
