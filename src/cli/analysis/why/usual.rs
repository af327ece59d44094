//! What is usual: the median of up to 14 earlier periods of the same length that had any use.
//!
//! Half a day is not set beside whole days. While a period runs, the earlier ones are also
//! measured up to the same point.

use cursor_usage::sys::clock::{DAY, after};
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, Unit};
use serde::Serialize;

use crate::analysis::history::History;
use crate::analysis::optimize::Spent;
use crate::cost::Call;
use crate::sys::when::{Days, When};

const MOST_PERIODS: usize = 14;
/// How far back earlier 5-hour windows are looked for.
const WINDOWS_SINCE: i64 = 14 * DAY;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Usual {
    /// For a whole period. `None` if no earlier one had a cost.
    pub usual_usd: Option<Usd>,
    /// Up to the point that a running period has reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usual_so_far_usd: Option<Usd>,
    /// Up to that point too, where the period is running.
    pub usual_calls: Option<u64>,
    /// How many earlier periods had any use.
    pub usual_periods: usize,
}

/// A period, and the way to find the ones before it.
pub struct Calendar {
    period: Period,
    /// How much of it has passed, while it runs.
    elapsed: Option<SignedDuration>,
    /// Oldest first. `None` for 5-hour windows, which begin when the user does.
    earlier: Option<Vec<Period>>,
}

#[derive(Default)]
pub struct Earlier<'a> {
    pub usual: Usual,
    /// The calls of the earlier periods.
    pub calls: Vec<&'a Call>,
}

impl Calendar {
    /// `None` if the history has no start. One that has no end runs until tonight.
    pub fn of(env: &Environment, history: &History) -> Option<Self> {
        let zone = &history.query.zone;
        let tonight = Days::Today.end(env.now, zone)?;
        let period = Period::new(history.range.start?, history.range.end.unwrap_or(tonight))?;
        let is_window = history.query.period() == Some(When::Window);
        let elapsed = env.now.duration_since(period.start);
        Some(Self {
            period,
            elapsed: period.contains(env.now).then_some(elapsed),
            earlier: (!is_window).then(|| periods_before(period, zone)),
        })
    }

    pub fn is_running(&self) -> bool {
        self.elapsed.is_some()
    }

    /// The start of the earliest period that counts.
    pub fn start(&self) -> Timestamp {
        match &self.earlier {
            Some(periods) => periods.first().unwrap_or(&self.period).start,
            None => after(self.period.start, -WINDOWS_SINCE),
        }
    }

    /// Picks the earlier periods' calls out of one host's, and measures them.
    pub fn earlier<'a>(&self, calls: &[&'a Call]) -> Earlier<'a> {
        let periods = self.earlier.clone();
        let periods = periods.unwrap_or_else(|| self.earlier_windows(calls));
        let mut whole = vec![Spent::default(); periods.len()];
        let mut so_far = whole.clone();
        let mut earlier = Vec::new();
        for &call in calls {
            let Some(time) = call.time else { continue };
            let place = periods.partition_point(|period| period.end <= time);
            let Some(period) = periods.get(place).filter(|period| period.contains(time)) else {
                continue;
            };
            earlier.push(call);
            whole[place].add(call);
            let offset = time.duration_since(period.start);
            if self.elapsed.is_none_or(|elapsed| offset <= elapsed) {
                so_far[place].add(call);
            }
        }

        let used = || whole.iter().zip(&so_far).filter(|(all, _)| all.calls > 0);
        let priced = || used().filter(|(all, _)| all.cost_usd.is_some());
        let nanos = |spent: &Spent| spent.known_cost().nanos();
        let so_far_usd = median(priced().map(|(_, part)| nanos(part))).map(Usd::from_nanos);
        let usual = Usual {
            usual_usd: median(priced().map(|(all, _)| nanos(all))).map(Usd::from_nanos),
            usual_so_far_usd: so_far_usd.filter(|_| self.is_running()),
            usual_calls: median(used().map(|(_, part)| part.calls as i64)).map(|n| n as u64),
            usual_periods: used().count(),
        };
        Earlier {
            usual,
            calls: earlier,
        }
    }

    /// A window opens with the first call after the last one closed.
    fn earlier_windows(&self, calls: &[&Call]) -> Vec<Period> {
        let length = self.period.end.duration_since(self.period.start).as_secs();
        let before = self.start()..self.period.start;
        let times = calls.iter().filter_map(|call| call.time);
        let mut times = Vec::from_iter(times.filter(|time| before.contains(time)));
        times.sort_unstable();
        let mut windows: Vec<Period> = Vec::new();
        for start in times {
            if windows.last().is_none_or(|last| last.end <= start) {
                let end = after(start, length).min(self.period.start);
                windows.push(Period { start, end });
            }
        }
        windows.split_off(windows.len().saturating_sub(MOST_PERIODS))
    }
}

