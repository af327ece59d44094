//! Our entry among a host's MCP servers.

use anyhow::{Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::sys::programs::CLI;
use jsonc_parser::cst::CstObject;
use serde_json::{Value, json};

use super::{Target, hooks};
use crate::sys::document::{self, Document};
use crate::sys::{server_entry, shell};

pub const SERVERS: &str = "mcpServers";

/// The entries that match, with their names.
pub fn find(
    document: &Document,
    matches: impl Fn(&str, &Value) -> bool,
) -> Vec<(String, CstObject)> {
    let servers = document
        .root()
        .object_value(SERVERS)
        .map(|servers| servers.properties());
    let named = servers
        .into_iter()
        .flatten()
        .filter_map(|s| Some((s.decoded_name()?, s.object_value()?)));
    named
        .filter(|(name, entry)| matches(name, &entry.to_serde_value().unwrap_or_default()))
        .collect()
}

pub fn ours(document: &Document) -> Vec<(String, CstObject)> {
    find(document, |_, entry| server_entry::runs_us(entry))
}

pub fn arguments(target: &Target) -> Value {
    match target.host {
        Host::Cursor => json!(["mcp"]),
        Host::Claude => json!(["mcp", "--host", "claude"]),
    }
}

pub fn add(document: &Document, target: &Target) -> Result<()> {
    let (program, servers) = (
        target.program(CLI)?,
        document.object(&document.root(), SERVERS)?,
    );
    let present = ours(document);
    for (_, entry) in &present {
        if !shell::leads_to(&hooks::command(entry), &program, &target.env.home) {
            document::set(entry, "command", &json!(program));
        }
    }
    if present.is_empty() {
        let path = document.path.display();
        ensure!(
            servers.get(CLI).is_none(),
            "{path} has another server named {CLI}; rename or remove it"
        );
        document::set(
            &servers,
            CLI,
            &json!({"type": "stdio", "command": program, "args": arguments(target)}),
        );
    }
    Ok(())
}

pub fn remove(document: &Document, before: &Value) {
    for (name, _) in ours(document) {
        document.remove_at(&[SERVERS, &name]);
        if before.get(SERVERS).is_none() {
            document.remove_if_bare(&[SERVERS]);
        }
    }
}
