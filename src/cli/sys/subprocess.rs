//! Running another program for its output, within a time limit.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cursor_usage::sys::files::CONFIG_LIMIT;

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Stdout of a program that must succeed.
pub fn output(command: &mut Command, input: &[u8], limit: Duration) -> Result<String> {
    let Some(Finished {
        status,
        stdout,
        stderr,
    }) = run(command, input, limit)?
    else {
        bail!("it did not finish within {} s", limit.as_secs());
    };
    ensure!(
        status.success(),
        "it failed ({status}): {:.300}",
        stderr.trim()
    );
    Ok(stdout)
}

/// `None` if the program ran out of time and was killed.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> Result<Option<Finished>> {
    // Files rather than pipes: nothing fills up, and a child left behind cannot make us wait.
    let mut stdin = tempfile::tempfile()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    command
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let program = command.get_program().to_string_lossy().into_owned();
    let mut child = command
        .spawn()
        .with_context(|| format!("could not start {program}"))?;
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(Finished {
                status,
                stdout: read_back(stdout)?,
                stderr: read_back(stderr)?,
            }));
        }
        if started.elapsed() >= limit {
            child.kill().and_then(|()| child.wait())?;
            return Ok(None);
        }
        let pause = started.elapsed() / 20;
        std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(10)));
    }
}

fn read_back(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(CONFIG_LIMIT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
