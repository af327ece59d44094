//! The one list of the files that we keep in our own folder.
//!
//! Every such path is made here, and whatever deletes files asks here which ones are ours.
//! `CURSOR_USAGE_HOME` may name a folder that holds other things too.

use std::path::PathBuf;
use std::str::FromStr;

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::environment::Environment;
use super::fingerprint::{fingerprint, is_fingerprint};

/// A file at the top of our folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum OwnFile {
    #[strum(serialize = "store.json")]
    Store,
    /// The settings as they were last understood.
    #[strum(serialize = "store-last-good.json")]
    LastGoodStore,
    #[strum(serialize = "login.json")]
    Login,
    #[strum(serialize = "prices.json")]
    Prices,
    /// The user's prices as they were last understood.
    #[strum(serialize = "prices-last-good.json")]
    LastGoodPrices,
    #[strum(serialize = "ledger.db")]
    Ledger,
    #[strum(serialize = "ledger.db-journal")]
    LedgerJournal,
    /// How the ledger looked after our last write to it.
    #[strum(serialize = "ledger.checked")]
    LedgerCheck,
    #[strum(serialize = "cache.json")]
    CursorPlan,
    #[strum(serialize = "trail.json")]
    UsageHistory,
    #[strum(serialize = "update.json")]
    ReleaseCheck,
    #[strum(serialize = "mcp-env.json")]
    McpVariables,
    /// Where the hook last crashed.
    #[strum(serialize = "hook-crash.json")]
    HookCrash,
    /// These three are no longer written. They are listed so that `--purge` still deletes them.
    #[strum(serialize = "claude-totals.json")]
    ClaudeTotals,
    #[strum(serialize = "claude-limits.json")]
    ClaudeLimits,
    #[strum(serialize = "claude-trouble.json")]
    ClaudeTrackingError,
}

/// A folder inside our folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum OwnFolder {
    Accounts,
    Backups,
    Chats,
    Locks,
    Receipts,
    /// The chats that the background should follow.
    Requests,
    Stamps,
    Templates,
}

/// One of the files that a chat has. This is its ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ChatFile {
    /// What the chat has been told. Prompt and tool events share it.
    #[strum(serialize = "json")]
    Turns,
    /// The same for the chat's start. Cursor does not wait for that event, so with one lock for
    /// both it could silence the first prompt.
    Start,
    Cost,
    /// Lets a `/cost-track` turn take one step while a budget is spent.
    CostTrack,
    /// How far the host's own total was ahead of ours, as the status line saw it.
    Lead,
    /// The limits that the chat's status line last reported.
    Limits,
    /// When its cost was last asked for.
    Tracked,
}

/// One of the files that an account has. This is its ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum AccountFile {
    Limits,
    Spend,
    AgentDbError,
}

/// Work that only one process may do at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Lock {
    AgentDb,
    /// Every background run shares this one, so that a purge can wait for them all.
    Background,
    Install,
    Limits,
    Refresh,
    Share,
    Store,
    /// No longer taken, but `--purge` still deletes it.
    Track,
    Update,
}

/// What a stamp records the time of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum StampKind {
    CheckCode,
    Fired,
    Notice,
    Refresh,
    Worker,
}

impl Environment {
    pub fn file(&self, file: OwnFile) -> PathBuf {
        self.folder.join(<&str>::from(file))
    }

    pub fn subfolder(&self, folder: OwnFolder) -> PathBuf {
        self.folder.join(<&str>::from(folder))
    }

    /// The key comes from the host, so it is hashed before it becomes a name.
    pub fn chat_file(&self, key: &str, file: ChatFile) -> PathBuf {
        self.subfolder(OwnFolder::Chats)
            .join(hashed_name(key, file.into()))
    }

    pub fn account_file(&self, key: &str, file: AccountFile) -> PathBuf {
        self.subfolder(OwnFolder::Accounts)
            .join(hashed_name(key, file.into()))
    }

    pub fn lock_file(&self, lock: Lock) -> PathBuf {
        self.subfolder(OwnFolder::Locks).join(<&str>::from(lock))
    }

    /// `detail` tells stamps of one kind apart, and may be empty.
    pub fn stamp_file(&self, kind: StampKind, detail: &str) -> PathBuf {
        let kind = <&str>::from(kind);
        let name = match detail {
            "" => kind.to_owned(),
            _ => format!("{kind}-{detail}"),
        };
        self.subfolder(OwnFolder::Stamps).join(name)
    }

    /// The browser profile that cursor-usage-optimizer kept in the same folder.
    pub fn predecessor_browser_profile(&self) -> PathBuf {
        self.folder.join("browser")
    }
}

impl OwnFolder {
    /// Whether a file in this folder has a name that only we would give it.
    pub fn has_our_name(self, name: &str) -> bool {
        match self {
            Self::Accounts => is_hashed_name::<AccountFile>(name),
            Self::Backups => is_backup_name(name),
            Self::Chats => is_hashed_name::<ChatFile>(name),
            Self::Locks => name.parse::<Lock>().is_ok(),
            Self::Receipts => name.strip_suffix(".json").is_some_and(is_fingerprint),
            Self::Requests => is_fingerprint(name),
            Self::Stamps => StampKind::VARIANTS.iter().any(|kind| kind.names(name)),
            // The list of templates is in a higher layer: see `Template::named`.
            Self::Templates => false,
        }
    }
}

impl StampKind {
    /// Whether a stamp with this name is of this kind.
    pub fn names(self, name: &str) -> bool {
        name.strip_prefix(<&str>::from(self))
            .is_some_and(|detail| detail.is_empty() || detail.starts_with('-'))
    }
}

fn hashed_name(key: &str, ending: &str) -> String {
    format!("{}.{ending}", fingerprint(key))
}

fn is_hashed_name<Ending: FromStr>(name: &str) -> bool {
    name.split_once('.')
        .is_some_and(|(stem, ending)| is_fingerprint(stem) && ending.parse::<Ending>().is_ok())
}

/// A backup is called `<file>.<day>.<hash>.bak`, as in `hooks.json.20270102.5f0c9a1e.bak`.
fn is_backup_name(name: &str) -> bool {
    let is_eight = |part: &str, is_digit: fn(&u8) -> bool| {
        part.len() == 8 && part.as_bytes().iter().all(is_digit)
    };
    match Vec::from_iter(name.rsplitn(4, '.'))[..] {
        ["bak", hash, day, _file] => {
            is_eight(hash, u8::is_ascii_hexdigit) && is_eight(day, u8::is_ascii_digit)
        }
        _ => false,
    }
}
