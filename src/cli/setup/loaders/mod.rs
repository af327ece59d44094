//! How each host reads the file that holds its hooks.
//!
//! In both, one wrong value anywhere makes the host drop the whole file, and say nothing.

mod claude;
mod cursor;

use cursor_usage::hosts::Host;
use serde_json::Value;

/// What is wrong, and where. It never quotes a value, which could be a secret.
type Checked = Result<(), String>;

/// What would make the host drop a file with this text.
pub fn flaw(host: Host, text: &str) -> Option<String> {
    let text = text.trim_start_matches('\u{feff}');
    match host {
        Host::Cursor => cursor::check(text).err(),
        Host::Claude => claude::check(text).err(),
    }
}

/// What a value must be.
#[derive(Clone, Copy)]
enum Shape {
    Text,
    Switch,
    Number,
    AboveZero,
    WholeAboveZero,
    Object,
    List,
    Texts,
    OneOf(&'static [&'static str]),
}

impl Shape {
    fn fits(self, value: &Value) -> bool {
        let above_zero = value.as_f64().filter(|number| *number > 0.0);
        match self {
            Self::Text => value.is_string(),
            Self::Switch => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::AboveZero => above_zero.is_some(),
            Self::WholeAboveZero => above_zero.is_some_and(|number| number.fract() == 0.0),
            Self::Object => value.is_object(),
            Self::List => value.is_array(),
            Self::Texts => value
                .as_array()
                .is_some_and(|items| items.iter().all(Value::is_string)),
            Self::OneOf(words) => words.iter().any(|word| value == word),
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Text => "a text in quotes".into(),
            Self::Switch => "true or false, without quotes".into(),
            Self::Number => "a number".into(),
            Self::AboveZero => "a number above 0".into(),
            Self::WholeAboveZero => "a whole number above 0".into(),
            Self::Object => "an object, {...}".into(),
            Self::List => "a list, [...]".into(),
            Self::Texts => "a list of texts".into(),
            Self::OneOf(words) => format!("\"{}\"", words.join("\" or \"")),
        }
    }
}

/// A value, with the way to it, such as `hooks.stop[0]`. A missing value is null.
struct Place<'a> {
    path: String,
    value: &'a Value,
}

impl<'a> Place<'a> {
    fn root(value: &'a Value) -> Self {
        Self {
            path: String::new(),
            value,
        }
    }

    fn at(&self, key: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self {
            path: format!("{}{dot}{key}", self.path),
            value: &self.value[key],
        }
    }

    fn keys(&self) -> impl Iterator<Item = &'a str> {
        let members = self.value.as_object().into_iter().flatten();
        members.map(|(key, _)| key.as_str())
    }

    /// The items of what must be a list of objects.
    fn objects(&self) -> Result<Vec<Self>, String> {
        self.must_be(Shape::List)?;
        let mut objects = Vec::new();
        for (index, value) in self.value.as_array().into_iter().flatten().enumerate() {
            let path = format!("{}[{index}]", self.path);
            let item = Self { path, value };
            item.must_be(Shape::Object)?;
            objects.push(item);
        }
        Ok(objects)
    }

    fn must_be(&self, shape: Shape) -> Checked {
        if shape.fits(self.value) {
            Ok(())
        } else {
            Err(format!("{} must be {}", self.path, shape.describe()))
        }
    }

    /// Checks those of the keys that are there.
    fn may_have(&self, keys: &[&str], shape: Shape) -> Checked {
        keys.iter()
            .filter(|key| self.value.get(key).is_some())
            .try_for_each(|key| self.at(key).must_be(shape))
    }
}
