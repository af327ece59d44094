//! Answering a hook event, in the shape that its host reads.

use cursor_usage::advice::Advice;
use cursor_usage::advice::reminder::{self, Reminder};
use cursor_usage::hosts::{Event, Host};
use cursor_usage::state::cache::FRESH_FOR;
use cursor_usage::state::chat::{self, Chat, Claim, Place};
use cursor_usage::state::check_code;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::background;
use cursor_usage::sys::clock::{MINUTE, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::fingerprint::fingerprint;
use cursor_usage::sys::stamp::Stamp;
use cursor_usage::templates::{Context, EventInfo, Lookup, Renderer, Template};
use serde_json::{Value, json};

use crate::payload::Payload;
use cursor_usage::advice::Notice;
use cursor_usage::state::fired;
use cursor_usage::state::notices;
use cursor_usage::sys::paths::ChatFile;

/// Two installed copies of the hook fire this close together.
const ECHO_SECONDS: i64 = 5;

pub fn answer(env: &Environment, payload: &Payload) -> Option<String> {
    let name = payload.text("hook_event_name")?;
    let (host, event) = Host::of_event(name)?;
    fired::stamp(env, host, name).claim(env.now, MINUTE);

    let id = payload
        .text("conversation_id")
        .or(payload.text("session_id"))
        .unwrap_or_default();
    let situation = Situation::load(env, host, crate::settings(env), id);
    let occasion = EventInfo {
        event: name,
        model: payload.text("model"),
        workspace: payload.workspace(env),
    };
    let call = Call {
        env,
        payload,
        event,
        id,
        occasion,
        situation,
    };
    let reply = call.reply();
    // Only now, so that a child can never hold a chat's lock.
    call.start_background_work();
    reply.map(|reply| reply.to_string())
}

struct Call<'a> {
    env: &'a Environment,
    payload: &'a Payload,
    event: Event,
    id: &'a str,
    occasion: EventInfo<'a>,
    situation: Situation,
}

