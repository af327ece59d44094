//! What Claude Code accepts in `settings.json`, as found by trying version 2.1.358.
//!
//! It has many more settings than are listed here. These are the ones that people write by hand.

use serde_json::Value;

use super::{Checked, Place, Shape};

const TEXTS: &[&str] = &[
    "agent",
    "apiKeyHelper",
    "autoUpdatesChannel",
    "awsAuthRefresh",
    "awsCredentialExport",
    "language",
    "model",
    "otelHeadersHelper",
    "outputStyle",
    "plansDirectory",
];
const SWITCHES: &[&str] = &[
    "allowManagedHooksOnly",
    "alwaysThinkingEnabled",
    "autoMemoryEnabled",
    "disableAllHooks",
    "enableAllProjectMcpServers",
    "fastMode",
    "includeCoAuthoredBy",
    "includeGitInstructions",
    "respectGitignore",
    "skipDangerousModePermissionPrompt",
    "spinnerTipsEnabled",
    "verbose",
];
const LISTS_OF_TEXTS: &[&str] = &[
    "availableModels",
    "companyAnnouncements",
    "disabledMcpjsonServers",
    "enabledMcpjsonServers",
];
const OBJECTS: &[&str] = &[
    "enabledPlugins",
    "env",
    "fileSuggestion",
    "permissions",
    "sandbox",
    "statusLine",
];
const PERMISSION_MODES: Shape = Shape::OneOf(&[
    "default",
    "manual",
    "acceptEdits",
    "plan",
    "auto",
    "dontAsk",
    "bypassPermissions",
]);
const HANDLER_TYPES: Shape = Shape::OneOf(&["command", "prompt", "agent", "http", "mcp_tool"]);
/// A wrong entry under one of these drops the file. Under any other event only that entry is lost.
const GUARDING_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

pub fn check(text: &str) -> Checked {
    let settings: Value = serde_json::from_str(text)
        .map_err(|error| format!("it is not strict JSON; fix line {}", error.line()))?;
    let root = Place::root(&settings);
    root.may_have(TEXTS, Shape::Text)?;
    root.may_have(SWITCHES, Shape::Switch)?;
    root.may_have(LISTS_OF_TEXTS, Shape::Texts)?;
    root.may_have(OBJECTS, Shape::Object)?;
    root.may_have(&["cleanupPeriodDays"], Shape::WholeAboveZero)?;
    root.at("sandbox").may_have(&["enabled"], Shape::Switch)?;
    root.at("attribution").may_have(&["commit"], Shape::Text)?;
    permissions(&root.at("permissions"))?;
    plugins(&root.at("enabledPlugins"))?;
    status_line(&root.at("statusLine"))?;
    hooks(&root.at("hooks"))
}

fn permissions(permissions: &Place) -> Checked {
    let lists = ["allow", "deny", "ask", "additionalDirectories"];
    permissions.may_have(&lists, Shape::List)?;
    permissions.may_have(&["defaultMode"], PERMISSION_MODES)
}

fn plugins(plugins: &Place) -> Checked {
    let in_quotes = plugins
        .keys()
        .filter(|name| plugins.value[name].is_string());
    plugins.may_have(&Vec::from_iter(in_quotes), Shape::Switch)
}

fn status_line(line: &Place) -> Checked {
    if line.value.is_null() {
        return Ok(());
    }
    line.at("type").must_be(Shape::OneOf(&["command"]))?;
    line.at("command").must_be(Shape::Text)?;
    line.may_have(&["padding"], Shape::Number)
}

fn hooks(events: &Place) -> Checked {
    if events.value["matcher"].is_string() && events.value["hooks"].is_array() {
        return Err("hooks.matcher and hooks.hooks must stand under the name of an event".into());
    }
    for event in GUARDING_EVENTS {
        if events.value[event].is_null() {
            continue;
        }
        for group in events.at(event).objects()? {
            group.may_have(&["matcher"], Shape::Text)?;
            group.at("hooks").objects()?.iter().try_for_each(handler)?;
        }
    }
    Ok(())
}

fn handler(handler: &Place) -> Checked {
    handler.at("type").must_be(HANDLER_TYPES)?;
    handler.may_have(&["timeout"], Shape::AboveZero)?;
    handler.may_have(&["if", "statusMessage"], Shape::Text)?;
    handler.may_have(&["once"], Shape::Switch)?;
    match handler.value["type"].as_str() {
        Some("command") => {
            handler.at("command").must_be(Shape::Text)?;
            handler.may_have(&["args"], Shape::Texts)?;
            handler.may_have(&["async"], Shape::Switch)?;
            handler.may_have(&["shell"], Shape::OneOf(&["bash", "powershell"]))
        }
        Some("prompt" | "agent") => handler.at("prompt").must_be(Shape::Text),
        Some("http") => address(&handler.at("url")),
        _ => Ok(()),
    }
}

fn address(url: &Place) -> Checked {
    match url.value.as_str() {
        Some(text) if text.contains(':') => Ok(()),
        _ => Err(format!("{} must be a whole address", url.path)),
    }
}
