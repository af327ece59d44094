//! A line on stderr that shows how far a long scan has come.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use cursor_usage::units::text::grouped;

use crate::analysis::history::Progress;
use crate::views::terminal::{self, ACCENT};

const CELLS: usize = 10;
const MEGABYTE: u64 = 1 << 20;

/// Stays silent without a terminal and during a short scan, and wipes itself when dropped.
pub struct ScanProgress {
    /// When to draw next. `None` for never.
    due: Option<Instant>,
    /// The width of the widest line so far.
    drawn: usize,
}

impl ScanProgress {
    /// Follows a scan of transcripts. It takes the bytes read and the bytes to read.
    pub fn shown(wanted: bool) -> impl FnMut(u64, u64) {
        let mut line = Self::new(wanted);
        move |done, total| line.show(Progress::Scanned { done, total })
    }

    /// Follows the loading of a history.
    pub fn of_history() -> impl FnMut(Progress) {
        let mut line = Self::new(true);
        move |progress| line.show(progress)
    }

    fn new(wanted: bool) -> Self {
        let shown = wanted && std::io::stderr().is_terminal();
        Self {
            due: shown.then(|| Instant::now() + Duration::from_millis(250)),
            drawn: 0,
        }
    }

    fn show(&mut self, progress: Progress) {
        let now = Instant::now();
        if self.due.is_none_or(|due| now < due) {
            return;
        }
        self.due = Some(now + Duration::from_millis(80));
        let line = words(progress);
        let width = terminal::visible_width(&line);
        // Spaces cover what is left of a longer line.
        let cover = " ".repeat(self.drawn.saturating_sub(width));
        self.drawn = self.drawn.max(width);
        let _ = write!(anstream::stderr(), "\r{line}{cover}");
    }
}

fn words(progress: Progress) -> String {
    match progress {
        Progress::Scanned { done, total } => {
            let bar = terminal::bar(done as f64 / total as f64, CELLS);
            let done = grouped(done / MEGABYTE);
            let total = grouped(total / MEGABYTE);
            format!("Reading {done} of {total} MB {ACCENT}{bar:CELLS$}{ACCENT:#}")
        }
        Progress::Fetched { calls } => format!("Fetching Cursor's history: {}", grouped(calls)),
    }
}

impl Drop for ScanProgress {
    fn drop(&mut self) {
        if self.drawn > 0 {
            let _ = write!(std::io::stderr(), "\r{}\r", " ".repeat(self.drawn));
        }
    }
}
