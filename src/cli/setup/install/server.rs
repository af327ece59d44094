//! Our entry among a host's MCP servers.

use std::fs::File;
use std::io::BufReader;

use anyhow::{Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::sys::programs::CLI;
use jsonc_parser::cst::CstObject;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Target;
use crate::setup::changes::{Changes, SharedFile};
use crate::sys::document::{self, Document};
use crate::sys::{server_entry, shell};

pub const SERVERS: &str = "mcpServers";
pub const WHAT: &str = "MCP server";

pub struct Server {
    pub name: String,
    pub object: CstObject,
}

impl Server {
    pub fn command(&self) -> String {
        document::text_member(&self.object, "command")
    }
}

/// The servers whose name and entry pass the test.
pub fn find(document: &Document, matches: impl Fn(&str, &Value) -> bool) -> Vec<Server> {
    let mut found = Vec::new();
    let servers = document.root().object_value(SERVERS);
    for property in servers.iter().flat_map(CstObject::properties) {
        if let Some(name) = property.decoded_name()
            && let Some(object) = property.object_value()
            && matches(&name, &object.to_serde_value().unwrap_or_default())
        {
            found.push(Server { name, object });
        }
    }
    found
}

pub fn ours(document: &Document) -> Vec<Server> {
    find(document, |_, entry| server_entry::runs_us(entry))
}

/// Whether the file is worth opening, to look for our server or cursor-usage-optimizer's.
///
/// Claude Code's can be huge, and may name us only as a project's folder. So this reads past all
/// but the servers without keeping it.
pub fn may_be_in(file: &SharedFile) -> bool {
    #[derive(Deserialize)]
    struct OnlyServers {
        #[serde(default, rename = "mcpServers")]
        servers: Map<String, Value>,
    }
    let read = || -> Option<OnlyServers> {
        serde_json::from_reader(BufReader::new(File::open(&file.path).ok()?)).ok()
    };
    let names_us = |only: OnlyServers| Value::from(only.servers).to_string().contains(CLI);
    file.mentions_us() && read().is_none_or(names_us)
}

/// Adds the server if asked to, and otherwise keeps one that is there working.
pub fn install(changes: &mut Changes, target: &Target, asked: bool) -> Result<()> {
    let file = target.servers_file();
    let is_there = || may_be_in(&file) && file.open().is_ok_and(|open| !ours(&open).is_empty());
    if asked || is_there() {
        changes.merge(&file, WHAT, |document, _| add(document, target))?;
    }
    Ok(())
}

pub fn uninstall(changes: &mut Changes, target: &Target) -> Result<()> {
    let file = target.servers_file();
    changes.forget_copies(&file);
    if may_be_in(&file) {
        changes.unmerge(&file, WHAT)?;
    }
    Ok(())
}

pub fn arguments(host: Host) -> Value {
    match host {
        Host::Cursor => json!(["mcp"]),
        Host::Claude => json!(["mcp", "--host", "claude"]),
    }
}

pub fn add(document: &Document, target: &Target) -> Result<()> {
    let program = target.program(CLI)?;
    let servers = document.object(&document.root(), SERVERS)?;
    let present = ours(document);
    for server in &present {
        if !shell::leads_to(&server.command(), &program, &target.env.home) {
            document::set(&server.object, "command", &json!(program));
        }
    }
    if present.is_empty() {
        ensure!(
            servers.get(CLI).is_none(),
            "{} has another server named {CLI}; rename or remove it",
            document.path.display()
        );
        let entry = json!({"type": "stdio", "command": program, "args": arguments(target.host)});
        document::set(&servers, CLI, &entry);
    }
    Ok(())
}

pub fn remove(document: &Document, before: &Value) {
    for server in ours(document) {
        document.remove_at(&[SERVERS, &server.name]);
        if before.get(SERVERS).is_none() {
            document.remove_if_bare(&[SERVERS]);
        }
    }
}
