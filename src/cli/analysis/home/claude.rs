//! Claude Code's part of the home screen: each account's limits, and the chats that used them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cursor_usage::hosts::{Host, claude};
use cursor_usage::state::account::Account;
use cursor_usage::state::limits::Limits;
use cursor_usage::state::load;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use jiff::Timestamp;

use crate::analysis::history::{History, TimeRange};
use crate::cost::{Entry, Summary};
use crate::sys::settings;
use crate::sys::when::Days;

/// How many chats are named.
const LISTED: usize = 3;

pub struct ClaudeUse {
    /// Those that have reported limits.
    pub accounts: Vec<AccountLimits>,
    /// `None` where the history could not be read.
    pub today: Option<Chats>,
}

pub struct AccountLimits {
    pub folder: PathBuf,
    /// Those that are running now.
    pub limits: Limits,
    pub situation: Situation,
    /// The chats that used the 5-hour window, while one is running.
    pub window: Option<Chats>,
}

/// The cost of a stretch of time, and its most expensive chats.
pub struct Chats {
    pub total: Summary,
    pub largest: Vec<Chat>,
    /// How many more there are.
    pub others: usize,
}

pub struct Chat {
    /// Its title, or else its first prompt, or else its id.
    pub name: String,
    pub summary: Summary,
}

impl ClaudeUse {
    pub fn load(env: &Environment, history: Option<&History>) -> Result<Self> {
        let settings = settings::in_force(env)?;
        let mut folders = claude::config_folders(env);
        let is_one_of_several = folders.len() > 1;
        folders.retain(|folder| !Limits::last_seen(env, folder).is_empty());

        let mut accounts = Vec::new();
        for folder in folders {
            let limits = Limits::of_account(env, &folder);
            let mut window = None;
            if let (Some(history), Some(limit)) = (history, limits.five_hour) {
                let mut entries = entries_since(history, limit.period.start)?;
                if is_one_of_several {
                    entries.retain(|entry| belongs_to(entry, &folder));
                }
                window = Some(Chats::of(env, history, &entries));
            }
            let account = Account::Claude(folder.clone());
            accounts.push(AccountLimits {
                situation: load::situation(env, settings.clone(), &account, ""),
                folder,
                limits,
                window,
            });
        }

        let mut today = None;
        if let Some(history) = history {
            let entries = Self::entries_of(env, history, Days::Today)?;
            today = Some(Chats::of(env, history, &entries));
        }
        Ok(Self { accounts, today })
    }

    /// Claude Code's entries from the first midnight of these days until now.
    pub fn entries_of(env: &Environment, history: &History, days: Days) -> Result<Vec<Entry>> {
        let start = days.start(env.now, &history.query.zone);
        entries_since(history, start.unwrap_or(Timestamp::MIN))
    }
}

fn entries_since(history: &History, start: Timestamp) -> Result<Vec<Entry>> {
    let mut entries = history.entries_in(TimeRange {
        start: Some(start),
        end: None,
    })?;
    entries.retain(|entry| entry.origin.source == Host::Claude);
    Ok(entries)
}

fn belongs_to(entry: &Entry, folder: &Path) -> bool {
    let account = entry.origin.account.as_deref();
    account.is_none_or(|account| Path::new(account) == folder)
}

impl Chats {
    fn of(env: &Environment, history: &History, entries: &[Entry]) -> Self {
        let mut by_id = BTreeMap::<&str, Vec<&Entry>>::new();
        for entry in entries {
            by_id.entry(&entry.origin.session).or_default().push(entry);
        }
        let chat = |(id, entries): (&str, Vec<&Entry>)| Chat {
            name: id.into(),
            summary: Summary::of(entries),
        };
        let mut largest = Vec::from_iter(by_id.into_iter().map(chat));
        largest.sort_by_key(|chat| std::cmp::Reverse(chat.summary.figures.cost));
        let others = largest.len().saturating_sub(LISTED);
        largest.truncate(LISTED);

        let ids = largest
            .iter()
            .map(|chat| (Host::Claude, chat.name.as_str()));
        let titles = history.titles(env, ids);
        for chat in &mut largest {
            if let Some(title) = titles.or_first_prompt(&chat.name) {
                chat.name = title.into();
            }
        }
        Self {
            total: Summary::of(entries),
            largest,
            others,
        }
    }
}
