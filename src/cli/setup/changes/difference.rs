//! What a change adds and removes, and nothing of what stays.
//!
//! A difference of lines would show the user's own: the line that gains a comma, with its API key,
//! or all of a file that is one line. So the values are compared instead.

use cursor_usage::sys::jsonc;
use serde_json::{Map, Value};

use super::{Change, Owner};

pub struct Difference {
    pub removed: String,
    pub added: String,
}

impl Change {
    pub fn difference(&self) -> Difference {
        match self.owner {
            Owner::Shared { .. } => {
                let before = self.value_of(self.before.as_deref());
                let after = self.value_of(self.after.as_deref());
                Difference {
                    removed: members(only_in(&before, &after).map(without_variables)),
                    added: members(only_in(&after, &before)),
                }
            }
            Owner::Us => Difference {
                removed: self.before.clone().unwrap_or_default(),
                added: self.after.clone().unwrap_or_default(),
            },
            // We have not read it, and the user may have put anything there.
            Owner::Predecessor => Difference {
                removed: "(the whole file)".into(),
                added: String::new(),
            },
        }
    }

    fn value_of(&self, text: Option<&str>) -> Value {
        let text = text.unwrap_or_default().trim_start_matches('\u{feff}');
        Value::Object(jsonc::parse_object(text, &self.path).unwrap_or_default())
    }
}

/// The part of `one` that `other` lacks, with the keys that lead to it.
fn only_in(one: &Value, other: &Value) -> Option<Value> {
    match (one, other) {
        _ if one == other => None,
        (Value::Object(members), Value::Object(_)) => {
            let lacking = members
                .iter()
                .filter_map(|(key, value)| Some((key.clone(), only_in(value, &other[key])?)));
            Some(Map::from_iter(lacking))
                .filter(|members| !members.is_empty())
                .map(Value::Object)
        }
        (Value::Array(items), Value::Array(others)) => {
            let lacking = items.iter().filter_map(|item| item_only_in(item, others));
            Some(Vec::from_iter(lacking))
                .filter(|items| !items.is_empty())
                .map(Value::Array)
        }
        _ => Some(one.clone()),
    }
}

/// One of Claude Code's groups of hooks can hold both the user's and ours.
fn item_only_in(item: &Value, others: &[Value]) -> Option<Value> {
    if others.contains(item) {
        return None;
    }
    if !item["hooks"].is_array() {
        return Some(item.clone());
    }
    let handlers = others
        .iter()
        .flat_map(|group| jsonc::items(&group["hooks"]));
    let lacking = only_in(&item["hooks"], &handlers.cloned().collect())?;
    Some(Value::from_iter([("hooks", lacking)]))
}

/// Hides the values under `env`, where the user may have added a token to our server's entry.
fn without_variables(mut removed: Value) -> Value {
    let servers = removed.get_mut("mcpServers").and_then(Value::as_object_mut);
    for server in servers.into_iter().flat_map(Map::values_mut) {
        let variables = server.get_mut("env").and_then(Value::as_object_mut);
        for value in variables.into_iter().flat_map(Map::values_mut) {
            *value = "...".into();
        }
    }
    removed
}

/// An object's members, one to a line, without its own braces.
fn members(object: Option<Value>) -> String {
    let text = object.map_or(String::new(), |object| format!("{object:#}"));
    let inner = text
        .strip_prefix("{\n")
        .and_then(|rest| rest.strip_suffix("\n}"));
    inner.unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_neighbour_in_the_same_group_is_left_out() {
        let theirs = json!({"command": "guard --key secret"});
        let ours = json!({"command": "hook"});
        let before = json!({"Stop": [{"matcher": "secret", "hooks": [theirs, ours]}]});
        let after = json!({"Stop": [{"matcher": "secret", "hooks": [theirs]}]});
        let removed = json!({"Stop": [{"hooks": [ours]}]});
        assert_eq!(only_in(&before, &after), Some(removed));
        assert_eq!(only_in(&after, &before), None);
    }
}
