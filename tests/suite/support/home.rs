//! A throwaway home folder, and the programs run inside it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

pub const CLI: &str = env!("CARGO_BIN_EXE_cursor-usage");
pub const HOOK: &str = env!("CARGO_BIN_EXE_cursor-usage-hook");
/// Nothing listens on this loopback port, so a test without a dashboard reaches no one.
const NOWHERE: &str = "http://127.0.0.1:9";

pub struct Home {
    pub root: PathBuf,
    variables: Vec<(String, OsString)>,
    _scratch: tempfile::TempDir,
}

impl Home {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        // macOS reaches its temporary folder through a link, which the programs would resolve.
        let base = if cfg!(unix) {
            scratch.path().canonicalize().unwrap()
        } else {
            scratch.path().into()
        };
        let root = base.join("Zoë's home");
        fs::create_dir(&root).unwrap();
        let mut home = Self {
            root: root.clone(),
            variables: Vec::new(),
            _scratch: scratch,
        };
        home.set("HOME", &root)
            .set("USERPROFILE", &root)
            .set("TZ", "UTC");
        home.set("APPDATA", root.join("AppData").join("Roaming"));
        home.set("CURSOR_USAGE_API_URL", NOWHERE)
            .set("CURSOR_USAGE_UPDATE_URL", NOWHERE);
        if cfg!(unix) {
            home.set("PATH", "/usr/bin:/bin");
        }
        // Windows gives these to every program, and PowerShell runs none without them.
        for name in [
            "SystemRoot",
            "TEMP",
            "TMP",
            "PATHEXT",
            "PROCESSOR_IDENTIFIER",
        ] {
            std::env::var_os(name).map(|value| home.set(name, value));
        }
        home
    }

    /// Sets a variable for every later run.
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.variables.push((name.into(), value.as_ref().into()));
        self
    }

    /// Moves to a time zone where it is about noon, so that no day ends during the test.
    /// The zone is never UTC, so a local day differs from a UTC day.
    pub fn move_to_noon(&mut self) -> TimeZone {
        let utc_hour = TimeZone::UTC.to_datetime(Timestamp::now()).hour();
        let hours_behind = if utc_hour == 12 { 1 } else { utc_hour - 12 };
        let name = format!("Etc/GMT{hours_behind:+}");
        self.set("TZ", &name);
        TimeZone::get(&name).unwrap()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        relative
            .split('/')
            .fold(self.root.clone(), |path, part| path.join(part))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    #[track_caller]
    pub fn read_json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.variables.clone())
            .current_dir(&self.root);
        command
    }

    /// Runs `cursor-usage` with these arguments.
    pub fn run(&self, args: &[&str]) -> Outcome {
        run(self.command(CLI).args(args), b"")
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Outcome {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A program may rightly exit before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    Outcome {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Stdout of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Stderr of a run that must have exited with this code.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self.stderr
    }

    /// Stdout as JSON, whatever the exit code.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

pub fn fixture(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(relative)
}

/// Asserts that the text holds every part, wherever its lines were wrapped.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(unwrapped.contains(part), "missing {part:?} in:\n{text}");
    }
}

/// Waits for something that a background process does.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(
            started.elapsed() < Duration::from_secs(30),
            "never happened: {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}
