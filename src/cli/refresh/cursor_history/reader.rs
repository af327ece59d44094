//! Which stretches of time to ask Cursor for.
//!
//! | Fetch | Asks for |
//! |---|---|
//! | The first, and `--refetch` | Everything since 2023 |
//! | A report's | The last two days, and the five weeks before if Cursor now counts more there |
//! | A budget's | The last two hours. Once an hour it is a report's |

use anyhow::Result;
use cursor_usage::state::reading::Reading;
use cursor_usage::sys::clock::{DAY, HOUR};

use crate::cursor::dashboard::calls::{Batch, CallList, Window};
use crate::cursor::dashboard::history::{SKEW_MS, Sink};
use crate::ledger::{Coverage, CursorAccount, Ledger};

/// The first day of 2023, before Cursor was sold.
const BEGINNING: i64 = 1_672_531_200_000;
/// A budget looks this far back, because a long call may be listed at the time that it began.
const LATEST_MS: i64 = 2 * HOUR * 1000;
/// How far back to look for late calls: a little more than a billing cycle.
const LATE_MS: i64 = 35 * DAY * 1000;

/// Moves one account's calls from Cursor into the ledger.
pub struct Reader<'a> {
    pub list: CallList<'a>,
    pub sink: LedgerSink<'a>,
    pub reading: Option<&'a Reading>,
    /// Unix milliseconds. Every window ends here, so that new calls shift no page.
    pub now: i64,
}

pub struct LedgerSink<'a> {
    pub ledger: &'a mut Ledger,
    pub account: CursorAccount,
    /// Counts the rows that were passed over.
    pub unreadable: &'a mut usize,
}

impl Reader<'_> {
    pub fn read_all_that_is_new(&mut self) -> Result<()> {
        let coverage = self.sink.coverage()?;
        self.read_list(coverage.list_from.unwrap_or(BEGINNING))?;
        self.read_billing_v2(coverage.billing_from.unwrap_or(BEGINNING))?;
        if let Some(end) = coverage.list_from {
            let earlier = end - LATE_MS..end;
            let known = self.sink.count(&earlier)?;
            self.list.read_if_grown(earlier, known, &mut self.sink)?;
        }
        Ok(())
    }

    /// Asks only the list that the account is known to be on. A move shows within the hour.
    pub fn read_latest(&mut self) -> Result<()> {
        let start = self.now - LATEST_MS;
        let coverage = self.sink.coverage()?;
        if !coverage.is_on_billing_v2() {
            self.read_list(start)?;
        }
        if self.expects_billing_v2(&coverage) {
            self.read_billing_v2(start)?;
        }
        Ok(())
    }

    fn read_list(&mut self, start: i64) -> Result<()> {
        // The start is in the future if this computer's clock is behind.
        let window = start.min(self.now - 1)..self.now;
        let mut known = self.sink.count(&window)?;
        if start == BEGINNING && self.reading.is_some_and(Reading::shows_usage) {
            known = known.max(1);
        }
        self.list.read(window, known, &mut self.sink)
    }

    /// Where the list of calls falls silent, the account may have been moved to Billing V2.
    fn read_billing_v2(&mut self, start: i64) -> Result<()> {
        let coverage = self.sink.coverage()?;
        let silent_from = coverage.newest_listed.map_or(start, |time| time + SKEW_MS);
        let window = start.max(silent_from)..self.now;
        let is_on_it = self.expects_billing_v2(&coverage);
        self.list.read_billing_v2(window, is_on_it, &mut self.sink)
    }

    fn expects_billing_v2(&self, coverage: &Coverage) -> bool {
        coverage.is_on_billing_v2() || self.reading.is_some_and(Reading::is_unified)
    }
}

impl LedgerSink<'_> {
    fn coverage(&mut self) -> Result<Coverage> {
        self.ledger.coverage(self.account)
    }

    fn count(&mut self, window: &Window) -> Result<usize> {
        self.ledger.count_listed(self.account, window)
    }
}

impl Sink for LedgerSink<'_> {
    fn take(&mut self, batch: &Batch) -> Result<()> {
        *self.unreadable += batch.unreadable;
        self.ledger.store_batch(self.account, batch)
    }
}
