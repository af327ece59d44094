//! The variables that templates see.

use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Object};

use super::serialized;
use crate::advice::Advice;
use crate::advice::reminder::{Form, Reminder};
use crate::advice::usage::{GROUPS, Usage};
use crate::settings::budget::BudgetStatus;
use crate::state::situation::{ChatFacts, Situation};
use crate::units::money::Usd;

#[derive(Clone, Debug)]
pub struct Context {
    usage: Value,
    /// Later entries hide earlier ones.
    added: Vec<(&'static str, Value)>,
}

impl Context {
    /// `event` is the host's own name for the event.
    pub fn of(situation: &Situation, event: &str) -> Self {
        let usage = Usage::new(situation, &Advice::new(situation));
        Self::new(situation, &usage, event)
    }

    /// For a caller that already has the figures.
    pub fn new(situation: &Situation, usage: &Usage, event: &str) -> Self {
        let added = vec![
            ("host", situation.host().key().into()),
            ("event", event.into()),
            ("model", situation.chat.model.as_deref().into()),
            ("workspace", situation.chat.workspace.as_deref().into()),
            ("summary", usage.summary().into()),
            ("chat", chat_variables(&situation.chat)),
            ("notice", ().into()),
            ("tip", ().into()),
            ("checkCode", ().into()),
            ("hookInstalled", true.into()),
            ("advice", ().into()),
            ("footer", ().into()),
            ("budget", Value::from_object(Unknown)),
            ("reminder", Value::from_object(Unknown)),
            ("parts", Value::from_object(Unknown)),
        ];
        Self {
            usage: serialized(usage),
            added,
        }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.added.push((name, value.into()));
        self
    }

    pub fn with_budget(self, status: &BudgetStatus) -> Self {
        self.with("budget", serialized(status))
    }

    pub fn with_reminder(&self, reminder: &Reminder) -> Self {
        let Reminder {
            form,
            modes,
            ended,
            notice,
            budget,
            tip,
            ..
        } = reminder;
        let described = Value::from_pairs([
            ("form", serialized(form)),
            ("short", (*form == Form::Short).into()),
            ("stance", serialized(&modes.stance)),
            ("footer", modes.footer.into()),
            ("ended", serialized(ended)),
        ]);
        let context = self.clone().with("reminder", described);
        let context = context.with("notice", notice.map(|notice| notice.key()));
        let context = context.with("tip", tip.map(|tip| tip.key()));
        match budget {
            Some(status) => context.with_budget(status),
            None => context,
        }
    }

    pub fn value(&self) -> Value {
        Value::from_object(self.clone())
    }
}

/// The `chat` group. Each member is none where it is not known.
fn chat_variables(chat: &ChatFacts) -> Value {
    let dollars = |usd: Option<Usd>| Value::from(usd.map(Usd::dollars));
    // A subagent's spend counts towards its parent's, but its context is its own.
    let own = chat
        .cost
        .filter(|_| chat.is_subagent != Some(true))
        .unwrap_or_default();
    Value::from_pairs([
        ("dollars", dollars(chat.shown_usd())),
        (
            "contextTokens",
            chat.reported_context_tokens.or(own.context_tokens).into(),
        ),
        ("stepDollars", dollars(own.step_usd)),
        ("freshStepDollars", dollars(own.fresh_step_usd)),
        ("isSubagent", chat.is_subagent.into()),
    ])
}

impl Object for Context {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        if let Some((_, value)) = self.added.iter().rfind(|(added, _)| *added == name) {
            return Some(value.clone());
        }
        match self.usage.get_attr(name).ok()? {
            value if value.is_undefined() => None,
            value if value.is_none() && GROUPS.contains(&name) => Some(Value::from_object(Unknown)),
            value => Some(value),
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let usage = self.usage.try_iter().into_iter().flatten();
        Enumerator::Values(
            usage
                .chain(self.added.iter().map(|(name, _)| (*name).into()))
                .collect(),
        )
    }
}

/// A group that is not known now. It is false and each member is none, so `{{ pace.pctPerDay }}`
/// prints "unknown" while a misspelt name is still an error.
#[derive(Debug)]
struct Unknown;

impl Object for Unknown {
    fn get_value(self: &Arc<Self>, _: &Value) -> Option<Value> {
        Some(().into())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("unknown")
    }
}
