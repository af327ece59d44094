//! What a chat is due to hear at one event.

pub use crate::state::told::Modes;
use serde::Serialize;

use super::{Advice, Notice, Stance};
use crate::hosts::Event;
use crate::settings::budget::BudgetStatus;
use crate::state::chat::Chat;
use crate::state::situation::Situation;
use crate::sys::clock::within;

impl Modes {
    pub fn new(situation: &Situation, advice: &Advice) -> Self {
        Self {
            stance: advice.stance,
            followup: situation.settings.followup,
            // Claude Code shows the footer itself, so there it is no instruction.
            footer: situation.settings.verbose && !situation.host().can_tell_the_user(),
        }
    }

    /// Where the organisation pays there is nothing to keep in mind, only conserving to call off.
    fn lasting(self) -> Self {
        Self {
            stance: self.stance.filter(|stance| *stance != Stance::OrgPays),
            ..self
        }
    }

    /// What of these modes no longer holds under `now`.
    fn ended_by(self, now: Self) -> Self {
        let carried_on = match (self.stance, now.stance) {
            (Some(Stance::SaveEither), Some(_)) | (_, Some(Stance::OrgPays)) => true,
            (Some(Stance::SaveTokens), Some(Stance::UserPays)) => true,
            (old, new) => old == new,
        };
        Self {
            stance: self.stance.filter(|_| !carried_on),
            followup: self.followup && !now.followup,
            footer: self.footer && !now.footer,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Sent again with every request of the chat, so it holds nothing that goes stale.
    Start,
    Full,
    Short,
    /// The advice is not due; only a footer, notice or budget goes out.
    Extras,
}

#[derive(Clone, Copy, Debug)]
pub struct Reminder {
    pub form: Form,
    pub modes: Modes,
    pub ended: Modes,
    /// Whether the footer goes out with its figures.
    pub with_footer: bool,
    pub notice: Option<Notice>,
    pub rung: Option<BudgetStatus>,
}

impl Reminder {
    /// All the current advice, for someone who asked for it.
    pub fn full(modes: Modes) -> Self {
        let ended = Modes::default();
        Self {
            form: Form::Full,
            modes,
            ended,
            with_footer: modes.footer,
            notice: None,
            rung: None,
        }
    }

    pub fn with_news(self, notice: Option<Notice>, budget: Option<BudgetStatus>) -> Self {
        Self {
            notice,
            rung: budget,
            ..self
        }
    }

    pub fn empty() -> Self {
        Self {
            form: Form::Extras,
            ..Self::full(Modes::default())
        }
    }

    /// Decides what is due and notes in `chat` that it was said. `notice` is asked only when there
    /// is room for one.
    pub fn due(
        situation: &Situation,
        event: Event,
        chat: &mut Chat,
        notice: impl FnOnce() -> Option<Notice>,
    ) -> Option<Self> {
        let advice = Advice::new(situation);
        let current = Modes::new(situation, &advice);
        let lasting = current.lasting();
        if event == Event::Start {
            chat.told = Modes {
                footer: false,
                ..lasting
            };
            return Some(Self {
                form: Form::Start,
                ..Self::full(chat.told)
            });
        }

        let form = match chat.heard_at {
            Some(at)
                if chat.told == lasting && within(at, situation.now, advice.repeat_seconds) =>
            {
                Form::Extras
            }
            Some(_) if chat.told == lasting => Form::Short,
            _ => Form::Full,
        };
        let modes = match form {
            Form::Extras => Modes::default(),
            _ if chat.told.stance.is_some() => current,
            _ => lasting,
        };
        let ended = chat.told.ended_by(current);
        if form != Form::Extras {
            (chat.told, chat.heard_at) = (lasting, Some(situation.now));
        }

        // One piece of news at a time keeps a reminder short; the rest follows at the next event.
        let withdrawn = u8::from(ended.stance.is_some()) + u8::from(ended.followup || ended.footer);
        let rung = if withdrawn > 0 {
            None
        } else {
            chat.next_rung(&super::budgets::statuses(situation))
        };
        let has_room = event == Event::Prompt && rung.is_none() && withdrawn < 2;
        let notice = has_room.then(notice).flatten();
        let with_footer = current.footer && (event == Event::Prompt || form == Form::Full);
        let speaks = form != Form::Extras || with_footer || notice.is_some() || rung.is_some();
        speaks.then_some(Self {
            form,
            modes,
            ended,
            with_footer,
            notice,
            rung,
        })
    }
}
