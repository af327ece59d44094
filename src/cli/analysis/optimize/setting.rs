//! The two levers that are settings of Claude Code.

use std::path::PathBuf;

use cursor_usage::hosts::claude;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::jsonc;
use serde::Serialize;
use serde_json::{Value, json};

use super::compact::LIMIT;

/// Claude Code compacts this far below the window that it is given.
const COMPACT_MARGIN: u64 = 33_000;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    clap::ValueEnum,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum HostSetting {
    /// Compact chats at 200k of context
    Compact,
    /// Keep the cache for an hour
    Cache,
}

impl HostSetting {
    /// Its key in `settings.json`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Compact => "autoCompactWindow",
            Self::Cache => "promptCacheTtl",
        }
    }

    pub fn value(self) -> Value {
        match self {
            Self::Compact => json!(LIMIT + COMPACT_MARGIN),
            Self::Cache => json!("1h"),
        }
    }

    /// What it does, and what that costs the user.
    pub fn effect(self) -> &'static str {
        match self {
            Self::Compact => {
                "Claude Code compacts a chat at 200k of context, or at 167k on a model whose \
                 window is 200k. Each compaction takes about 90 seconds and loses some detail."
            }
            Self::Cache => {
                "Claude Code keeps a chat's cache for an hour. Each cache write costs more, and a \
                 pause of up to an hour no longer loses the cache."
            }
        }
    }

    pub fn apply_command(self) -> String {
        format!("cursor-usage optimize apply {self}")
    }

    pub fn undo_command(self) -> String {
        format!("cursor-usage optimize undo {self}")
    }

    /// Whether each Claude Code folder has it, whoever set it.
    pub fn is_in_effect(self, env: &Environment) -> bool {
        let has_it = |folder: &PathBuf| {
            let settings = jsonc::read_object(&folder.join("settings.json")).unwrap_or_default();
            settings.get(self.key()).is_some_and(|v| self.is_met_by(v))
        };
        let mut folders = claude::config_folders(env);
        folders.retain(|folder| folder.is_dir());
        !folders.is_empty() && folders.iter().all(has_it)
    }

    /// Whether this value does all that ours would.
    fn is_met_by(self, value: &Value) -> bool {
        match self {
            Self::Compact => value
                .as_u64()
                .is_some_and(|window| window <= LIMIT + COMPACT_MARGIN),
            Self::Cache => *value == self.value(),
        }
    }
}
