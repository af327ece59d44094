//! What a tool answers, and how that is sent.

use anyhow::Result;
use cursor_usage::units::text::printable;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

/// The keys whose text comes from a template, and may have several lines.
const WITH_LINES: [&str; 2] = ["advice", "footer"];

pub struct Reply {
    sentence: Option<String>,
    json: Value,
}

impl Reply {
    pub fn of(json: Value) -> Self {
        Self {
            sentence: None,
            json,
        }
    }

    /// Claude Code shows the model only the JSON, so the sentence goes there too, as `message`.
    pub fn saying(sentence: impl Into<String>, mut json: Value) -> Self {
        let sentence = sentence.into();
        json["message"] = sentence.as_str().into();
        Self {
            sentence: Some(sentence),
            json,
        }
    }
}

/// The JSON is both the last block of text and the structured content.
pub fn encode(outcome: Result<Reply>) -> CallToolResult {
    match outcome {
        Ok(reply) => {
            let json = cleaned(reply.json);
            let texts = reply.sentence.iter().map(|sentence| one_line(sentence));
            let texts = texts.chain([json.to_string()]);
            let mut result = CallToolResult::success(texts.map(ContentBlock::text).collect());
            result.structured_content = Some(json);
            result
        }
        Err(error) => {
            let text = one_line(&format!("{error:#}"));
            CallToolResult::error(vec![ContentBlock::text(text)])
        }
    }
}

/// Without control characters. Titles, names and Cursor's own replies are other people's text.
fn cleaned(value: Value) -> Value {
    let member = |(key, value): (String, Value)| {
        let value = match value {
            Value::String(text) if WITH_LINES.contains(&key.as_str()) => {
                Vec::from_iter(text.lines().map(printable))
                    .join("\n")
                    .into()
            }
            other => cleaned(other),
        };
        (one_line(&key), value)
    };
    match value {
        Value::String(text) => one_line(&text).into(),
        Value::Array(items) => items.into_iter().map(cleaned).collect(),
        Value::Object(members) => members.into_iter().map(member).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => value,
    }
}

fn one_line(text: &str) -> String {
    printable(&text.replace('\n', " ")).into_owned()
}
