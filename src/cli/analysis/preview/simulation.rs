//! Playing a new chat through, to see what it would be told. Nothing is recorded.

use cursor_usage::advice::reminder::Reminder;
use cursor_usage::advice::{Advice, Stance, budgets};
use cursor_usage::hosts::Event;
use cursor_usage::settings::Settings;
use cursor_usage::state::chat::Chat;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::clock::after;
use cursor_usage::templates::{Context, Renderer, Template, Words};
use jiff::Timestamp;
use serde::Serialize;

use super::samples::Sample;

pub struct Simulation {
    situation: Situation,
    chat: Chat,
}

/// Each text is empty where the hook says nothing.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviewText {
    pub session_start: String,
    pub first_prompt: String,
    /// What the host shows to the user with that prompt. The model does not get it.
    pub shown_to_user: String,
    pub repeat: String,
    pub repeat_seconds: i64,
    /// What the user sees instead, when a budget stops the prompt.
    pub blocked: String,
    pub status_line: String,
}

/// One event of the simulated chat.
struct Moment {
    event: Event,
    due: Option<Reminder>,
}

impl Simulation {
    pub fn new(mut situation: Situation, workspace: Option<&str>) -> Self {
        situation.chat.workspace = workspace.map(String::from);
        situation.chat.is_subagent = Some(false);
        Self {
            situation,
            chat: Chat::default(),
        }
    }

    pub fn of_sample(
        sample: Sample,
        now: Timestamp,
        settings: &Settings,
        workspace: Option<&str>,
    ) -> Self {
        let mut simulation = Self::new(sample.situation(now, settings), workspace);
        if matches!(sample, Sample::OrgPays | Sample::Ended) {
            simulation.chat.told.stance = Some(Stance::SaveTokens);
        }
        simulation
    }

    pub fn preview(&self, renderer: &Renderer) -> PreviewText {
        let [start, prompt, repeat] = self.moments().map(|moment| self.words(renderer, &moment));
        let alone = |template| match self.contexts(renderer, template).first() {
            Some(context) => renderer.render(template, context),
            None => String::new(),
        };
        PreviewText {
            session_start: start.to_agent,
            first_prompt: prompt.to_agent,
            shown_to_user: prompt.to_user,
            repeat: repeat.to_agent,
            repeat_seconds: self.repeat_seconds(),
            blocked: alone(Template::Blocked),
            status_line: alone(Template::StatusLine),
        }
    }

    /// The contexts in which this chat would have the template rendered.
    pub fn contexts(&self, renderer: &Renderer, template: Template) -> Vec<Context> {
        let base = self.context(Event::Prompt);
        match template {
            Template::StatusLine | Template::Instructions => vec![base],
            Template::Blocked => match budgets::blocker(&self.situation) {
                Some(spent) => vec![base.with_budget(&spent)],
                None => Vec::new(),
            },
            _ => (self.moments().iter())
                .filter_map(|moment| self.context_at(moment, renderer, template))
                .collect(),
        }
    }

    fn context_at(
        &self,
        moment: &Moment,
        renderer: &Renderer,
        template: Template,
    ) -> Option<Context> {
        let reminder = moment.due.as_ref()?;
        let context = self.context(moment.event);
        if template == Template::Reminder {
            return Some(renderer.with_parts(reminder, &context));
        }
        template
            .is_part_of(reminder)
            .then(|| context.with_reminder(reminder))
    }

    /// The chat's start, its first prompt, and a step at which a repeat is due.
    fn moments(&self) -> [Moment; 3] {
        let situation = &self.situation;
        let all_news_is_new = &|_: &str| true;
        let mut chat = self.chat.clone();

        let mut started = chat.clone();
        let start = Reminder::at_start(situation, &mut started);
        // A sample that begins under old advice keeps it, to show how that advice is withdrawn.
        if chat.told.stance.is_none() {
            chat = started;
        }
        let prompt = Reminder::due(situation, Event::Prompt, &mut chat, all_news_is_new);
        chat.heard_at = Some(after(situation.now, -1 - self.repeat_seconds()));
        let repeat = Reminder::due(situation, Event::Step, &mut chat, all_news_is_new);
        [
            Moment {
                event: Event::Start,
                due: start,
            },
            Moment {
                event: Event::Prompt,
                due: prompt,
            },
            Moment {
                event: Event::Step,
                due: repeat,
            },
        ]
    }

    fn words(&self, renderer: &Renderer, moment: &Moment) -> Words {
        match &moment.due {
            Some(due) => renderer.words(self.situation.host(), due, &self.context(moment.event)),
            None => Words::default(),
        }
    }

    fn repeat_seconds(&self) -> i64 {
        Advice::new(&self.situation).repeat_seconds
    }

    fn context(&self, event: Event) -> Context {
        Context::of(&self.situation, self.situation.host().event_name(event))
    }
}
