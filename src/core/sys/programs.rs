//! Our two programs: their names, their version and where they are.

use std::env::consts::EXE_SUFFIX;
use std::io;
use std::path::PathBuf;

pub const CLI: &str = "cursor-usage";
pub const HOOK: &str = "cursor-usage-hook";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// After `statusline`: print the input unchanged, for the user's own status line.
pub const PASS_ON: &str = "--pass-on";

/// One of our two programs, which are installed side by side.
pub fn path_of(name: &str) -> io::Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(format!("{name}{EXE_SUFFIX}")))
}
