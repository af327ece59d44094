//! How Cursor's own loader reads `hooks.json`, where one flaw voids every hook in the file.

use serde_json::Value;

const EVENTS: &str = "sessionStart sessionEnd beforeSubmitPrompt preToolUse postToolUse \
    postToolUseFailure preCompact stop afterAgentResponse afterAgentThought subagentStart subagentStop \
    beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile \
    beforeTabFileRead afterFileEdit afterTabFileEdit workspaceOpen";

/// What would make it reject this text, with the fix.
pub fn flaw(text: &str) -> Option<String> {
    let config: Value = match serde_json::from_str(&without_comments(
        text.trim_start_matches('\u{feff}'),
    )) {
        Ok(config) => config,
        Err(error) => {
            return Some(format!(
                "it accepts no trailing comma, and takes // or /* inside a string for a comment; fix line {}",
                error.line()
            ));
        }
    };
    if !config["version"].is_number() {
        return Some("it needs \"version\": 1".into());
    }
    config["hooks"].as_object()?.iter().find_map(|(event, entries)| {
        let runnable = |entry: &Value| {
            let timeout = entry.get("timeout").is_none_or(|seconds| seconds.as_f64() > Some(0.0));
            let matcher = entry.get("matcher").is_none_or(Value::is_string);
            timeout && matcher && entry["loop_limit"] != 0 && (entry["command"].is_string() || entry["prompt"].is_string())
        };
        if !EVENTS.split(' ').any(|known| known == event) {
            Some(format!("{event:?} is not an event that we know it to have; rename or remove it"))
        } else if !entries.as_array().is_some_and(|entries| entries.iter().all(runnable)) {
            Some(format!(
                "each entry under {event:?} needs a command, and any timeout or loop_limit must be above 0"
            ))
        } else {
            None
        }
    })
}

/// Without regard to strings, as the loader does it. Line breaks stay, for the line number.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    let last_close = text.rfind("*/").map_or(usize::MAX, |at| text.len() - at);
    while let Some((before, rest)) = text.split_once('/') {
        kept += before;
        text = if rest.starts_with('/') {
            &rest[rest.find('\n').unwrap_or(rest.len())..]
        } else if rest.len() > last_close
            && let Some((comment, after)) = rest
                .strip_prefix('*')
                .and_then(|open| open.split_once("*/"))
        {
            kept.extend(comment.matches('\n'));
            after
        } else {
            kept.push('/');
            rest
        };
    }
    kept + text
}
