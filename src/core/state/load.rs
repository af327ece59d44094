//! Reading a situation from our small files. One that is missing or damaged counts as unknown.

use super::account::Account;
use super::cache::Cache;
use super::limits::Limits;
use super::release::ReleaseCheck;
use super::situation::{Plan, Situation};
use super::spend::{ChatCost, Spend};
use crate::hosts::Host;
use crate::settings::Settings;
use crate::sys::environment::Environment;
use crate::sys::files::CacheFile;

/// The situation of one chat. `chat_id` is empty outside a chat.
pub fn situation(
    env: &Environment,
    settings: Settings,
    account: &Account,
    chat_id: &str,
) -> Situation {
    let plan = match account {
        Account::Cursor => Cache::load(env).unwrap_or_default().into(),
        Account::Claude(folder) => Plan::Claude(Limits::of_chat(env, folder, chat_id)),
    };
    let mut situation = Situation::new(env.now, settings, plan);
    let needs_totals = match account {
        Account::Cursor => situation.settings.has_budget(Host::Cursor),
        // Its status line and footer show today's cost.
        Account::Claude(_) => true,
    };
    if needs_totals {
        situation.spend = Spend::load(env, account);
    }
    situation.chat.cost = ChatCost::load(env, account, chat_id);
    situation.chat.max_mode = situation.chat.cost.is_some_and(|cost| cost.max_mode);
    if situation.settings.update_check {
        situation.update = newer_version(env);
    }
    situation
}

fn newer_version(env: &Environment) -> Option<String> {
    ReleaseCheck::load(env)?.offer().map(String::from)
}
