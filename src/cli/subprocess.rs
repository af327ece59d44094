//! Running another program for its output, within a time limit.

use std::io::{Read, Seek, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

/// Stdout of a program that must succeed.
pub fn output(command: &mut Command, input: &[u8], limit: Duration) -> Result<String> {
    // Files rather than pipes: nothing fills up, and a child left behind cannot make us wait.
    let (mut stdin, mut stdout, mut stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let program = command.get_program().to_string_lossy().into_owned();
    let mut child = command.spawn().with_context(|| format!("could not start {program}"))?;
    let started = Instant::now();
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if started.elapsed() < limit => {
                std::thread::sleep(Duration::from_millis(1).max(started.elapsed() / 20))
            }
            None => {
                child.kill().and_then(|()| child.wait())?;
                bail!("it did not finish within {} s", limit.as_secs());
            }
        }
    };
    let text = |file: &mut std::fs::File| -> Result<String> {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    if !status.success() {
        bail!("it failed ({status}): {:.300}", text(&mut stderr)?.trim());
    }
    text(&mut stdout)
}
