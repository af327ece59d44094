use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::settings::Key;
use cursor_usage::sys::environment::Environment;

use crate::analysis::status::settings_json;
use crate::sys::settings;
use crate::sys::usage_error::UsageError;
use crate::views::{self, terminal};

/// Show or change the settings: threshold, verbose, followup, repeat, update-check
#[derive(clap::Args)]
#[command(override_usage = "cursor-usage config [get|set|unset] [KEY] [VALUE]")]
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
        let words: Vec<_> = self.words.iter().map(String::as_str).collect();
        let (key, choice) = match words[..] {
            [] | ["get" | "list"] => return self.show(env, None),
            ["set" | "unset"] | ["set", _] => return Err(usage()),
            ["get", name] | [name] => return self.show(env, Some(key(name)?)),
            ["unset", name] => (key(name)?, None),
            ["set", name, text] | [name, text] => {
                let key = key(name)?;
                let refusal =
                    |help| UsageError(format!("{} cannot be {text:?}; {help}", key.name()));
                (key, Some(key.parse(text).map_err(refusal)?))
            }
            _ => return Err(usage()),
        };
        let saved = settings::save(env, key, choice)?;
        if self.json {
            return self.show(env, Some(key));
        }
        terminal::print(&terminal::wrap(&saved.message, 0, terminal::width(env)))?;
        Ok(ExitCode::SUCCESS)
    }

    fn show(&self, env: &Environment, key: Option<Key>) -> Result<ExitCode> {
        let layers = settings::layers(env);
        layers.checked()?;
        match key {
            None if self.json => terminal::print_json(&settings_json(&layers)),
            None => terminal::print(&views::settings::render(
                &layers,
                &Key::ALL,
                terminal::width(env),
            )),
            Some(key) if self.json => terminal::print_json(&settings_json(&layers)[key.name()]),
            Some(key) => terminal::print(&layers.resolve(key, &mut Vec::new()).0.to_string()),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

fn key(name: &str) -> Result<Key, UsageError> {
    let unknown = || {
        UsageError(format!(
            "there is no setting {name:?}; use one of {}",
            Key::ALL.map(Key::name).join(", ")
        ))
    };
    Key::ALL
        .into_iter()
        .find(|key| key.is_called(name))
        .ok_or_else(unknown)
}

fn usage() -> anyhow::Error {
    UsageError("use `config get KEY`, `config set KEY VALUE` or `config unset KEY`".into()).into()
}
