//! Running the real hook as a host would, on a sample reading in a folder of its own, so that no
//! chat, notice or record of the user's is touched.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use cursor_usage::hosts::{Event, Host};
use cursor_usage::settings::Key;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::files::{self, CacheFile, Kind};
use serde_json::{Value, json};

use crate::analysis::preview::samples::Sample;
use crate::sys::subprocess;
use cursor_usage::sys::paths::OwnFile;

/// The timeout of our entries.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// The ways in which hosts hand a command its payload.
#[derive(Clone, Copy)]
pub enum Transport {
    /// No shell: the command is a path.
    Direct,
    Stdin,
    HereDocument,
    PowerShell,
}

impl Transport {
    pub fn of_shell_command(host: Host, platform: Platform) -> &'static [Self] {
        match (host, platform) {
            (_, Platform::Windows) => &[Self::PowerShell],
            (Host::Cursor, _) => &[Self::Stdin, Self::HereDocument],
            (Host::Claude, _) => &[Self::Stdin],
        }
    }

    pub fn describe(self) -> &'static str {
        ["a direct start", "stdin", "a here-document", "PowerShell"][self as usize]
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
    Sample::Requests.cache(sandbox.now).save(&sandbox)?;
    if host == Host::Claude {
        files::replace(
            &sandbox.file(OwnFile::Store),
            br#"{"activationThresholdPct":0}"#,
            Kind::Cache,
        )?;
    }
    let payload = json!({"session_id": "probe", "prompt": "hello", "hook_event_name": host.event_name(Event::Prompt)});

    let shell = |program: &str, flags: &[&str], script: &str| {
        let mut shell = Command::new(program);
        shell.args(flags).arg(script);
        shell
    };
    let mut process = match transport {
        Transport::Direct => Command::new(command),
        Transport::Stdin => shell("/bin/sh", &["-c"], command),
        Transport::HereDocument => shell(
            "/bin/sh",
            &["-c"],
            &format!("{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"),
        ),
        Transport::PowerShell => {
            files::replace(
                &sandbox.folder.join("payload"),
                payload.to_string().as_bytes(),
                Kind::Cache,
            )?;
            let call = if command.starts_with(['\'', '"']) {
                "& "
            } else {
                ""
            };
            let script = format!(
                "Get-Content -Raw -LiteralPath (Join-Path $env:CURSOR_USAGE_HOME payload) | {call}{command}"
            );
            shell(
                "powershell",
                &[
                    "-NoProfile",
                    "-NonInteractive",
                    "-ExecutionPolicy",
                    "Bypass",
                    "-Command",
                ],
                &script,
            )
        }
    };
    process.env("CURSOR_USAGE_HOME", scratch.path());
    for name in Key::ALL.into_iter().filter_map(Key::variable) {
        process.env_remove(name);
    }
    let input = if matches!(transport, Transport::HereDocument) {
        String::new()
    } else {
        payload.to_string()
    };
    let output = subprocess::output(&mut process, input.as_bytes(), TIME_LIMIT)?;
    let reply: Value = serde_json::from_str(&output)
        .ok()
        .context("its output is not one JSON object")?;
    let text = reply["additional_context"]
        .as_str()
        .or(reply["hookSpecificOutput"]["additionalContext"].as_str());
    text.map(Into::into).context("it gave no reminder")
}
