//! Telling whose entry it is, among a host's MCP servers.

use cursor_usage::sys::programs::CLI;
use serde_json::Value;

use super::fields::list;
use super::shell;

const PACKAGE: &str = "cursor-usage-optimizer";

/// Whether this entry's variables are meant for us, even if it starts us through a wrapper.
pub fn is_ours(name: &str, entry: &Value) -> bool {
    runs_us(entry) || (name == CLI && !is_predecessor(name, entry))
}

pub fn runs_us(entry: &Value) -> bool {
    entry["command"]
        .as_str()
        .is_some_and(|command| shell::is_program(command, CLI))
}

/// Whether this entry starts the npm tool cursor-usage-optimizer.
pub fn is_predecessor(name: &str, entry: &Value) -> bool {
    let mut words = list(&entry["args"])
        .iter()
        .chain([&entry["command"]])
        .filter_map(Value::as_str);
    // Our own program may well live in a folder named after the package.
    !runs_us(entry)
        && words.any(|word| {
            let word = word.replace('\\', "/");
            let from_clone = word.ends_with("/dist/index.js")
                && (name == CLI
                    || word
                        .split('/')
                        .any(|part| [PACKAGE, "cursor-usage-mcp"].contains(&part)));
            let package = word
                .rsplit('/')
                .next()
                .and_then(|file| file.split(['@', '.']).next());
            from_clone || package == Some(PACKAGE)
        })
}
