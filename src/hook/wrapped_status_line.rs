//! `cursor-usage-hook statusline --pass-on | THEIRS`, for a user who has a status line already.
//!
//! Claude Code reports its limits only to the status line. So we read them on their way past, and
//! print the input unchanged for the user's own command.

use std::io::{self, BufReader, Read, Write};

use cursor_usage::sys::environment::Environment;

use crate::{fail_open, reader, status_line};

pub fn run() -> ! {
    fail_open::arm("");
    let payload = reader::read(BufReader::new(PassedOn(io::stdin().lock())));
    if let (Some(payload), Ok(env)) = (payload, Environment::capture()) {
        // This records the figures. The line that it gives is not shown.
        status_line::answer(&env, &payload);
    }
    std::process::exit(0)
}

/// Copies all that is read to stdout.
struct PassedOn<R>(R);

impl<R: Read> Read for PassedOn<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let mut stdout = io::stdout();
        // The user's command need not read its input.
        let _ = stdout.write_all(&buffer[..length]).and(stdout.flush());
        Ok(length)
    }
}
