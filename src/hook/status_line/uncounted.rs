//! Keeping the line's totals level with the session's own figure.
//!
//! Claude Code's total is newer than ours, and has calls that no transcript shows. If it says
//! $4.20 and we have counted $3, the line adds $1.20 to today and to each budget. This is only
//! shown: the hook never decides on it.

use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::Span;
use cursor_usage::state::chat::{self, Chat};
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use cursor_usage::sys::paths::ChatFile;
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The parts of the host's lead over our figure that are not this chat's spend of today.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct OldLead {
    /// What it was before the first prompt. A fork starts with its parent's total.
    inherited: Usd,
    /// What it was when this day began, with the inherited part.
    before_today: Usd,
    day_start: Option<Timestamp>,
}

pub fn add_to(situation: &mut Situation, env: &Environment, chat_id: &str) {
    let Some(shown) = situation.chat.shown_usd() else {
        return;
    };
    let today = situation.spend.total(Span::Day, env.now);
    let cost = situation.chat.cost.get_or_insert_default();
    let lead = shown - cost.usd;
    let old = OldLead::update(env, chat_id, lead, today.map(|day| day.period.start));

    cost.usd += lead - old.inherited;
    if let Some(totals) = &mut situation.spend.totals {
        for total in [&mut totals.day, &mut totals.week, &mut totals.month] {
            total.usd += lead - old.before_today;
        }
    }
}

impl OldLead {
    fn update(env: &Environment, chat_id: &str, lead: Usd, day_start: Option<Timestamp>) -> Self {
        let path = chat::file(env, Host::Claude, chat_id, ChatFile::Lead);
        let stored: Self = files::read_json(&path).unwrap_or_default();
        let mut old = stored;
        if awaits_first_prompt(env, chat_id) {
            old.inherited = lead;
            old.before_today = lead;
        }
        if day_start.is_some() {
            if old.day_start.is_some() && old.day_start != day_start {
                old.before_today = lead;
            }
            old.day_start = day_start;
        }
        // A lead that has shrunk was spend that we had yet to count.
        old.inherited = old.inherited.min(lead);
        old.before_today = old.before_today.min(lead);
        if old != stored {
            let _ = files::write_json(&path, &old);
        }
        old
    }
}

fn awaits_first_prompt(env: &Environment, chat_id: &str) -> bool {
    let path = chat::file(env, Host::Claude, chat_id, ChatFile::Turns);
    Chat::peek(&path).is_some_and(|chat| chat.awaits_first_prompt)
}
