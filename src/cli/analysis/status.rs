//! Where the sign-in, the limits and the settings come from. Nothing here uses the network.

use std::path::PathBuf;

use anyhow::Result;
use cursor_usage::advice;
use cursor_usage::hosts::{Host, claude};
use cursor_usage::settings::{Choice, Key, Layers, Settings};
use cursor_usage::state::cache::Cache;
use cursor_usage::state::limits::Limits;
use cursor_usage::state::release::ReleaseCheck;
use cursor_usage::state::situation::{Plan, Situation};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::programs::VERSION;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::cursor::credentials::{Credentials, SignIn};
use crate::refresh::{hosts, plan};
use crate::sys::fields::list;
use crate::sys::settings;

/// The settings that cursor-usage-optimizer had, and how their keys end in its `status`.
const OLD_SETTINGS: [(Key, &str); 3] = [
    (Key::Threshold, "ThresholdPct"),
    (Key::Verbose, "Verbose"),
    (Key::Followup, "Followup"),
];

pub struct Status<'a> {
    env: &'a Environment,
    pub layers: Layers<'a>,
    /// `None` where only Claude Code is in use.
    pub cursor: Option<CursorStatus>,
    /// Empty where Claude Code is not in use.
    pub claude: Vec<ClaudeAccount>,
    /// A newer version to offer.
    pub update: Option<String>,
    /// Settings that could not be understood.
    pub problems: Vec<String>,
}

pub struct CursorStatus {
    pub credentials: Credentials,
    pub cache: Cache,
}

pub struct ClaudeAccount {
    pub folder: PathBuf,
    /// When the status line last reported a change in its limits.
    pub limits_seen_at: Option<Timestamp>,
}

impl<'a> Status<'a> {
    /// `asker` is the host to describe if none is in use.
    pub fn new(env: &'a Environment, asker: Host) -> Result<Self> {
        let layers = settings::layers(env);
        let mut cursor = None;
        let mut claude = Vec::new();
        for host in hosts::to_show(env, asker) {
            match host {
                Host::Cursor => {
                    cursor = Some(CursorStatus {
                        credentials: Credentials::find(env, &layers)?,
                        cache: Cache::load(env).unwrap_or_default(),
                    });
                }
                Host::Claude => claude = ClaudeAccount::all(env),
            }
        }
        let (_, problems) = layers.settings();
        let release = ReleaseCheck::load(env);
        Ok(Self {
            env,
            layers,
            cursor,
            claude,
            update: release.and_then(|check| check.offer().map(String::from)),
            problems,
        })
    }

    /// For a user of Cursor, it has the keys of cursor-usage-optimizer's `status`.
    pub fn to_json(&self) -> Value {
        let mut json = match &self.cursor {
            Some(cursor) => cursor.to_json(self.env, &self.layers),
            None => json!({}),
        };
        if !self.claude.is_empty() {
            json["claude"] = self.claude.iter().map(ClaudeAccount::to_json).collect();
        }
        json["settings"] = settings_json(&self.layers).into();
        json["problems"] = json!(self.problems);
        json["update"] =
            json!({"available": self.update.is_some(), "local": VERSION, "latest": self.update});
        for (key, ending) in OLD_SETTINGS {
            let stored = self.layers.stored(key).unwrap_or(key.default_value());
            let variable = key.variable().and_then(|name| self.layers.variable(name));
            let (effective, _) = self.layers.resolve(key, &mut Vec::new());
            json[format!("stored{ending}")] = self.without_auto(stored);
            json[format!("env{ending}")] = variable.map(|(text, _)| text).into();
            json[format!("effective{ending}")] = self.without_auto(effective);
        }
        json
    }

    /// Those keys have no word for `auto`, so it is given as the percent that it stands for.
    fn without_auto(&self, choice: Choice) -> Value {
        let Choice::Auto = choice else {
            return choice.to_json();
        };
        let plan = match &self.cursor {
            Some(cursor) => cursor.cache.clone().into(),
            None => Plan::unknown(Host::Claude),
        };
        let situation = Situation::new(self.env.now, Settings::default(), plan);
        Choice::Percent(advice::threshold(&situation)).to_json()
    }
}

impl CursorStatus {
    /// The first sign-in, unless the last reading shows that Cursor accepted a later one.
    pub fn sign_in(&self) -> Option<SignIn> {
        let place = plan::owner(&self.cache, &self.credentials).unwrap_or(0);
        Some(self.credentials.usable.get(place)?.source)
    }

    fn to_json(&self, env: &Environment, layers: &Layers) -> Value {
        let editor = self.credentials.from(SignIn::Editor);
        let login = self.credentials.from(SignIn::Login);
        let problems = self.credentials.problems.iter();
        let reading = self.cache.reading.as_ref();
        let endpoints = list(layers.store.get("endpoints").unwrap_or(&Value::Null));
        json!({
            "authSource": self.sign_in().map_or("none", SignIn::key),
            "authProblems": Vec::from_iter(problems.map(|(_, failure)| &failure.message)),
            "cache": {
                "file": env.file(Cache::FILE).to_string_lossy(),
                "fetchedAt": reading.map(|reading| reading.fetched_at),
                "ageMinutes": reading.map(|reading| reading.age_minutes(env.now)),
                "cycleEnd": reading.and_then(|reading| Some(reading.period?.end)),
                "error": self.cache.failure.as_ref().map(|failure| &failure.message),
            },
            "localToken": {
                "available": editor.is_some(),
                "stateDbPath": self.credentials.database.to_string_lossy(),
                "teamId": editor.and_then(|editor| editor.team_id).map(|id| id.to_string()),
                "expiresAt": editor.and_then(|editor| editor.token.expires_at),
            },
            "hasSession": login.is_some(),
            "capturedAt": login.and_then(|login| login.captured_at),
            "sessionExpiresAt": login.and_then(|login| login.token.expires_at),
            "endpointCount": endpoints.len(),
            "endpoints": Vec::from_iter(endpoints.iter().filter_map(method_and_address)),
        })
    }
}

fn method_and_address(endpoint: &Value) -> Option<String> {
    let method = endpoint["method"].as_str()?;
    Some(format!("{method} {}", endpoint["url"].as_str()?))
}

impl ClaudeAccount {
    fn all(env: &Environment) -> Vec<Self> {
        let account = |folder: PathBuf| Self {
            limits_seen_at: Limits::last_seen(env, &folder).seen_at(),
            folder,
        };
        claude::config_folders(env)
            .into_iter()
            .map(account)
            .collect()
    }

    fn to_json(&self) -> Value {
        json!({"folder": self.folder.to_string_lossy(), "limitsSeenAt": self.limits_seen_at})
    }
}

pub fn settings_json(layers: &Layers) -> Map<String, Value> {
    let entry = |key: Key| {
        let (value, origin) = layers.resolve(key, &mut Vec::new());
        (
            key.name().into(),
            json!({"value": value.to_json(), "origin": origin.to_string()}),
        )
    };
    Key::ALL.into_iter().map(entry).collect()
}
