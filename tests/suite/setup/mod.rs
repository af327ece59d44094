//! Setting up the hosts, checking that, and leaving again.

mod completions;
mod deleting;
mod doctor;
mod hosts;
mod loaders;
#[cfg(unix)]
mod projects;
mod secrets;
#[cfg(unix)]
mod status_line;
#[cfg(target_os = "linux")]
mod traps;

use std::collections::BTreeMap;

use cursor_usage::sys::fingerprint::fingerprint;
use serde_json::Value;

use crate::support::{Home, fixture};

pub const SETTINGS: &str = ".claude/settings.json";

/// Writes the files and receipts that `install` of 0.1.0 left in both hosts. Gives what each file
/// held before that.
pub fn install_as_0_1_0(home: &Home) -> BTreeMap<String, String> {
    let json = std::fs::read(fixture("setup/installed-by-0.1.0.json")).unwrap();
    let mut originals = BTreeMap::new();
    for file in serde_json::from_slice::<Vec<Value>>(&json).unwrap() {
        let relative = file["path"].as_str().unwrap();
        let path = home.write(relative, file["text"].as_str().unwrap());
        let name = fingerprint(path.to_str().unwrap());
        let receipt = &file["receipt"];
        home.write(
            &format!(".cursor-usage/receipts/{name}.json"),
            receipt.to_string(),
        );
        originals.insert(relative.into(), receipt["before"].as_str().unwrap().into());
    }
    originals
}

/// What `doctor` prints. It must exit with this code.
#[track_caller]
fn doctor(home: &Home, code: i32) -> String {
    let outcome = home.run(&["doctor"]);
    assert_eq!(outcome.code, code, "{}{}", outcome.stdout, outcome.stderr);
    outcome.stdout
}

/// The events that a hooks file has a list for.
fn events(home: &Home, file: &str) -> Vec<String> {
    let hooks = &home.read_json(file)["hooks"];
    hooks.as_object().unwrap().keys().cloned().collect()
}
