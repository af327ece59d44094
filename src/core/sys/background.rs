//! Starting `cursor-usage refresh` so that the host never waits for it.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::environment::Environment;
use super::paths::StampKind;
use super::programs::{self, CLI};
use super::stamp::Stamp;

/// Longer than a refresh takes, so that only one that died is started again.
const START_INTERVAL: i64 = 30;

/// Starts a refresh of the Cursor reading for the hook, unless another process just has.
pub fn refresh_cursor(env: &Environment) -> Option<Child> {
    refresh_unless_started(env, &[])
}

/// The same for a command. Its time zone and other variables must not reach the hook's figures.
pub fn refresh_cursor_for_command(env: &Environment) -> Option<Child> {
    refresh_unless_started(env, &["--for-command".as_ref()])
}

fn refresh_unless_started(env: &Environment, arguments: &[&OsStr]) -> Option<Child> {
    if !refresh_stamp(env).claim(env.now, START_INTERVAL) {
        return None;
    }
    refresh(env, arguments)
}

pub fn refresh_stamp(env: &Environment) -> Stamp {
    Stamp::named(env, StampKind::Refresh, "")
}

/// Starts the program that lies beside this one, or else the one on the PATH.
pub fn refresh(env: &Environment, arguments: &[&OsStr]) -> Option<Child> {
    let start = |program: PathBuf| {
        let mut command = Command::new(program);
        command
            .arg("refresh")
            .args(arguments)
            .current_dir(&env.home);
        // Set only when needed, since it makes the child's whole environment be copied.
        if env.variable("CURSOR_USAGE_HOME").is_some() {
            command.env("CURSOR_USAGE_HOME", &env.folder);
        }
        detach(&mut command).spawn()
    };
    programs::path_of(CLI)
        .and_then(start)
        .or_else(|_| start(CLI.into()))
        .ok()
}

/// Cuts a child loose from this process.
///
/// Hosts wait until the hook's pipes close, and some kill its whole process group.
pub fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        use std::io;
        use std::os::windows::io::AsRawHandle;
        use std::os::windows::process::CommandExt;

        use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
        use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

        // A child inherits every inheritable handle, whatever its own streams are set to.
        let streams = [
            io::stdin().as_raw_handle(),
            io::stdout().as_raw_handle(),
            io::stderr().as_raw_handle(),
        ];
        for handle in streams {
            // SAFETY: this only changes a flag, and fails harmlessly on an invalid handle.
            #[expect(unsafe_code)]
            unsafe {
                SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0)
            };
        }
        command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
    }
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
}
