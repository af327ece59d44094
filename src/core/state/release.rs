//! `update.json`: what the last look for a newer release found.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::files::CacheFile;
use crate::sys::paths::OwnFile;
use crate::sys::programs::VERSION;

/// cursor-usage-optimizer wrote the same file about its own versions. Its files lack `checkedBy`,
/// so they count as none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseCheck {
    /// The version that made the check.
    pub checked_by: String,
    pub last_checked_at: Timestamp,
    /// A release newer than `checked_by`.
    pub newer: Option<String>,
    pub dismissed: Option<String>,
}

impl CacheFile for ReleaseCheck {
    const FILE: OwnFile = OwnFile::ReleaseCheck;
}

impl ReleaseCheck {
    /// The newer version, unless the user has installed or skipped it since.
    pub fn offer(&self) -> Option<&str> {
        let open = self.checked_by == VERSION && self.newer != self.dismissed;
        self.newer.as_deref().filter(|_| open)
    }
}
