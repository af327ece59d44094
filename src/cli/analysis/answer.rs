//! A situation with its figures and words: what `usage` and `get_usage` give.

use cursor_usage::advice::reminder::{Modes, Reminder};
use cursor_usage::advice::usage::Usage;
use cursor_usage::advice::{Advice, Notice};
use cursor_usage::settings::budget::Level;
use cursor_usage::state::cache::Failure;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::{Context, Renderer, Template};
use serde_json::{Value, json};

use crate::refresh::plan::Current;

/// Null here means unknown and is kept; elsewhere an unknown key is left out, to save tokens.
const KEPT_WHEN_NULL: [&str; 6] = [
    "used",
    "limit",
    "usedPct",
    "usedDollars",
    "limitDollars",
    "remainingDollars",
];

pub struct Answer {
    pub advice: Advice,
    pub usage: Usage,
    /// The advice in the words that the hook would use.
    pub text: String,
    footer: Option<String>,
}

impl Answer {
    pub fn new(env: &Environment, situation: &Situation, notice: Option<Notice>) -> Self {
        let mut situation = situation.clone();
        situation.chat.workspace = workspace();
        let situation = &situation;
        let advice = Advice::new(situation);
        let usage = Usage::new(situation, &advice);
        let renderer = Renderer::of(env, situation);
        let context = Context::new(situation, &usage, "usage");
        let rung = cursor_usage::advice::budgets::statuses(situation)
            .into_iter()
            .find(|budget| budget.level > Level::Ok);
        let reminder = Reminder::full(Modes::new(situation, &advice)).with_news(notice, rung);
        let footer = || format!("```\n{}\n```", renderer.render(Template::Footer, &context));
        let (text, footer) = (
            renderer.reminder(&reminder, &context),
            usage.verbose.then(footer),
        );
        Self {
            advice,
            usage,
            text,
            footer,
        }
    }

    /// Keeps these figures but takes the other's advice: in Claude Code, the Cursor plan gives none.
    pub fn advise_as(&mut self, other: Self) {
        let Usage {
            conserve,
            exhausted,
            reason,
            claude,
            budgets,
            ..
        } = other.usage;
        let usage = &mut self.usage;
        (usage.conserve, usage.exhausted, usage.reason) = (conserve, exhausted, reason);
        (usage.claude, usage.budgets) = (claude, budgets);
        (self.advice, self.text, self.footer) = (other.advice, other.text, other.footer);
    }

    pub fn to_json(&self, current: &Current, with_raw: bool) -> Value {
        let mut json = json!(self.usage);
        json["summary"] = self.usage.summary().into();
        json["advice"] = self.text.as_str().into();
        json["footer"] = self.footer.as_deref().into();
        if current.raw.is_some() {
            json["cached"] = Value::Null;
        }
        prune(&mut json);
        if with_raw {
            json["raw"] = current.raw.clone().unwrap_or_default().into();
        }
        json
    }
}

/// The folder that the command was run in, which is the workspace for a server too.
pub fn workspace() -> Option<String> {
    std::env::current_dir()
        .ok()?
        .into_os_string()
        .into_string()
        .ok()
}

/// What a command or tool gives in place of its figures.
pub fn failure_json(error: &anyhow::Error) -> Value {
    let needs_login = error.downcast_ref().is_some_and(Failure::needs_login);
    json!({"ok": false, "needsLogin": needs_login, "error": format!("{error:#}")})
}

fn prune(json: &mut Value) {
    if let Value::Object(members) = json {
        members.retain(|key, value| !value.is_null() || KEPT_WHEN_NULL.contains(&key.as_str()));
        members.values_mut().for_each(prune);
    }
}
