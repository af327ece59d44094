//! Telling whose entry it is, among a host's MCP servers.

use std::path::Path;

use cursor_usage::sys::jsonc;
use cursor_usage::sys::programs::CLI;
use serde_json::Value;

use super::shell;

/// The npm tool that we replace, and the name of its repository.
const PACKAGE: &str = "cursor-usage-optimizer";
const REPOSITORY: &str = "cursor-usage-mcp";
/// Words that only start the package or the script after them.
const LAUNCHERS: [&str; 14] = [
    "cmd", "/c", "wsl", "env", "node", "bun", "npx", "bunx", "pnpx", "npm", "pnpm", "yarn", "exec",
    "dlx",
];

/// Whether this entry's variables are meant for us, even if it starts us through a wrapper.
pub fn is_ours(name: &str, entry: &Value) -> bool {
    runs_us(entry) || (name == CLI && !is_predecessor(name, entry))
}

pub fn runs_us(entry: &Value) -> bool {
    entry["command"]
        .as_str()
        .is_some_and(|command| shell::is_program(command, CLI))
}

/// Whether this entry starts cursor-usage-optimizer.
///
/// Only what it starts counts. Another server may be given a folder of that name to work on.
pub fn is_predecessor(name: &str, entry: &Value) -> bool {
    let command = entry["command"].as_str().unwrap_or_default();
    if !is_launcher(command) {
        return program_name(command) == PACKAGE;
    }
    let started = jsonc::items(&entry["args"])
        .iter()
        .filter_map(Value::as_str)
        .find(|word| !word.starts_with('-') && !is_launcher(word))
        .unwrap_or_default();
    let without_version = started.split('@').next();
    without_version == Some(PACKAGE) || is_script_of_a_clone(name, started)
}

fn is_launcher(word: &str) -> bool {
    LAUNCHERS.contains(&word) || LAUNCHERS.contains(&program_name(word))
}

fn program_name(path: &str) -> &str {
    let file = shell::file_name(path);
    file.trim_end_matches(".exe").trim_end_matches(".cmd")
}

/// Its README had people run `<clone>/dist/index.js`, under our name.
fn is_script_of_a_clone(name: &str, script: &str) -> bool {
    let script = script.replace('\\', "/");
    let Some(clone) = script.strip_suffix("/dist/index.js") else {
        return false;
    };
    let manifest = jsonc::read_object(&Path::new(clone).join("package.json")).unwrap_or_default();
    let is_its_name = |name: &str| [PACKAGE, REPOSITORY].contains(&name);
    match manifest.get("name").and_then(Value::as_str) {
        Some(package) => is_its_name(package),
        None => name == CLI || is_its_name(shell::file_name(clone)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn starts_it(line: &str) -> bool {
        let words = Vec::from_iter(line.split(' '));
        is_predecessor("any", &json!({"command": words[0], "args": words[1..]}))
    }

    #[test]
    fn only_what_an_entry_starts_makes_it_the_predecessors() {
        for line in [
            "npx -y cursor-usage-optimizer",
            "C:\\node\\npx.cmd cursor-usage-optimizer@latest",
            "cmd /c npx -y cursor-usage-optimizer",
            "pnpm dlx cursor-usage-optimizer",
            "/usr/bin/cursor-usage-optimizer",
            "node /code/cursor-usage-mcp/dist/index.js",
        ] {
            assert!(starts_it(line), "{line}");
        }
        for line in [
            "npx -y @scope/server-filesystem /code/cursor-usage-optimizer",
            "npx server-git cursor-usage-optimizer",
            "uvx server-git --repository cursor-usage-optimizer",
            "node /code/cursor-usage-optimizer/tools/other/dist/index.js",
            "node server.js /code/cursor-usage-mcp/dist/index.js",
            "/code/cursor-usage-optimizer/cursor-usage mcp",
        ] {
            assert!(!starts_it(line), "{line}");
        }
    }
}
