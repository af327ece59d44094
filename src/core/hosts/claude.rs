//! Claude Code.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::payload::{Setter, text};
use super::{Event, Host, HostEvent, Installed, Message, Payload, Reply};
use crate::sys::environment::Environment;

pub(super) const EVENTS: &[HostEvent] = &[
    HostEvent::new("SessionStart", Event::Start, Installed::Always),
    HostEvent::new("UserPromptSubmit", Event::Prompt, Installed::Always),
    HostEvent::new("PostToolBatch", Event::Step, Installed::EveryStep),
    HostEvent::new("PostToolUse", Event::Step, Installed::Never),
    HostEvent::new("PreCompact", Event::Compact, Installed::Always),
    HostEvent::new("Stop", Event::Finish, Installed::Always),
    HostEvent::new("StopFailure", Event::Finish, Installed::Always),
    HostEvent::new("SessionEnd", Event::Finish, Installed::Always),
];

/// How a prompt begins when it is really the result of a background task.
const TASK_RESULT: &str = "<task-notification>";

/// The configuration folders that are in force, each once. Each is one account.
///
/// The first is the one that Claude Code itself would use, and it may not exist.
pub fn config_folders(env: &Environment) -> Vec<PathBuf> {
    let named = match env.path_variable("CLAUDE_CONFIG_DIR") {
        Some(folder) if folder.exists() => vec![folder],
        // ccusage taught people to list several, with commas.
        Some(list) => split_list(env, &list.to_string_lossy()),
        None => default_folders(env),
    };
    let mut folders = Vec::new();
    for folder in named.iter().map(|folder| one_spelling(folder)) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    if folders.is_empty() {
        folders.push(env.home.join(".claude"));
    }
    folders
}

fn split_list(env: &Environment, list: &str) -> Vec<PathBuf> {
    list.split(',')
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .map(|part| env.expand_home(Path::new(part)))
        .collect()
}

fn default_folders(env: &Environment) -> Vec<PathBuf> {
    let mut folders = vec![env.home.join(".claude")];
    // Some releases of 2025 kept their transcripts here.
    let config = env.path_variable("XDG_CONFIG_HOME");
    let old = config
        .unwrap_or_else(|| env.home.join(".config"))
        .join("claude");
    if old.is_dir() {
        folders.push(old);
    }
    folders
}

/// The configuration folder that a transcript lies in: `<folder>/projects/<project>/...`.
pub fn account_of_transcript(transcript: &Path) -> Option<PathBuf> {
    let mut above_the_project = transcript.ancestors().skip(2);
    let projects = above_the_project.find(|folder| folder.ends_with("projects"))?;
    Some(one_spelling(projects.parent()?))
}

/// The same path for a folder however it was reached, so that an account has one name.
pub fn one_spelling(folder: &Path) -> PathBuf {
    dunce::canonicalize(folder)
        .or_else(|_| std::path::absolute(folder))
        .unwrap_or_else(|_| folder.to_owned())
}

/// The members of a payload that only Claude Code needs.
#[derive(Debug, Default)]
pub struct Members {
    agent_id: Option<String>,
    prompt_id: Option<String>,
    is_task_result: bool,
    asks_for_cost: bool,
    follows_compaction: bool,
    cwd: Option<String>,
    pub transcript_path: Option<PathBuf>,
    /// These three are in the status line's input, and are null where they are missing.
    pub cost: Value,
    pub rate_limits: Value,
    pub context_window: Value,
}

pub(super) fn setter(name: &str) -> Option<Setter> {
    Some(match name {
        "agent_id" => |payload, value| payload.claude.agent_id = text(value),
        "prompt_id" => |payload, value| payload.claude.prompt_id = text(value),
        "source" => |payload, value| payload.claude.follows_compaction = value == "compact",
        "cwd" => |payload, value| payload.claude.cwd = text(value),
        "transcript_path" => {
            |payload, value| payload.claude.transcript_path = text(value).map(PathBuf::from)
        }
        Payload::PROMPT => |payload, value| {
            let start = value.as_str().unwrap_or_default();
            payload.claude.is_task_result = start.starts_with(TASK_RESULT);
            payload.claude.asks_for_cost = start.starts_with("/cost-track");
        },
        "cost" => |payload, value| payload.claude.cost = value,
        "rate_limits" => |payload, value| payload.claude.rate_limits = value,
        "context_window" => |payload, value| payload.claude.context_window = value,
        _ => return None,
    })
}

impl Members {
    /// The folder that the session started in. `cwd` follows the shell into subfolders.
    pub fn workspace<'a>(&'a self, env: &'a Environment) -> Option<&'a str> {
        env.variable("CLAUDE_PROJECT_DIR").or(self.cwd.as_deref())
    }
}

pub(super) fn read<'a>(
    known: &HostEvent,
    payload: &'a Payload,
    env: &'a Environment,
) -> Message<'a> {
    let own = &payload.claude;
    Message {
        host: Host::Claude,
        event: known.event,
        name: known.name,
        chat_id: payload.session_id.as_deref().unwrap_or_default(),
        subagent_id: own.agent_id.as_deref(),
        turn_id: own.prompt_id.as_deref(),
        model: payload.model.as_deref(),
        workspace: own.workspace(env),
        transcript: own.transcript_path.as_deref(),
        is_task_result: own.is_task_result,
        asks_for_cost: own.asks_for_cost,
        follows_compaction: own.follows_compaction,
        reply_is_discarded: false,
        reply_replaces_the_last: false,
    }
}

pub(super) fn encode(reply: &Reply, message: &Message) -> Value {
    match reply {
        Reply::Nothing => json!({}),
        Reply::Say { to_agent, to_user } => {
            let mut encoded = json!({});
            if !to_agent.is_empty() {
                encoded["hookSpecificOutput"] =
                    json!({"hookEventName": message.name, "additionalContext": to_agent});
            }
            if !to_user.is_empty() {
                encoded["systemMessage"] = json!(to_user);
            }
            encoded
        }
        Reply::RefusePrompt(why) => json!({"decision": "block", "reason": why}),
        Reply::EndTurn(why) => json!({"continue": false, "stopReason": why}),
    }
}
