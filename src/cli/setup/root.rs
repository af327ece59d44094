//! Refusing to work as root in another user's home.

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

/// `sudo` may keep the user's `HOME`. Folders made then belong to root, and the hook, which runs
/// as the user, could never write to them.
#[cfg(unix)]
pub fn refuse_in_another_home(env: &Environment) -> Result<()> {
    use std::os::unix::fs::MetadataExt;

    const ROOT: u32 = 0;
    // SAFETY: `geteuid` takes no argument and cannot fail.
    #[expect(unsafe_code)]
    let is_root = unsafe { libc::geteuid() } == ROOT;
    let is_anothers = env.home.metadata().is_ok_and(|home| home.uid() != ROOT);
    anyhow::ensure!(
        !(is_root && is_anothers),
        "this is running as root, but {} belongs to another user, who could not write to what it \
         creates; run it as that user, without sudo",
        env.home.display()
    );
    Ok(())
}

/// On Windows a new folder takes its permissions from the one above it.
#[cfg(not(unix))]
pub fn refuse_in_another_home(_: &Environment) -> Result<()> {
    Ok(())
}
