//! What Cursor accepts in `hooks.json`, as read from the loader in its SDK.

use serde_json::Value;

use super::{Checked, Place, Shape};

const EVENTS: &str = "sessionStart sessionEnd beforeSubmitPrompt preToolUse postToolUse \
    postToolUseFailure preCompact stop afterAgentResponse afterAgentThought subagentStart \
    subagentStop beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution \
    beforeReadFile beforeTabFileRead afterFileEdit afterTabFileEdit workspaceOpen";

pub fn check(text: &str) -> Checked {
    let config: Value = serde_json::from_str(&without_comments(text)).map_err(|error| {
        format!(
            "it accepts no trailing comma, and takes // or /* inside a string for a comment; \
             fix line {}",
            error.line()
        )
    })?;
    let root = Place::root(&config);
    root.at("version").must_be(Shape::WholeAboveZero)?;
    let events = root.at("hooks");
    events.must_be(Shape::Object)?;
    for event in events.keys() {
        if !EVENTS.split(' ').any(|known| known == event) {
            return Err(format!(
                "{event:?} is not an event that we know it to have; rename or remove it"
            ));
        }
        events.at(event).objects()?.iter().try_for_each(entry)?;
    }
    Ok(())
}

fn entry(entry: &Place) -> Checked {
    entry.may_have(&["type"], Shape::OneOf(&["command", "prompt"]))?;
    if entry.value["type"] == "prompt" {
        entry.at("prompt").must_be(Shape::Text)?;
    } else if entry.value["prompt"].is_string() && entry.value["command"].is_null() {
        entry.at("type").must_be(Shape::OneOf(&["prompt"]))?;
    } else {
        entry.at("command").must_be(Shape::Text)?;
    }
    entry.may_have(&["timeout"], Shape::AboveZero)?;
    entry.may_have(&["failClosed"], Shape::Switch)?;
    // Null means no limit.
    if !entry.value["loop_limit"].is_null() {
        entry.at("loop_limit").must_be(Shape::WholeAboveZero)?;
    }
    entry.may_have(&["matcher"], Shape::Text)?;
    matcher(&entry.at("matcher"))
}

fn matcher(matcher: &Place) -> Checked {
    match matcher.value.as_str() {
        None | Some("*") => Ok(()),
        Some(pattern) if regress::Regex::new(pattern).is_ok() => Ok(()),
        Some(_) => Err(format!(
            "{} must be a regular expression, in which `.*` matches anything",
            matcher.path
        )),
    }
}

/// Without regard to strings, as the loader does it. Line breaks stay, for the line number.
fn without_comments(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    // Past the last `*/` nothing needs to look for one, which keeps a long file quick.
    let length_from_last_close = text.rfind("*/").map_or(usize::MAX, |at| text.len() - at);
    while let Some((before, after)) = rest.split_once('/') {
        kept += before;
        if after.starts_with('/') {
            rest = &after[after.find('\n').unwrap_or(after.len())..];
        } else if after.len() > length_from_last_close
            && let Some(opened) = after.strip_prefix('*')
            && let Some((comment, after_comment)) = opened.split_once("*/")
        {
            kept.extend(comment.matches('\n'));
            rest = after_comment;
        } else {
            kept.push('/');
            rest = after;
        }
    }
    kept + rest
}
