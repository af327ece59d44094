//! What we found at a path before we changed it, so that we can give it back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};
use cursor_usage::sys::fingerprint::fingerprint;
use cursor_usage::sys::paths::OwnFolder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::SharedFile;
use super::setting::Setting;
use crate::sys::document::Document;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// The file that it is for. Those of 0.1.0 do not say.
    pub path: Option<PathBuf>,
    /// A shared file before `install` added its entries.
    #[serde(flatten)]
    pub before_entries: Original,
    /// The host's own settings that we have changed.
    pub settings: Vec<Setting>,
    pub before_settings: Original,
    /// Fingerprints of each version that we wrote of a file that is wholly ours.
    pub written: Vec<String>,
    /// How many of the folders above the file we created.
    pub new_folders: usize,
}

/// A file as it was before an edit.
///
/// Taking an edit out again can leave traces: `{}` may come back as `{\n}`. So we also keep a
/// fingerprint of exactly that. If it still matches when the edit is taken out, no one else has
/// touched the file, and the original can be put back to the byte.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Original {
    /// `None` if there was no such file.
    #[serde(rename = "before")]
    text: Option<String>,
    #[serde(rename = "residue")]
    fingerprint_when_undone: Option<String>,
}

/// Takes an edit out of a document, given the file's value before the edit.
pub type Undo<'a> = &'a dyn Fn(&Document, &Value);

impl Original {
    /// Records that an edit turned `text` into `edited`.
    pub fn record(
        file: &SharedFile,
        text: Option<String>,
        edited: &str,
        undo: Undo,
    ) -> Result<Self> {
        let mut original = Self {
            text,
            fingerprint_when_undone: None,
        };
        let document = file.parse(Some(edited))?;
        undo(&document, &file.value_of(original.text.as_deref()));
        original.fingerprint_when_undone = Some(fingerprint(&document.text()));
        Ok(original)
    }

    /// What `current` would be without the edit. `None` means that there would be no file.
    pub fn restore(&self, file: &SharedFile, current: &str, undo: Undo) -> Result<Option<String>> {
        let document = file.parse(Some(current))?;
        let untouched = document.text();
        undo(&document, &file.value_of(self.text.as_deref()));
        let undone = document.text();
        Ok(if undone == untouched {
            Some(current.into())
        } else if self.fingerprint_when_undone == Some(fingerprint(&undone)) {
            self.text.clone()
        } else {
            Some(undone)
        })
    }
}

impl Receipt {
    /// Without one, `uninstall` still removes our entries, only less tidily.
    pub fn load(env: &Environment, path: &Path) -> Self {
        Self::read(&Self::file(env, path))
    }

    pub fn read(file: &Path) -> Self {
        let json = files::read_bytes(file, u64::MAX);
        let json = json.ok().flatten().unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    /// Deletes the receipt if nothing of ours is left in the file.
    pub fn save(&self, env: &Environment, path: &Path) -> Result<()> {
        let file = Self::file(env, path);
        let has_entries = self.before_entries != Original::default();
        if !has_entries && self.settings.is_empty() && self.written.is_empty() {
            return files::remove(&file).map(drop);
        }
        let receipt = Self {
            // JSON cannot hold a path that is not Unicode.
            path: path.to_str().map(PathBuf::from),
            ..self.clone()
        };
        files::replace(&file, &serde_json::to_vec(&receipt)?, Kind::Private)
    }

    /// Where the receipt for this path is kept.
    pub fn file(env: &Environment, path: &Path) -> PathBuf {
        let name = fingerprint(&path.to_string_lossy()) + ".json";
        env.subfolder(OwnFolder::Receipts).join(name)
    }
}
