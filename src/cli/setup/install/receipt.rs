//! What `install` found at a path, so that `uninstall` can give it back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CONFIG_LIMIT, Kind};
use cursor_usage::sys::fingerprint::fingerprint;
use cursor_usage::sys::paths::OwnFolder;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// A shared file without our entries, or `None` if we created it.
    pub before: Option<String>,
    /// A fingerprint of what taking our entries out again leaves. While that still matches, no one
    /// else has edited the file, and `before` can be restored to the byte.
    pub residue: Option<String>,
    /// Fingerprints of each version written of a file that is wholly ours.
    pub written: Vec<String>,
    /// How many of the folders above the file we created.
    pub new_folders: usize,
}

impl Receipt {
    /// Without one, `uninstall` still removes our entries, only less tidily.
    pub fn load(env: &Environment, path: &Path) -> Self {
        let json = files::read_bytes(&file(env, path), 4 * CONFIG_LIMIT)
            .ok()
            .flatten();
        json.and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default()
    }

    pub fn save(&self, env: &Environment, path: &Path) -> Result<()> {
        files::replace(&file(env, path), &serde_json::to_vec(self)?, Kind::Private)
    }

    pub fn discard(env: &Environment, path: &Path) -> Result<bool> {
        files::remove(&file(env, path))
    }
}

fn file(env: &Environment, path: &Path) -> PathBuf {
    env.subfolder(OwnFolder::Receipts)
        .join(fingerprint(&path.to_string_lossy()) + ".json")
}
