//! Ways to spend less that only the user can take, given at the moment when they matter.

use strum::IntoStaticStr;

use super::Advice;
use super::pace::share_to_move_to_auto;
use super::reminder::ClaimNews;
use crate::hosts::Host;
use crate::state::chat::Chat;
use crate::state::reading::is_auto_pool;
use crate::state::situation::Situation;
use crate::state::spend::ChatCost;
use crate::units::money::Usd;

/// The user hears when a chat's context passes this size, and again at each doubling.
const LONG_CONTEXT: u64 = 200_000;
/// A chat is expensive once a request costs this many times what its first ones did.
const EXPENSIVE_TIMES: f64 = 3.0;
/// Below this, a request is cheap however much it has grown.
const EXPENSIVE_STEP: Usd = Usd::from_nanos(250_000_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Tip {
    LongChat,
    ExpensiveChat,
    MoveToAuto,
}

impl Tip {
    /// The tip that this chat is due. `chat` notes that it was given.
    pub fn due(situation: &Situation, chat: &mut Chat, claim: ClaimNews) -> Option<Self> {
        if situation.chat.is_subagent == Some(true) {
            return None;
        }
        let cost = situation.chat.cost.unwrap_or_default();
        match situation.host() {
            Host::Claude => long_chat(cost, chat),
            // Here a tip goes through the agent and costs tokens, so it waits until they matter.
            Host::Cursor if !Advice::new(situation).conserve() => None,
            Host::Cursor => expensive_chat(cost, chat).or_else(|| move_to_auto(situation, claim)),
        }
    }

    pub fn key(self) -> &'static str {
        self.into()
    }
}

fn long_chat(cost: ChatCost, chat: &mut Chat) -> Option<Tip> {
    let context = cost.context_tokens?;
    let passed = match context.saturating_sub(1) / LONG_CONTEXT {
        0 => 0,
        times => LONG_CONTEXT << times.ilog2(),
    };
    // After a compaction this goes down, so a chat that grows long again is told again.
    let told = std::mem::replace(&mut chat.context_told, passed);
    (passed > told).then_some(Tip::LongChat)
}

fn expensive_chat(cost: ChatCost, chat: &mut Chat) -> Option<Tip> {
    let step = cost.step_usd?;
    let fresh_step = cost.fresh_step_usd.filter(|usd| *usd > Usd::ZERO)?;
    let has_grown = step.dollars() >= EXPENSIVE_TIMES * fresh_step.dollars();
    if chat.expense_told || !has_grown || step < EXPENSIVE_STEP {
        return None;
    }
    chat.expense_told = true;
    Some(Tip::ExpensiveChat)
}

fn move_to_auto(situation: &Situation, claim: ClaimNews) -> Option<Tip> {
    let is_on_auto = situation.chat.model.as_deref().is_some_and(is_auto_pool);
    let would_help = situation
        .trusted_reading()
        .and_then(share_to_move_to_auto)
        .is_some();
    if is_on_auto || !would_help {
        return None;
    }
    Some(Tip::MoveToAuto).filter(|tip| claim(tip.key()))
}
