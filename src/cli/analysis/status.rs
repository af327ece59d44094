//! Where credentials and settings come from. Nothing here uses the network.

use anyhow::Result;
use cursor_usage::settings::{Choice, Key, Layers};
use cursor_usage::state::cache::Cache;
use cursor_usage::state::release::ReleaseCheck;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::programs::VERSION;
use serde_json::{Map, Value, json};

use crate::cursor::credentials::{Credentials, Source};
use crate::sys::fields::list;
use crate::sys::settings;

pub struct Status<'a> {
    env: &'a Environment,
    pub layers: Layers<'a>,
    pub credentials: Credentials,
    pub cache: Option<Cache>,
    pub release: Option<ReleaseCheck>,
    /// Settings that could not be understood.
    pub problems: Vec<String>,
}

impl<'a> Status<'a> {
    pub fn new(env: &'a Environment) -> Result<Self> {
        let layers = settings::layers(env);
        let (credentials, problems) = (Credentials::find(env, &layers)?, layers.settings().1);
        Ok(Self {
            env,
            layers,
            credentials,
            cache: Cache::load(env),
            release: ReleaseCheck::load(env),
            problems,
        })
    }

    /// The first source, unless the last reading shows that Cursor accepted a later one.
    pub fn source(&self) -> Option<Source> {
        let used = self
            .cache
            .as_ref()
            .and_then(|cache| crate::refresh::plan::owner(cache, &self.credentials));
        self.credentials
            .usable
            .get(used.unwrap_or(0))
            .map(|credential| credential.source)
    }

    /// With the keys of cursor-usage-optimizer's `status`.
    pub fn to_json(&self) -> Value {
        let (editor, login) = (
            self.credentials.from(Source::Editor),
            self.credentials.from(Source::Login),
        );
        let reading = self.cache.as_ref().and_then(|cache| cache.reading.as_ref());
        let endpoints = list(self.layers.store.get("endpoints").unwrap_or(&Value::Null));
        let endpoint =
            |e: &Value| Some(format!("{} {}", e["method"].as_str()?, e["url"].as_str()?));
        let offer = self.release.as_ref().and_then(ReleaseCheck::offer);
        let mut json = json!({
            "authSource": self.source().map_or("none", Source::key),
            "authProblems": Vec::from_iter(self.credentials.problems.iter().map(|(_, failure)| &failure.message)),
            "cache": {
                "file": self.env.file(Cache::FILE).to_string_lossy(),
                "fetchedAt": reading.map(|reading| reading.fetched_at),
                "ageMinutes": reading.map(|reading| reading.age_minutes(self.env.now)),
                "cycleEnd": reading.and_then(|reading| Some(reading.period?.end)),
                "error": self.cache.as_ref().and_then(|cache| Some(&cache.failure.as_ref()?.message)),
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
            "endpoints": Vec::from_iter(endpoints.iter().filter_map(endpoint)),
            "settings": settings_json(&self.layers),
            "problems": self.problems,
            "update": {"available": offer.is_some(), "local": VERSION, "latest": offer},
        });
        for (key, name) in [
            (Key::Threshold, "ThresholdPct"),
            (Key::Verbose, "Verbose"),
            (Key::Followup, "Followup"),
        ] {
            let variable = key.variable().and_then(|name| self.layers.variable(name));
            json[format!("stored{name}")] =
                self.number(self.layers.stored(key).unwrap_or(key.default_value()));
            json[format!("env{name}")] = variable.map(|(text, _)| text).into();
            json[format!("effective{name}")] =
                self.number(self.layers.resolve(key, &mut Vec::new()).0);
        }
        json
    }

    /// Those keys have no word for `auto`, so it is given as the percent that it stands for.
    fn number(&self, choice: Choice) -> Value {
        let plan = self.cache.clone().unwrap_or_default().into();
        let situation =
            cursor_usage::state::situation::Situation::new(self.env.now, Default::default(), plan);
        match choice {
            Choice::Auto => Choice::Percent(cursor_usage::advice::threshold(&situation)).to_json(),
            other => other.to_json(),
        }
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
