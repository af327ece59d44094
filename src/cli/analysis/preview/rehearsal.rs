//! Playing a new chat through, to see what it would be told. Nothing is recorded.

use cursor_usage::advice::reminder::Reminder;
use cursor_usage::advice::{Advice, Notice, Stance};
use cursor_usage::hosts::{Event, Host};
use cursor_usage::settings::Settings;
use cursor_usage::state::chat::Chat;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::clock::after;
use cursor_usage::templates::{Context, Renderer, Template};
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
    pub repeat: String,
    pub repeat_seconds: i64,
    /// What the user sees instead, when a budget stops the prompt.
    pub blocked: String,
    pub status_line: String,
}

impl Simulation {
    pub fn new(mut situation: Situation, workspace: Option<&str>) -> Self {
        situation.chat.workspace = workspace.map(String::from);
        situation.chat.model = Some("default".into());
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
        let mut rehearsal = Self::new(sample.situation(now, settings), workspace);
        if matches!(sample, Sample::OrgPays | Sample::Ended) {
            rehearsal.chat.told.stance = Some(Stance::SaveTokens);
        }
        rehearsal
    }

    pub fn script(&self, renderer: &Renderer) -> PreviewText {
        let [session_start, first_prompt, repeat] = self.turns().map(|(event, due)| {
            due.map(|reminder| renderer.reminder(&reminder, &self.context(event)))
                .unwrap_or_default()
        });
        let alone = |template| {
            self.contexts(renderer, template)
                .iter()
                .map(|c| renderer.render(template, c))
                .collect()
        };
        PreviewText {
            session_start,
            first_prompt,
            repeat,
            repeat_seconds: self.advice().repeat_seconds,
            blocked: alone(Template::Blocked),
            status_line: alone(Template::StatusLine),
        }
    }

    /// The contexts in which this chat would have the template rendered.
    pub fn contexts(&self, renderer: &Renderer, template: Template) -> Vec<Context> {
        let base = self.context(Event::Prompt);
        let due = self
            .turns()
            .into_iter()
            .filter_map(|(event, due)| Some((due?, self.context(event))));
        match template {
            Template::StatusLine | Template::Instructions => vec![base],
            Template::Footer if self.situation.host() == Host::Claude => vec![base],
            Template::Blocked => Vec::from_iter(
                cursor_usage::advice::budgets::blocker(&self.situation)
                    .map(|spent| base.with_budget(&spent)),
            ),
            Template::Reminder => due
                .map(|(reminder, context)| renderer.with_parts(&reminder, &context))
                .collect(),
            part => (due.filter(|(reminder, _)| part.is_part_of(reminder)))
                .map(|(reminder, context)| context.with_reminder(&reminder))
                .collect(),
        }
    }

    fn turns(&self) -> [(Event, Option<Reminder>); 3] {
        let (situation, mut chat) = (&self.situation, self.chat.clone());
        let notice = || Notice::all(situation).next();
        let start = Reminder::due(situation, Event::Start, &mut chat.clone(), notice);
        let prompt = Reminder::due(situation, Event::Prompt, &mut chat, notice);
        chat.heard_at = Some(after(situation.now, -1 - self.advice().repeat_seconds));
        let repeat = Reminder::due(situation, Event::Step, &mut chat, notice);
        [
            (Event::Start, start),
            (Event::Prompt, prompt),
            (Event::Step, repeat),
        ]
    }

    fn advice(&self) -> Advice {
        Advice::new(&self.situation)
    }

    fn context(&self, event: Event) -> Context {
        let event = self.situation.host().event_name(event);
        Context::of(&self.situation, event)
    }
}
