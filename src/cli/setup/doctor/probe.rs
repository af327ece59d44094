//! Running the real hook as a host would. It gets a sample reading in a folder of its own, so that
//! no chat, notice or record of the user's is touched.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cursor_usage::hosts::{Event, Host};
use cursor_usage::settings::Key;
use cursor_usage::state::crash::Crash;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::files::{self, CacheFile, Kind};
use cursor_usage::sys::paths::OwnFile;
use serde_json::{Value, json};

use crate::analysis::preview::samples::Sample;
use crate::setup::install::hooks::TIMEOUT_SECONDS;
use crate::sys::subprocess;

/// PowerShell alone can take this long to start on a busy machine, which is no fault of the hook.
const POWERSHELL_START_SECONDS: u64 = 25;

/// The ways in which hosts hand a command its payload.
#[derive(Clone, Copy, strum::Display)]
pub enum Transport {
    /// No shell: the command is a path.
    #[strum(to_string = "a direct start")]
    Direct,
    #[strum(to_string = "stdin")]
    Stdin,
    #[strum(to_string = "a here-document")]
    HereDocument,
    PowerShell,
}

impl Transport {
    pub fn of_shell_command(host: Host, platform: Platform) -> &'static [Self] {
        match (platform, host) {
            (Platform::Windows, Host::Cursor | Host::Claude) => &[Self::PowerShell],
            (Platform::Linux | Platform::MacOs, Host::Cursor) => &[Self::Stdin, Self::HereDocument],
            (Platform::Linux | Platform::MacOs, Host::Claude) => &[Self::Stdin],
        }
    }
}

/// What the command tells the agent on a first prompt.
pub fn reminder(
    env: &Environment,
    host: Host,
    command: &str,
    transport: Transport,
) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let sandbox = Environment {
        folder: scratch.path().into(),
        ..env.later()
    };
    give_it_something_to_say(&sandbox, host)?;
    let event = host.event_name(Event::Prompt);
    let payload = json!({"session_id": "probe", "prompt": "hello", "hook_event_name": event});
    let output = run(&sandbox, command, transport, &payload.to_string())?;
    if let Some(crash) = Crash::load(&sandbox) {
        bail!("it crashed at {}", crash.place);
    }
    let reply: Value = serde_json::from_str(&output)
        .ok()
        .context("its output is not one JSON object")?;
    let text = match host {
        Host::Cursor => &reply["additional_context"],
        Host::Claude => &reply["hookSpecificOutput"]["additionalContext"],
    };
    Ok(text.as_str().context("it gave no reminder")?.into())
}

fn give_it_something_to_say(sandbox: &Environment, host: Host) -> Result<()> {
    match host {
        Host::Cursor => Sample::Requests.cache(sandbox.now).save(sandbox),
        Host::Claude => {
            let always_conserve = json!({Key::Threshold.stored_name(): 0});
            files::write_json(&sandbox.file(OwnFile::Store), &always_conserve)
        }
    }
}

fn run(
    sandbox: &Environment,
    command: &str,
    transport: Transport,
    payload: &str,
) -> Result<String> {
    let mut input = payload;
    let mut seconds = TIMEOUT_SECONDS;
    let mut process = match transport {
        Transport::Direct => Command::new(command),
        Transport::Stdin => sh(command),
        Transport::HereDocument => {
            input = "";
            sh(&format!(
                "{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"
            ))
        }
        Transport::PowerShell => {
            files::replace(
                &sandbox.folder.join("payload"),
                payload.as_bytes(),
                Kind::Cache,
            )?;
            seconds += POWERSHELL_START_SECONDS;
            powershell(sandbox, command)
        }
    };
    process.env("CURSOR_USAGE_HOME", &sandbox.folder);
    for name in Key::ALL.into_iter().filter_map(Key::variable) {
        process.env_remove(name);
    }
    subprocess::output(&mut process, input.as_bytes(), Duration::from_secs(seconds))
}

fn sh(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script]);
    shell
}

/// Pipes the payload in from a file, as Cursor does on Windows.
fn powershell(sandbox: &Environment, command: &str) -> Command {
    let call = if command.starts_with(['\'', '"']) {
        "& "
    } else {
        ""
    };
    let read = "Get-Content -Raw -LiteralPath (Join-Path $env:CURSOR_USAGE_HOME payload)";
    // By its own place in Windows, so that it does not depend on the PATH.
    let windows = Path::new(sandbox.variable("SystemRoot").unwrap_or(r"C:\Windows"));
    let mut shell = Command::new(windows.join(r"System32\WindowsPowerShell\v1.0\powershell.exe"));
    shell.args([
        "-NoProfile",
        "-NonInteractive",
        "-ExecutionPolicy",
        "Bypass",
    ]);
    shell.args(["-Command", &format!("{read} | {call}{command}")]);
    shell
}
