//! Turning a reminder into words.

mod context;
mod lookup;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Error, ErrorKind, UndefinedBehavior, Value};

pub use self::context::Context;
pub use self::lookup::{Lookup, PROJECT_FOLDER, Template, trusted_root};
use crate::advice::reminder::Reminder;
use crate::settings::Settings;
use crate::state::situation::Situation;
use crate::sys::environment::Environment;
use crate::units::money::Usd;
use crate::units::text::Figure;

/// Both hosts drop longer context, counted in UTF-16 units.
const REMINDER_LIMIT: usize = 10_000;
/// Instructions that one template may run, which bounds its memory too.
const FUEL: u64 = 50_000;

pub struct Renderer {
    engine: minijinja::Environment<'static>,
    lookup: Lookup,
}

impl Renderer {
    pub fn in_workspace(env: &Environment, settings: &Settings, workspace: Option<&str>) -> Self {
        Self::new(Lookup::new(env, settings, workspace.map(AsRef::as_ref)))
    }

    /// For the workspace that the situation's chat is in.
    pub fn of(env: &Environment, situation: &Situation) -> Self {
        let workspace = situation.chat.workspace.as_deref();
        Self::in_workspace(env, &situation.settings, workspace)
    }

    pub fn new(lookup: Lookup) -> Self {
        let mut engine = minijinja::Environment::new();
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build();
        engine.set_syntax(syntax.unwrap_or_default());
        engine.set_auto_escape_callback(|_| AutoEscape::None);
        engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        engine.set_fuel(Some(FUEL));
        engine.set_recursion_limit(100);
        engine.set_formatter(|out, _, value| Ok(out.write_str(&show(value))?));
        engine.add_filter("usd", |dollars| {
            known(dollars, |d| Usd::from_dollars(d).to_string())
        });
        engine.add_filter("pct", |pct| {
            known(pct, |pct| format!("{}%", short_percent(pct)))
        });
        engine.add_filter("meter", |pct| known(pct, meter));
        let included = lookup.clone();
        engine.set_loader(move |name| {
            let failed = |error| Error::new(ErrorKind::BadInclude, format!("{error:#}"));
            let own = included
                .find(name)
                .map_err(failed)?
                .map(|(_, source)| source);
            Ok(own.or_else(|| Template::named(name).map(|template| template.built_in().into())))
        });
        Self { engine, lookup }
    }

    pub fn engine(&self) -> &minijinja::Environment<'static> {
        &self.engine
    }

    pub fn lookup(&self) -> &Lookup {
        &self.lookup
    }

    /// Renders the user's version of the template, or the built-in if there is none that works.
    pub fn render(&self, template: Template, context: &Context) -> String {
        let render = |source: &str| {
            self.render_source(template.file_name(), source, context)
                .ok()
        };
        let own = self.lookup.find(template.file_name()).ok().flatten();
        own.and_then(|(_, source)| render(&source))
            .or_else(|| {
                Some(template.built_in())
                    .filter(|s| !s.is_empty())
                    .and_then(render)
            })
            .unwrap_or_default()
    }

    pub fn render_source(
        &self,
        name: &str,
        source: &str,
        context: &Context,
    ) -> Result<String, Error> {
        let text = self
            .engine
            .render_named_str(name, source, context.value())?;
        Ok(cut(text.trim()).to_owned())
    }

    /// The whole reminder, which is empty when there is nothing to say.
    pub fn reminder(&self, reminder: &Reminder, context: &Context) -> String {
        self.render(Template::Reminder, &self.with_parts(reminder, context))
    }

    /// The context for `reminder.md.j2`. Parts are rendered one by one, so that a broken override
    /// costs only its own part.
    pub fn with_parts(&self, reminder: &Reminder, context: &Context) -> Context {
        let context = context.with_reminder(reminder);
        context.with_parts(Template::PARTS.map(|part| {
            let text = part
                .is_part_of(reminder)
                .then(|| self.render(part, &context));
            (part.name(), text.unwrap_or_default())
        }))
    }
}

fn show(value: &Value) -> String {
    match value.kind() {
        ValueKind::None => "unknown".into(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Number if !value.is_integer() => f64::try_from(value.clone())
            .map_or_else(|_| value.to_string(), |n| Figure(n).to_string()),
        _ => value.to_string(),
    }
}

/// Formats a figure, leaving an unknown one unknown rather than zero.
fn known(figure: Value, format: impl Fn(f64) -> String) -> Result<Value, Error> {
    if figure.is_none() {
        Ok(figure)
    } else {
        Ok(format(f64::try_from(figure)?).into())
    }
}

/// Whole, except that a small percent keeps the decimal that sets it apart from zero.
pub fn short_percent(pct: f64) -> Figure {
    Figure::percent(pct, if pct < 10.0 { 1 } else { 0 })
}

fn meter(pct: f64) -> String {
    let filled = ((pct / 20.0 + 0.5) as usize).min(if pct < 100.0 { 4 } else { 5 });
    "▰".repeat(filled) + &"▱".repeat(5 - filled)
}

fn cut(text: &str) -> &str {
    let mut units = 0;
    let beyond = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > REMINDER_LIMIT
    });
    beyond.map_or(text, |(index, _)| &text[..index])
}

fn serialized(value: &impl serde::Serialize) -> Value {
    Serde(value).into()
}
