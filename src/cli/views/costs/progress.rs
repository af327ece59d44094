//! A line on stderr that shows how far a long scan has come.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use cursor_usage::units::text::grouped;

use crate::views::terminal::{self, ACCENT};

const CELLS: usize = 10;

/// Stays silent without a terminal and during a short scan, and wipes itself when dropped.
pub struct ScanProgress {
    due: Option<Instant>,
    drawn: usize,
}

impl ScanProgress {
    /// Takes the bytes read and the bytes to read.
    pub fn shown(wanted: bool) -> impl FnMut(u64, u64) {
        let mut progress = Self::new(wanted);
        move |done, total| {
            progress.show(|| {
                let bar = terminal::bar(done as f64 / total as f64, CELLS);
                let (done, total) = (grouped(done >> 20), grouped(total >> 20));
                format!("Reading {done} of {total} MB {ACCENT}{bar:CELLS$}{ACCENT:#}")
            })
        }
    }

    /// Takes the rows that have come from Cursor.
    pub fn of_fetch() -> impl FnMut(u64) {
        let mut progress = Self::new(true);
        move |rows| progress.show(|| format!("Fetching Cursor's history: {:<12}", grouped(rows)))
    }

    fn new(wanted: bool) -> Self {
        let shown = wanted && std::io::stderr().is_terminal();
        Self {
            due: shown.then(|| Instant::now() + Duration::from_millis(250)),
            drawn: 0,
        }
    }

    fn show(&mut self, line: impl FnOnce() -> String) {
        let now = Instant::now();
        if self.due.is_none_or(|due| now < due) {
            return;
        }
        self.due = Some(now + Duration::from_millis(80));
        let line = line();
        self.drawn = anstream::adapter::strip_str(&line)
            .to_string()
            .chars()
            .count();
        let _ = write!(anstream::stderr(), "\r{line}");
    }
}

impl Drop for ScanProgress {
    fn drop(&mut self) {
        if self.drawn > 0 {
            let _ = write!(std::io::stderr(), "\r{}\r", " ".repeat(self.drawn));
        }
    }
}
