//! The arguments that tools take: their schemas, and checking what a model sends.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Map, Value, json};

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub is_required: bool,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Flag,
    Percent,
    Seconds,
    Number,
    Text,
}

pub const fn optional(name: &'static str, kind: Kind) -> Parameter {
    Parameter {
        name,
        kind,
        is_required: false,
    }
}

pub const fn required(name: &'static str, kind: Kind) -> Parameter {
    Parameter {
        name,
        kind,
        is_required: true,
    }
}

impl Kind {
    pub fn schema(self) -> Value {
        match self {
            Self::Flag => json!({"type": "boolean"}),
            Self::Percent => json!({"type": "number", "minimum": 0, "maximum": 100}),
            Self::Seconds => json!({"type": "integer", "minimum": 30, "maximum": 600}),
            Self::Number => json!({"type": "number"}),
            Self::Text => json!({"type": "string"}),
        }
    }

    fn admits(self, value: &Value) -> bool {
        let is_number = |test: fn(f64) -> bool| value.as_f64().is_some_and(test);
        match self {
            Self::Flag => value.is_boolean(),
            Self::Percent => is_number(|pct| (0.0..=100.0).contains(&pct)),
            Self::Seconds => is_number(|it| it.fract() == 0.0 && (30.0..=600.0).contains(&it)),
            Self::Number => value.is_number(),
            Self::Text => value.is_string(),
        }
    }
}

/// Arguments that fit their tool's parameters.
pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// An unknown argument is refused, since a filter that was ignored would give a wrong sum.
    /// A tool that takes none lets any pass, because some clients add a dummy one.
    pub fn checked(mut given: Map<String, Value>, parameters: Vec<Parameter>) -> Result<Self> {
        // Some models fill in every argument, with nothing.
        given.retain(|_, value| !value.is_null() && *value != "");
        let names = Vec::from_iter(parameters.iter().map(|parameter| parameter.name));
        if let Some(unknown) = given.keys().find(|key| !names.contains(&key.as_str()))
            && !names.is_empty()
        {
            let names = names.join(", ");
            bail!("there is no argument {unknown:?}; this tool takes {names}");
        }
        for Parameter {
            name,
            kind,
            is_required,
        } in parameters
        {
            match given.get(name) {
                Some(value) => ensure!(kind.admits(value), "{name} must match {}", kind.schema()),
                None => ensure!(!is_required, "{name} is required"),
            }
        }
        Ok(Self(given))
    }

    pub fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }

    pub fn is_on(&self, name: &str) -> bool {
        *self.get(name) == true
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).as_str().map(String::from)
    }

    /// Reads a text as the command line would. The error names the argument.
    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.get(name).as_str().map(str::parse).transpose();
        parsed.map_err(|error| anyhow!("{name}: {error}"))
    }
}
