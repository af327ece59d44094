//! JSON as people save it: with comments and trailing commas, but nothing looser.

use std::path::Path;

use anyhow::{Result, anyhow};
use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

use super::files;

pub const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The object that a file holds. A missing or blank file holds an empty one.
pub fn read_object(path: &Path) -> Result<Map<String, Value>> {
    match files::read_text(path, files::CONFIG_LIMIT)? {
        Some(text) => parse_object(&text, path),
        None => Ok(Map::new()),
    }
}

pub fn parse_object(text: &str, path: &Path) -> Result<Map<String, Value>> {
    match jsonc_parser::parse_to_serde_value(text, &OPTIONS) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(Value::Null) if text.trim() != "null" => Ok(Map::new()),
        Ok(_) => Err(not_an_object(path)),
        Err(error) => Err(invalid(path, error)),
    }
}

pub fn invalid(path: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!(
        "{} is not valid JSON ({cause}); fix it or move it away",
        path.display()
    )
}

pub fn not_an_object(path: &Path) -> anyhow::Error {
    anyhow!(
        "{} must hold a JSON object, {{...}}; fix it or move it away",
        path.display()
    )
}

/// Whether two names differ only in case and word separators, as `followUp` and `follow_up` do.
pub fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| !b"_- ".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// The member with this name, however it is spelled. Of several the last wins, as in JavaScript.
pub fn member<'a>(object: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    object
        .iter()
        .rfind(|(key, _)| same_name(key, name))
        .map(|(_, value)| value)
}

/// A value as a person would have typed it, so that `80` and `"80"` are alike. Blank is `None`.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    }
}

/// The items of a list, where a lone item counts as a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        item => std::slice::from_ref(item),
    }
}
