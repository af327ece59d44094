//! What a chat is due to hear at one event.

use serde::Serialize;

use super::{Advice, Notice, Stance, Tip, budgets};
use crate::hosts::Event;
use crate::settings::budget::BudgetStatus;
use crate::state::chat::Chat;
use crate::state::situation::Situation;
pub use crate::state::told::Modes;
use crate::sys::clock::within;

impl Modes {
    /// The modes that this situation calls for.
    pub fn new(situation: &Situation, advice: &Advice) -> Self {
        // Nobody reads a subagent's footer, or answers its question.
        let talks_to_the_user = situation.chat.is_subagent != Some(true);
        // Where we can show the footer ourselves, it is no instruction to the agent.
        let writes_the_footer = talks_to_the_user && !situation.host().can_tell_the_user();
        Self {
            stance: advice.stance,
            followup: situation.settings.followup && talks_to_the_user,
            footer: situation.settings.verbose && writes_the_footer,
        }
    }

    /// The modes that a chat must keep in mind. "The organisation pays" only calls saving off.
    fn lasting(self) -> Self {
        let stance = self.stance.filter(|stance| *stance != Stance::OrgPays);
        Self { stance, ..self }
    }

    /// Those of these modes that must be withdrawn, now that `current` holds.
    fn ended_by(self, current: Self) -> Self {
        let stance_goes_on = match (self.stance, current.stance) {
            // In these three cases the new advice itself says what has changed.
            (Some(Stance::SaveEither), Some(_)) => true,
            (Some(Stance::SaveTokens), Some(Stance::UserPays)) => true,
            (_, Some(Stance::OrgPays)) => true,
            (old, new) => old == new,
        };
        Self {
            stance: if stance_goes_on { None } else { self.stance },
            followup: self.followup && !current.followup,
            footer: self.footer && !current.footer,
        }
    }
}

/// How much of the advice goes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// All of it, without figures. Cursor sends this text with every request, so they would age.
    Start,
    Full,
    Short,
    /// None of it: only a footer, a notice, a tip or a budget warning.
    Extras,
}

#[derive(Clone, Copy, Debug)]
pub struct Reminder {
    pub form: Form,
    pub modes: Modes,
    /// The modes to withdraw.
    pub ended: Modes,
    /// Whether the footer goes out with its figures.
    pub with_footer: bool,
    pub budget: Option<BudgetStatus>,
    pub notice: Option<Notice>,
    pub tip: Option<Tip>,
}

/// Takes the right to give the news that has this key. All chats share it, once a day.
pub type ClaimNews<'a> = &'a dyn Fn(&str) -> bool;

impl Reminder {
    /// All the current advice, for someone who asked for it.
    pub fn full(modes: Modes) -> Self {
        Self {
            form: Form::Full,
            modes,
            ended: Modes::default(),
            with_footer: modes.footer,
            budget: None,
            notice: None,
            tip: None,
        }
    }

    pub fn with_news(self, notice: Option<Notice>, budget: Option<BudgetStatus>) -> Self {
        Self {
            notice,
            budget,
            ..self
        }
    }

    pub fn empty() -> Self {
        Self {
            form: Form::Extras,
            ..Self::full(Modes::default())
        }
    }

    /// What a chat hears as it starts. `chat` notes what was said.
    pub fn at_start(situation: &Situation, chat: &mut Chat) -> Option<Self> {
        let counts_as_heard = situation.host().start_text_is_sure();
        if counts_as_heard && chat.heard_at.is_some() {
            // The chat is resumed, and still has the advice in its history.
            return None;
        }
        let modes = Modes::new(situation, &Advice::new(situation)).lasting();
        chat.told = Modes {
            footer: false,
            ..modes
        };
        if counts_as_heard {
            chat.heard_at = Some(situation.now);
        }
        Some(Self {
            form: Form::Start,
            ..Self::full(chat.told)
        })
    }

    /// What a chat is due to hear at a prompt or a step. `chat` notes what was said.
    ///
    /// A reminder is the advice, if that is due, and at most one piece of news. The rest of the
    /// news waits for later events, which keeps each reminder short. For a chat on a token plan:
    ///
    /// | Time | Event | The chat hears |
    /// |---|---|---|
    /// | 9:00 | First prompt | The advice in full, and a notice |
    /// | 9:01 | Step | Nothing |
    /// | 9:05 | Step, with a budget now half spent | The budget warning alone |
    /// | 9:16 | Step | The advice in one line, since 15 minutes have passed |
    /// | 9:20 | Prompt, after the plan has reset | That the advice no longer applies |
    pub fn due(
        situation: &Situation,
        event: Event,
        chat: &mut Chat,
        claim: ClaimNews,
    ) -> Option<Self> {
        let mut reminder = Self::advice_due(situation, chat);
        let is_prompt = event == Event::Prompt;
        reminder.with_footer = situation.settings.verbose
            && situation.chat.is_subagent != Some(true)
            && (is_prompt || reminder.modes.footer && reminder.form == Form::Full);

        let ends_stance = reminder.ended.stance.is_some();
        let ends_habit = reminder.ended.followup || reminder.ended.footer;
        if !ends_stance && !ends_habit {
            reminder.budget = chat.next_budget_warning(&budgets::warnings(situation));
        }
        // Text for the user's own eyes costs nothing, so there is always room for it.
        let is_free = situation.host().can_tell_the_user();
        let is_crowded = reminder.budget.is_some() || ends_stance && ends_habit;
        if is_free || !is_crowded {
            if is_prompt {
                reminder.notice = Notice::first_unheard(situation, claim);
            }
            if is_free || is_prompt && reminder.notice.is_none() {
                reminder.tip = Tip::due(situation, chat, claim);
            }
        }
        Some(reminder).filter(Self::says_anything)
    }

    /// The advice alone: in full if it is new to the chat, briefly if it is old, or not at all.
    fn advice_due(situation: &Situation, chat: &mut Chat) -> Self {
        let advice = Advice::new(situation);
        let current = Modes::new(situation, &advice);
        let form = match chat.heard_at {
            None => Form::Full,
            Some(_) if chat.told != current.lasting() => Form::Full,
            Some(at) if within(at, situation.now, advice.repeat_seconds) => return Self::empty(),
            Some(_) => Form::Short,
        };
        // Only a chat that was saving needs to hear that the organisation pays.
        let was_saving = chat.told.stance.is_some();
        let modes = if was_saving {
            current
        } else {
            current.lasting()
        };
        let ended = chat.told.ended_by(current);
        chat.told = current.lasting();
        chat.heard_at = Some(situation.now);
        Self {
            form,
            ended,
            ..Self::full(modes)
        }
    }

    fn says_anything(&self) -> bool {
        self.form != Form::Extras
            || self.with_footer
            || self.budget.is_some()
            || self.notice.is_some()
            || self.tip.is_some()
    }

    /// Without the parts that only the user can act on.
    pub fn for_the_agent_alone(self) -> Self {
        Self {
            with_footer: false,
            notice: None,
            tip: None,
            ..self
        }
    }
}
