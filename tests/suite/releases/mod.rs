//! Installers, updates, and what differs between systems.

mod checking;
mod elsewhere;
#[cfg(unix)]
mod install_sh;
mod installers;
mod platforms;
#[cfg(target_os = "linux")]
mod proxy;
mod replacing;
mod server;

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Home;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const BIN: &str = ".local/bin";
const MARK: &str = ".cursor-usage-release";
const NAMES: [&str; 2] = ["cursor-usage", "cursor-usage-hook"];

fn installed(home: &Home, name: &str) -> PathBuf {
    home.path(&format!("{BIN}/{name}{EXE_SUFFIX}"))
}

/// Each entry's size and time, to show that nothing was touched.
fn listing(folder: &Path) -> BTreeMap<String, (u64, std::time::SystemTime)> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().unwrap();
        (
            entry.file_name().into_string().unwrap(),
            (metadata.len(), metadata.modified().unwrap()),
        )
    };
    fs::read_dir(folder)
        .unwrap()
        .flatten()
        .map(describe)
        .collect()
}

fn source(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}