/// Steps back by the calendar, so that a month follows months and a day stays a day when the
/// clocks change.
fn periods_before(period: Period, zone: &TimeZone) -> Vec<Period> {
    let start = period.start.to_zoned_datetime(zone.clone());
    let end = period.end.to_zoned_datetime(zone.clone());
    let length_in = |unit: Unit| start.until((unit, &end)).unwrap_or_default();
    let months = length_in(Unit::Month);
    let is_whole_months = months.get_months() > 0 && months.get_days() == 0;
    let length = if is_whole_months {
        months
    } else {
        length_in(Unit::Day)
    };

    let mut periods = Vec::new();
    let mut end = period.start;
    for count in 1..=MOST_PERIODS as i64 {
        let earlier = length
            .checked_mul(count)
            .and_then(|by| start.checked_sub(by));
        let Ok(earlier) = earlier else { break };
        periods.extend(Period::new(earlier.timestamp(), end));
        end = earlier.timestamp();
    }
    periods.reverse();
    periods
}

fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    let upper = *values.get(values.len() / 2)?;
    let lower = values[(values.len() - 1) / 2];
    Some(lower.midpoint(upper))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::optimize::invented::Chat;

    fn period(start: &str, end: &str) -> Period {
        Period::new(start.parse().unwrap(), end.parse().unwrap()).unwrap()
    }

    #[test]
    fn a_month_follows_whole_months() {
        let march = period("2027-03-01T00:00Z", "2027-04-01T00:00Z");
        let earlier = periods_before(march, &TimeZone::UTC);
        assert_eq!(earlier.len(), 14);
        assert_eq!(
            earlier[13],
            period("2027-02-01T00:00Z", "2027-03-01T00:00Z")
        );
    }

    #[test]
    fn days_start_at_midnight_after_the_clocks_change() {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let monday = period("2027-03-29T00:00+02", "2027-03-30T00:00+02");
        let sunday = period("2027-03-28T00:00+01", "2027-03-29T00:00+02");
        assert_eq!(periods_before(monday, &zone)[13], sunday);
    }

    #[test]
    fn the_median_of_an_even_count_is_between_the_middle_two() {
        assert_eq!(median([9, 1, 3, 100].into_iter()), Some(6));
        assert_eq!(median([9, 1, 3].into_iter()), Some(3));
        assert_eq!(median([].into_iter()), None);
    }

    #[test]
    fn a_running_window_is_set_beside_the_same_part_of_earlier_windows() {
        let window = |chat: Chat| chat.requests(&[1.0]).pauses(240).requests(&[10.0]);
        let chat = window(window(Chat::new()).pauses(1000));
        let start = after(chat.calls()[3].time.unwrap(), DAY);
        let calendar = Calendar {
            period: Period::new(start, after(start, 5 * 3600)).unwrap(),
            elapsed: Some(SignedDuration::from_hours(1)),
            earlier: None,
        };
        let usual = calendar.earlier(&chat.calls()).usual;
        assert_eq!(usual.usual_periods, 2);
        assert_eq!(usual.usual_usd, Some(Usd::from_dollars(11.0)));
        assert_eq!(usual.usual_so_far_usd, Some(Usd::from_dollars(1.0)));
    }
}