impl Call<'_> {
    fn reply(&self) -> Option<Value> {
        let Situation { host, settings, .. } = &self.situation;
        let prompt = self.event == Event::Prompt;
        if prompt && let Some(budget) = self.situation.blocker() {
            let (renderer, context) = self.voice(false);
            let context = context.with_budget(&budget);
            // A block with no way out would be a trap, so an empty override does not count.
            let message =
                Some(renderer.render(Template::Blocked, &context)).filter(|own| !own.is_empty());
            let message = message.unwrap_or_else(|| {
                Renderer::new(Lookup::default()).render(Template::Blocked, &context)
            });
            return Some(match host {
                Host::Cursor => json!({"continue": false, "user_message": message}),
                Host::Claude => json!({"decision": "block", "reason": message}),
            });
        }

        let (reminder, max_mode) = self.take_turn()?;
        let shows_footer = prompt && *host == Host::Claude && settings.verbose;
        let code = check_code::current(self.env, self.event);
        let reminder = reminder.or(code.map(|_| Reminder::empty()));
        if reminder.is_none() && !shows_footer {
            return None;
        }
        let (renderer, context) = self.voice(max_mode);
        let context = context.with("checkCode", code);
        let text = reminder
            .map(|due| renderer.reminder(&due, &context))
            .filter(|t| !t.is_empty());
        let mut reply = match (host, text) {
            (_, None) => json!({}),
            (Host::Cursor, Some(text)) if prompt => {
                json!({"continue": true, "additional_context": text})
            }
            (Host::Cursor, Some(text)) => json!({"additional_context": text}),
            (Host::Claude, Some(text)) => json!({
                "hookSpecificOutput": {"hookEventName": self.occasion.event, "additionalContext": text}
            }),
        };
        if shows_footer {
            reply["systemMessage"] = renderer.render(Template::Footer, &context).into();
        }
        Some(reply)
    }

    /// Moves the chat's state on, giving what is due and whether the chat is in Max Mode. `None`
    /// if this run is not the one to speak.
    fn take_turn(&self) -> Option<(Option<Reminder>, bool)> {
        let Self {
            env,
            event,
            situation,
            ..
        } = self;
        // A subagent shares its parent's session but not its context.
        let key = [self.id, self.payload.text("agent_id").unwrap_or_default()].concat();
        let file = |extension| chat::file(env, situation.host, &key, extension);
        let extension = match event {
            Event::Finish => return None,
            Event::Start => ChatFile::Start,
            _ => ChatFile::Turns,
        };
        let held = match chat::claim(&file(extension)) {
            Claim::Busy => return None,
            Claim::Held(held) => Some(held),
            Claim::Unwritable => None,
        };
        let mut chat = held
            .as_ref()
            .map(|held| held.chat.clone())
            .unwrap_or_default();
        if *event != Event::Start && chat == Chat::default() {
            let start = Chat::peek(&file(ChatFile::Start)).unwrap_or_default();
            (chat.told, chat.max_mode) = (start.told, start.max_mode);
        }
        if self.is_echo(&mut chat) {
            return None;
        }
        chat.max_mode = self.payload.max_mode().unwrap_or(chat.max_mode);
        if chat.place.is_none() && situation.host == Host::Cursor && !self.id.is_empty() {
            let place = |workspace: &str| Place {
                id: self.id.into(),
                workspace: workspace.into(),
            };
            chat.place = self.occasion.workspace.map(place);
        }
        let reminder = if *event == Event::Compact {
            chat.heard_at = None;
            None
        } else {
            Reminder::due(situation, *event, &mut chat, || {
                Notice::first_unheard(situation, |key| notices::claim(env, key))
            })
        };
        // Without memory there is no throttle, and a reminder after every tool would cost dearly.
        let remembered = held.is_some_and(|held| held.store(&chat).is_ok());
        (remembered || *event != Event::Tool).then_some((reminder, chat.max_mode))
    }

    /// Whether another copy of the hook has just answered this very event with the same advice.
    fn is_echo(&self, chat: &mut Chat) -> bool {
        let turn = match self.event {
            Event::Start => Some("start"),
            Event::Prompt => self
                .payload
                .text("generation_id")
                .or(self.payload.text("prompt_id")),
            _ => None,
        };
        let Some(turn) = turn else { return false };
        let advice = Advice::new(
            &self.situation,
            self.payload.max_mode().unwrap_or(chat.max_mode),
        );
        let modes = reminder::Modes::new(&self.situation, &advice);
        let mark = fingerprint(&format!("{turn} {modes:?}"));
        let last = chat.last_turn.replace((mark.clone(), self.env.now));
        last.is_some_and(|(last, at)| last == mark && within(at, self.env.now, ECHO_SECONDS))
    }

    fn voice(&self, max_mode: bool) -> (Renderer, Context) {
        crate::voice(self.env, &self.situation, self.occasion, max_mode)
    }

    fn start_background_work(&self) {
        let Self { env, situation, .. } = self;
        match (situation.host, self.payload.text("transcript_path")) {
            (Host::Cursor, _) if situation.cache.check_due(env.now) => {
                background::refresh_cursor(env);
            }
            (Host::Claude, Some(transcript)) => {
                // Also within a long turn, so that a budget's rungs are heard in time.
                // A blocked prompt starts no turn, but the figure that blocks it may have changed.
                let wait = if self.event == Event::Prompt && situation.blocker().is_some() {
                    2
                } else {
                    FRESH_FOR
                };
                let due = Stamp::at(chat::file(env, Host::Claude, self.id, ChatFile::Tracked))
                    .claim(env.now, wait);
                if due || self.event == Event::Finish {
                    let session = format!("--session={}", self.id);
                    background::refresh(env, &[&session, &format!("--transcript={transcript}")]);
                }
            }
            _ => {}
        }
    }
}
