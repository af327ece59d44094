//! `cursor-usage config`.

use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::settings::{Choice, Key};
use cursor_usage::sys::environment::Environment;

use crate::analysis::status::settings_json;
use crate::sys::settings;
use crate::sys::usage_error::UsageError;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage config                     Each setting, with its value and what it does
  cursor-usage config set threshold 80%   Conserve from 80% of the plan
  cursor-usage config unset threshold     Go back to the default";

/// Show or change the settings
#[derive(clap::Args)]
#[command(override_usage = "cursor-usage config [get|set|unset] [KEY] [VALUE]")]
#[command(after_help = help())]
pub struct Config {
    /// For example `set threshold 80%`, `get verbose` or `unset repeat`
    #[arg(value_name = "WORDS", allow_negative_numbers = true)]
    words: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Config {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let words = Vec::from_iter(self.words.iter().map(String::as_str));
        match words[..] {
            [] | ["get" | "list"] => self.show_all(env),
            ["set" | "unset"] | ["set", _] => Err(usage()),
            ["get", name] | [name] => self.show(env, key(name)?),
            ["unset", name] => self.save(env, key(name)?, None),
            ["set", name, text] | [name, text] => self.set(env, key(name)?, text),
            _ => Err(usage()),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    fn set(&self, env: &Environment, key: Key, text: &str) -> Result<()> {
        let refusal = |help| UsageError(format!("{} cannot be {text:?}; {help}", key.name()));
        self.save(env, key, Some(key.parse(text).map_err(refusal)?))
    }

    fn save(&self, env: &Environment, key: Key, choice: Option<Choice>) -> Result<()> {
        let saved = settings::save(env, key, choice)?;
        if self.json {
            return self.show(env, key);
        }
        terminal::print(&terminal::wrap(&saved.message, 0, terminal::width(env)))
    }

    fn show(&self, env: &Environment, key: Key) -> Result<()> {
        let layers = settings::layers(env);
        layers.checked()?;
        if self.json {
            return terminal::print_json(&settings_json(&layers)[key.name()]);
        }
        let (value, _origin) = layers.resolve(key, &mut Vec::new());
        terminal::print(&value.to_string())
    }

    fn show_all(&self, env: &Environment) -> Result<()> {
        let layers = settings::layers(env);
        layers.checked()?;
        if self.json {
            return terminal::print_json(&settings_json(&layers));
        }
        terminal::print(&views::settings::render(
            &layers,
            &Key::ALL,
            terminal::width(env),
        ))
    }
}

fn help() -> String {
    format!("Settings: {}\n\n{EXAMPLES}", names())
}

fn names() -> String {
    Key::ALL.map(Key::name).join(", ")
}

fn key(name: &str) -> Result<Key, UsageError> {
    let found = Key::ALL.into_iter().find(|key| key.is_called(name));
    found.ok_or_else(|| {
        UsageError(format!(
            "there is no setting {name:?}; use one of {}",
            names()
        ))
    })
}

fn usage() -> anyhow::Error {
    UsageError("use `config get KEY`, `config set KEY VALUE` or `config unset KEY`".into()).into()
}
