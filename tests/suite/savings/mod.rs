//! `why` and `optimize`, run on invented chats.

mod applying;
mod chats;
mod optimize;
#[cfg(target_os = "linux")]
mod real_claude;
mod screens;
mod why;

use serde_json::Value;

use crate::support::Home;

/// The JSON of a command that must succeed.
#[track_caller]
fn json_of(home: &Home, command: &str) -> Value {
    let mut arguments = Vec::from_iter(command.split(' '));
    arguments.push("--json");
    serde_json::from_str(&home.run(&arguments).ok()).unwrap()
}

/// The item of a list whose `key` has this value, or null.
fn item<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let mut items = list.as_array().unwrap().iter();
    items
        .find(|item| item[key] == value)
        .unwrap_or(&Value::Null)
}

#[track_caller]
fn assert_dollars(value: &Value, expected: f64) {
    let is_near = value
        .as_f64()
        .is_some_and(|usd| (usd - expected).abs() < 1e-6);
    assert!(is_near, "{value} is not {expected}");
}
