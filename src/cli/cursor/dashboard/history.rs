//! Reading a long stretch of time in windows, oldest first, so that a failure wastes little.
//!
//! Cursor sometimes answers `{}` for a window that has calls, and that looks like an empty window.
//! So each reply is checked against whatever count is already known.

use anyhow::Result;
use cursor_usage::sys::clock::{DAY, MINUTE};

use super::billing_items::is_refusal;
use super::calls::{Batch, CallList, Row, Window};
use super::paging::{Page, Slice};

const DAY_MS: i64 = DAY * 1000;
/// A window with more rows is halved.
const WINDOW_ROWS: usize = 10_000;
const BILLING_WINDOW: i64 = 30 * DAY_MS;
/// How far back Billing V2 is asked. It takes a request for each window, even an empty one.
const BILLING_DEPTH: i64 = 12 * BILLING_WINDOW;

/// The two lists need not give one call quite the same time.
pub const SKEW_MS: i64 = MINUTE * 1000;

/// Where the calls go, a window at a time.
pub trait Sink {
    fn take(&mut self, batch: &Batch) -> Result<()>;
}

impl CallList<'_> {
    /// Reads a stretch that is known to have at least `known` calls.
    pub fn read(&self, stretch: Window, known: usize, sink: &mut dyn Sink) -> Result<()> {
        let mut first = self.page(&stretch, Slice::FIRST)?;
        // Cursor may have forgotten the calls, so a second answer is accepted as it is.
        if first.count() < known {
            first = self.page(&stretch, Slice::FIRST)?;
        }
        self.read_in_halves(stretch, first, sink)
    }

    /// Reads a stretch again if Cursor now counts more than the `known` calls in it.
    pub fn read_if_grown(&self, stretch: Window, known: usize, sink: &mut dyn Sink) -> Result<()> {
        let sample = self.page(&stretch, Slice { number: 1, size: 1 })?;
        if sample.count() > known && sample.keeps_to(&stretch) {
            self.read(stretch, sample.count(), sink)?;
        }
        Ok(())
    }

    fn read_in_halves(&self, window: Window, first: Page<Row>, sink: &mut dyn Sink) -> Result<()> {
        let is_crowded = first.count() > WINDOW_ROWS && window.end - window.start > DAY_MS;
        if is_crowded && first.keeps_to(&window) {
            let middle = window.start.midpoint(window.end);
            let earlier = window.start..middle;
            let later = middle..window.end;
            let first_of_earlier = self.page(&earlier, Slice::FIRST)?;
            let first_of_later = self.page(&later, Slice::FIRST)?;
            // Where the halves do not add up, one reply was false, and the window is read whole.
            if first_of_earlier.count() + first_of_later.count() >= first.count() {
                self.read_in_halves(earlier, first_of_earlier, sink)?;
                return self.read_in_halves(later, first_of_later, sink);
            }
        }
        hand_over(self.read_on(window, first), sink)
    }

    /// Reads a stretch from Billing V2. A refusal is a failure only for an account that is on it.
    pub fn read_billing_v2(
        &self,
        stretch: Window,
        mut is_on_it: bool,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let earliest = stretch.start.max(stretch.end - BILLING_DEPTH);
        for start in (earliest..stretch.end).step_by(BILLING_WINDOW as usize) {
            let window = start..stretch.end.min(start + BILLING_WINDOW);
            let mut batch = match self.billing_items(&window) {
                Err(failure) if !is_on_it && is_refusal(&failure) => break,
                other => other?,
            };
            // There is no count to check against, and only the last window is asked for next time.
            if batch.calls.is_empty() && window.end < stretch.end {
                batch = self.billing_items(&window)?;
            }
            is_on_it |= !batch.calls.is_empty();
            hand_over(batch, sink)?;
        }
        Ok(())
    }
}

/// A window that was cut short is stored as far as it goes, and ends the fetch.
fn hand_over(batch: Batch, sink: &mut dyn Sink) -> Result<()> {
    sink.take(&batch)?;
    match batch.cut_short {
        Some(failure) => Err(failure.into()),
        None => Ok(()),
    }
}
