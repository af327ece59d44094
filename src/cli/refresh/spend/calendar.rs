//! The day, week and month that are running.

use anyhow::Result;
use cursor_usage::settings::budget::Span;
use cursor_usage::state::spend::{Spend, Total, Totals};
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::cost::{Entry, Pricing};
use crate::sys::when::monday_of;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calendar {
    pub day: Period,
    pub week: Period,
    pub month: Period,
}

impl Calendar {
    pub fn local(now: Timestamp) -> Result<Self> {
        Self::in_zone(now, &TimeZone::system())
    }

    /// Weeks start on Monday.
    fn in_zone(now: Timestamp, zone: &TimeZone) -> Result<Self> {
        let period = |first: Date, length: jiff::Span| -> Result<Period> {
            Ok(Period {
                start: zone.to_timestamp(first.into())?,
                end: zone.to_timestamp(first.saturating_add(length).into())?,
            })
        };
        let today = zone.to_datetime(now).date();
        let monday = monday_of(today);
        Ok(Self {
            day: period(today, 1.day())?,
            week: period(monday, 7.days())?,
            month: period(today.first_of_month(), 1.month())?,
        })
    }

    /// A week can begin before its month does.
    pub fn earliest_start(&self) -> Timestamp {
        self.week.start.min(self.month.start)
    }
}

/// What was spent in each period of a calendar.
#[derive(Clone, Copy)]
pub struct Sums {
    day: Sum,
    week: Sum,
    month: Sum,
}

#[derive(Clone, Copy)]
struct Sum {
    total: Total,
    unpriced: bool,
}

impl Sums {
    pub fn new(calendar: Calendar) -> Self {
        let empty = |period| Sum {
            total: Total {
                period,
                usd: Usd::ZERO,
            },
            unpriced: false,
        };
        Self {
            day: empty(calendar.day),
            week: empty(calendar.week),
            month: empty(calendar.month),
        }
    }

    /// Adds each entry to the periods that it falls in.
    pub fn with(mut self, entries: &[Entry]) -> Self {
        for entry in entries {
            for sum in [&mut self.day, &mut self.week, &mut self.month] {
                if entry
                    .time
                    .is_some_and(|time| sum.total.period.contains(time))
                {
                    sum.total.usd += entry.figures.cost;
                    sum.unpriced |= entry.pricing == Pricing::Unknown;
                }
            }
        }
        self
    }

    /// The figures for the hook. `was_read` says whether a period's calls could be read.
    pub fn into_spend(self, was_read: impl Fn(Period) -> bool) -> Spend {
        let mut partial_spans = Vec::new();
        for (span, sum) in [
            (Span::Day, self.day),
            (Span::Week, self.week),
            (Span::Month, self.month),
        ] {
            if sum.unpriced || !was_read(sum.total.period) {
                partial_spans.push(span);
            }
        }
        let totals = Totals {
            day: self.day.total,
            week: self.week.total,
            month: self.month.total,
            unpriced: self.week.unpriced || self.month.unpriced,
        };
        Spend {
            totals: Some(totals),
            partial_spans,
            ..Spend::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calendar(now: &str, zone: &str) -> Calendar {
        Calendar::in_zone(now.parse().unwrap(), &TimeZone::get(zone).unwrap()).unwrap()
    }

    fn ends(period: Period) -> String {
        format!("{} {}", period.start, period.end)
    }

    #[test]
    fn a_week_runs_on_across_the_new_year() {
        let old = calendar("2026-12-31T18:29:59Z", "Asia/Kolkata");
        let new = calendar("2026-12-31T18:30:00Z", "Asia/Kolkata");
        assert_eq!(old.day.end, new.day.start);
        assert_eq!(old.month.end, new.month.start);
        assert_eq!(old.week, new.week);
        assert_eq!(ends(new.week), "2026-12-27T18:30:00Z 2027-01-03T18:30:00Z");
        assert_eq!(new.earliest_start(), new.week.start);
    }

    #[test]
    fn a_day_is_shorter_when_the_clocks_go_forward() {
        let berlin = calendar("2026-03-29T12:00:00Z", "Europe/Berlin");
        assert_eq!(
            ends(berlin.day),
            "2026-03-28T23:00:00Z 2026-03-29T22:00:00Z"
        );
        // Here midnight itself is skipped.
        let havana = calendar("2026-03-08T12:00:00Z", "America/Havana");
        assert_eq!(
            ends(havana.day),
            "2026-03-08T05:00:00Z 2026-03-09T04:00:00Z"
        );
    }
}
