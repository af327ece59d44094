//! Turning a reminder into words.

mod context;
mod filters;
mod list;
mod lookup;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Error, ErrorKind, UndefinedBehavior, Value};

pub use self::context::Context;
pub use self::filters::short_percent;
pub use self::list::Template;
pub use self::lookup::{Lookup, PROJECT_FOLDER, has_untrusted_templates, trusted_root};
use crate::advice::reminder::Reminder;
use crate::hosts::Host;
use crate::settings::Settings;
use crate::state::situation::Situation;
use crate::sys::environment::Environment;

/// Both hosts drop longer context, counted in UTF-16 units.
const REMINDER_LIMIT: usize = 10_000;
/// Instructions that one template may run, which bounds its memory too.
const FUEL: u64 = 50_000;

/// The templates that word news for the user.
const NEWS: [Template; 3] = [Template::Notice, Template::Alert, Template::Tip];

/// The finished text of a reminder. Either half may be empty.
#[derive(Debug, Default)]
pub struct Words {
    pub to_agent: String,
    pub to_user: String,
}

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
        filters::add_to(&mut engine);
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
        let name = template.file_name();
        if let Ok(Some((_, own))) = self.lookup.find(name)
            && let Ok(text) = self.render_source(name, &own, context)
        {
            return text;
        }
        // The built-in custom template is only a comment, which is not worth compiling.
        if template == Template::Custom {
            return String::new();
        }
        self.render_source(name, template.built_in(), context)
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

    /// A reminder as a host is sent it. What only the user can act on goes to the user, if the
    /// host has a way to do that.
    pub fn words(&self, host: Host, reminder: &Reminder, context: &Context) -> Words {
        if !host.can_tell_the_user() {
            let to_agent = self.reminder(reminder, context);
            return Words {
                to_agent,
                to_user: String::new(),
            };
        }
        let with_reminder = context.with_reminder(reminder);
        let mut lines = Vec::new();
        for template in NEWS {
            let news = self.part(template, reminder, &with_reminder);
            if !news.is_empty() {
                lines.push(format!("[cursor-usage] {news}"));
            }
        }
        lines.push(self.part(Template::Footer, reminder, &with_reminder));
        Words {
            to_agent: self.reminder(&reminder.for_the_agent_alone(), context),
            to_user: lines.join("\n").trim_end().into(),
        }
    }

    /// The context for `reminder.md.j2`. Parts are rendered one by one, so that a broken override
    /// costs only its own part.
    pub fn with_parts(&self, reminder: &Reminder, context: &Context) -> Context {
        let context = context.with_reminder(reminder);
        let part = |template| self.part(template, reminder, &context);
        let parts = Value::from_pairs([
            ("conserve", part(Template::Conserve)),
            ("exhausted", part(Template::Exhausted)),
            ("followup", part(Template::Followup)),
            ("budget", part(Template::Budget)),
            ("notice", NEWS.map(part).concat()),
            ("footer", part(Template::Footer)),
            ("custom", part(Template::Custom)),
        ]);
        context.with("parts", parts)
    }

    /// Empty unless the reminder has this part.
    fn part(&self, template: Template, reminder: &Reminder, context: &Context) -> String {
        if template.is_part_of(reminder) {
            self.render(template, context)
        } else {
            String::new()
        }
    }
}

/// As much of the text as a host accepts.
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
