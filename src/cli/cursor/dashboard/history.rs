//! Which windows to ask each of the two services for, so that a long history comes in steps.

use anyhow::Result;
use cursor_usage::sys::clock::{DAY, MINUTE};

use super::billing_items::is_refusal;
use super::events::{Batch, Events, Window};

const DAY_MS: i64 = DAY * 1000;
/// A window with more rows is halved, so that a failure wastes little.
const WINDOW_ROWS: usize = 10_000;
const BILLING_WINDOW: i64 = 30 * DAY_MS;
/// Billing V2 takes a call for each window, even an empty one.
const BILLING_DEPTH: i64 = 12 * BILLING_WINDOW;
/// The two services need not give one call quite the same time.
pub const SKEW: i64 = MINUTE * 1000;

/// Takes each window's rows. A window that was cut short is the last.
pub type Sink<'a> = &'a mut dyn FnMut(Window, Batch) -> Result<()>;

/// What is known of the account before it is asked.
pub struct Known {
    pub on_billing_v2: bool,
    /// The time of the newest call that the first service has given.
    pub listed: Option<i64>,
}

/// Goes through a stretch of time from its start. A `Failure` of Cursor's ends it.
pub fn fetch(events: &Events, stretch: Window, known: Known, sink: Sink) -> Result<()> {
    let (mut windows, mut newest) = (vec![stretch.clone()], None);
    while let Some(window) = windows.pop() {
        let first = events.first_page(&window)?;
        let crowded = first.total > Some(WINDOW_ROWS) && window.end - window.start > DAY_MS;
        if crowded && first.keeps_to(&window) {
            let middle = window.start.midpoint(window.end);
            windows.extend([middle..window.end, window.start..middle]);
            continue;
        }
        let batch = events.read_on(&window, first);
        newest = newest.max(batch.events.iter().filter_map(|event| event.time).max());
        if let Some(failure) = batch.cut_short.clone() {
            return sink(window, batch).and(Err(failure.into()));
        }
        // An empty window proves nothing until the other service has been asked.
        if !batch.events.is_empty() {
            sink(window, batch)?;
        }
    }

    // Where the first service falls silent, the account may have been moved to the second.
    let silent = newest
        .max(known.listed)
        .map_or(stretch.start, |time| time + SKEW);
    let start = silent.max(stretch.start).max(stretch.end - BILLING_DEPTH);
    let mut on_v2 = known.on_billing_v2;
    for start in (start..stretch.end).step_by(BILLING_WINDOW as usize) {
        let window = start..stretch.end.min(start + BILLING_WINDOW);
        match events.billing_items(&window) {
            Ok(events) => {
                on_v2 |= !events.is_empty();
                sink(
                    window,
                    Batch {
                        events,
                        cut_short: None,
                        from_billing_v2: true,
                    },
                )?;
            }
            // The next fetch starts no later than the newest call, so this is asked again.
            Err(failure) if !on_v2 && is_refusal(&failure) => break,
            Err(failure) => return Err(failure.into()),
        }
    }
    Ok(())
}
