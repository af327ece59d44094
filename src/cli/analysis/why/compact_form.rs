//! `why` for an agent, which pays for every token on each later step: the same keys as the JSON,
//! with the first few of each list and amounts in whole cents.

use cursor_usage::state::reading::model_name;
use serde_json::{Value, json};

use super::Why;

/// How many of each list are kept.
const MOST: usize = 5;
/// Keys that an agent can do without.
const DROPPED: [&str; 4] = ["project", "usual_periods", "rewritten_tokens", "models"];

impl Why {
    pub fn compact(&self) -> Value {
        let mut sources = json!(self.sources);
        for source in sources.as_array_mut().into_iter().flatten() {
            let chats = source["chats"].as_array().map_or(0, Vec::len);
            if chats > MOST {
                source["more_chats"] = json!(chats - MOST);
            }
        }
        shorten(&mut sources);
        let mut compact = json!({"sources": sources, "note": self.note});
        if let Some(pct) = self.limit_used_pct {
            compact["limit_used_pct"] = json!(pct);
        }
        if let Some(account) = &self.account {
            compact["account"] = json!(account);
        }
        if let Some(suggestion) = &self.suggestion {
            compact["suggestion"] = json!(suggestion.sentence());
        }
        compact
    }
}

fn shorten(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.truncate(MOST);
            items.iter_mut().for_each(shorten);
        }
        Value::Object(members) => {
            // A cost that is not known stays, so that it is not taken for nothing.
            members.retain(|key, value| match key.as_str() {
                "cost_usd" => true,
                "unpriced_calls" => *value != 0,
                key => !value.is_null() && !DROPPED.contains(&key),
            });
            // The agent repeats a name to the user, who knows `default` as Auto.
            if let Some(Value::String(model)) = members.get_mut("model") {
                *model = model_name(model).into();
            }
            members.values_mut().for_each(shorten);
        }
        Value::Number(number) if number.is_f64() => {
            let dollars = number.as_f64().unwrap_or_default();
            *value = json!((dollars * 100.0).round() / 100.0);
        }
        _ => {}
    }
}
