//! Everything that advice depends on, for one chat at one moment.
//!
//! These are plain values. `load.rs` reads them from files, and `preview` makes them up.

use jiff::Timestamp;

use super::cache::Cache;
use super::limits::Limits;
use super::reading::Reading;
use super::spend::{ChatCost, Spend};
use crate::hosts::Host;
use crate::settings::Settings;
use crate::units::money::Usd;

#[derive(Clone, Debug)]
pub struct Situation {
    pub now: Timestamp,
    pub settings: Settings,
    pub plan: Plan,
    pub spend: Spend,
    pub chat: ChatFacts,
    /// A newer version to offer.
    pub update: Option<String>,
}

/// How much of the host's plan is left.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "only one exists at a time")]
pub enum Plan {
    Cursor(Box<Cache>),
    Claude(Limits),
}

/// What is known about the chat. Advice and templates both see these facts.
#[derive(Clone, Debug, Default)]
pub struct ChatFacts {
    pub model: Option<String>,
    pub workspace: Option<String>,
    pub max_mode: bool,
    /// `None` outside a chat, as in the status line or a command.
    pub is_subagent: Option<bool>,
    pub cost: Option<ChatCost>,
    /// The host's own total, which only the status line is given. It is newer than ours, but a
    /// fork inherits its parent's, so it is shown and never stops anything.
    pub reported_usd: Option<Usd>,
    /// The host's own count of the context, which only the status line is given.
    pub reported_context_tokens: Option<u64>,
}

impl ChatFacts {
    /// The cost to show. Ours misses some calls, and the host's can start again from zero.
    pub fn shown_usd(&self) -> Option<Usd> {
        let ours = self.cost.map(|cost| cost.usd);
        ours.into_iter().chain(self.reported_usd).max()
    }
}

impl Situation {
    /// A situation in which nothing is known but the plan.
    pub fn new(now: Timestamp, settings: Settings, plan: Plan) -> Self {
        Self {
            now,
            settings,
            plan,
            spend: Spend::default(),
            chat: ChatFacts::default(),
            update: None,
        }
    }

    pub fn host(&self) -> Host {
        match self.plan {
            Plan::Cursor(_) => Host::Cursor,
            Plan::Claude(_) => Host::Claude,
        }
    }

    /// What is known of the Cursor plan, if the host is Cursor.
    pub fn cache(&self) -> Option<&Cache> {
        match &self.plan {
            Plan::Cursor(cache) => Some(cache),
            Plan::Claude(_) => None,
        }
    }

    /// The reading of the Cursor plan, if there is one that still holds.
    pub fn reading(&self) -> Option<&Reading> {
        self.cache()?.reading_at(self.now)
    }

    /// The reading, unless a missing reply means that it could be of the wrong kind of plan.
    pub fn trusted_reading(&self) -> Option<&Reading> {
        let cache = self.cache().filter(|cache| !cache.partial)?;
        cache.reading_at(self.now)
    }
}

impl From<Cache> for Plan {
    fn from(cache: Cache) -> Self {
        Self::Cursor(Box::new(cache))
    }
}

impl Plan {
    /// A host's plan before anything has been read.
    pub fn unknown(host: Host) -> Self {
        match host {
            Host::Cursor => Cache::default().into(),
            Host::Claude => Self::Claude(Limits::default()),
        }
    }
}
