//! Imports run one way: each folder uses only itself and the folders before it.

use std::path::{Path, PathBuf};

const CORE: &[&str] = &[
    "sys",
    "units",
    "hosts",
    "settings",
    "state",
    "advice",
    "templates",
];
const CLI: &[&str] = &[
    "sys", "cost", "cursor", "claude", "ledger", "refresh", "analysis", "setup", "views",
    "commands", "mcp",
];
/// `cursor-usage mcp` is a command, so it must be able to start the server.
const STARTS_THE_SERVER: &str = "crate::mcp::serve";

fn source(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .join(relative)
}

/// Each Rust file in the folder, with its lines of code. Comments are left out.
fn code_in(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"));
    let with_code = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().filter(|line| !line.trim().starts_with("//"));
        (path, Vec::from_iter(lines).join("\n"))
    };
    paths.map(with_code).collect()
}

fn assert_one_way(program: &str, layers: &[&str]) {
    for entry in source(program).read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_root = ["lib.rs", "main.rs"].contains(&name.as_str());
        assert!(
            is_root || layers.contains(&name.as_str()),
            "{name} is in no layer"
        );
    }
    for (place, layer) in layers.iter().enumerate() {
        let folder = source(program).join(layer);
        for (path, code) in code_in(&folder) {
            let code = code.replace(STARTS_THE_SERVER, "");
            let depth = path.strip_prefix(&folder).unwrap().iter().count();
            let climb = "super::".repeat(depth + usize::from(!path.ends_with("mod.rs")));
            // These two forms would hide an import from the check below.
            for hidden in ["crate::{", &climb] {
                assert!(!code.contains(hidden), "{}: {hidden}", path.display());
            }
            for later in &layers[place + 1..] {
                let import = format!("crate::{later}");
                assert!(!code.contains(&import), "{}: {import}", path.display());
            }
        }
    }
}

#[test]
fn the_library_imports_one_way() {
    assert_one_way("core", CORE);
}

#[test]
fn the_command_line_imports_one_way() {
    assert_one_way("cli", CLI);
}

#[test]
fn advice_touches_no_file_and_no_clock() {
    for (path, code) in code_in(&source("core/advice")) {
        for impure in ["Environment", "std::fs", "sys::files", "Timestamp::now"] {
            assert!(!code.contains(impure), "{}: {impure}", path.display());
        }
    }
}

#[test]
fn the_hook_names_nothing_that_is_slow_to_load() {
    let slow = [
        "ureq",
        "rusqlite",
        "tokio",
        "rmcp",
        "clap",
        "dirs::",
        "TimeZone::system",
    ];
    for (path, code) in [code_in(&source("core")), code_in(&source("hook"))].concat() {
        for name in slow {
            assert!(!code.contains(name), "{}: {name}", path.display());
        }
    }
}
