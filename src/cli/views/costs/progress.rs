//! A line on stderr that shows how far a long scan has come.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use cursor_usage::text::grouped;

use crate::views::terminal::{self, ACCENT};

const CELLS: usize = 10;

/// Stays silent without a terminal and during a short scan, and wipes itself when dropped.
pub struct ScanProgress {
    due: Option<Instant>,
    drawn: usize,
}

impl ScanProgress {
    pub fn shown(wanted: bool) -> impl FnMut(u64, u64) {
        let shown = wanted && std::io::stderr().is_terminal();
        let due = shown.then(|| Instant::now() + Duration::from_millis(250));
        let mut progress = Self { due, drawn: 0 };
        move |done, total| progress.show(done, total)
    }

    fn show(&mut self, done: u64, total: u64) {
        let now = Instant::now();
        if self.due.is_none_or(|due| now < due) {
            return;
        }
        self.due = Some(now + Duration::from_millis(80));
        let bar = terminal::bar(done as f64 / total as f64, CELLS);
        let amounts = format!("Reading {} of {} MB ", grouped(done >> 20), grouped(total >> 20));
        self.drawn = amounts.len() + CELLS;
        let _ = write!(anstream::stderr(), "\r{amounts}{ACCENT}{bar:CELLS$}{ACCENT:#}");
    }
}

impl Drop for ScanProgress {
    fn drop(&mut self) {
        if self.drawn > 0 {
            let _ = write!(std::io::stderr(), "\r{}\r", " ".repeat(self.drawn));
        }
    }
}
