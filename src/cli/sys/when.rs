//! Periods as people type them, such as `2026-12`, `7d` and `last-month`.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

const FORMS: &str = "write a day (YYYY-MM-DD), a month (YYYY-MM), a count of days or weeks \
                     (7d, 2w), or one of today, yesterday, this-week, last-week, this-month, \
                     last-month, cycle and window";

/// The periods that have a name.
const NAMES: [(&str, When); 8] = [
    ("today", When::Days(Days::Today)),
    ("yesterday", When::Days(Days::Yesterday)),
    ("this-week", When::Days(Days::ThisWeek)),
    ("last-week", When::Days(Days::LastWeek)),
    ("this-month", When::Days(Days::ThisMonth)),
    ("last-month", When::Days(Days::LastMonth)),
    ("cycle", When::Cycle),
    ("window", When::Window),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Days(Days),
    /// Cursor's billing cycle.
    Cycle,
    /// Claude's 5-hour window.
    Window,
}

/// Whole days of the calendar. Weeks start on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Days {
    One(Date),
    /// The month that starts on this day.
    Month(Date),
    /// So many days, of which today is the last.
    Latest(u16),
    Today,
    Yesterday,
    ThisWeek,
    LastWeek,
    ThisMonth,
    LastMonth,
}

impl Days {
    pub fn first(self, today: Date) -> Date {
        match self {
            Self::One(day) | Self::Month(day) => day,
            Self::Latest(count) => today.saturating_sub((i32::from(count) - 1).days()),
            Self::Today => today,
            Self::Yesterday => today.saturating_sub(1.day()),
            Self::ThisWeek => monday_of(today),
            Self::LastWeek => monday_of(today).saturating_sub(1.week()),
            Self::ThisMonth => today.first_of_month(),
            Self::LastMonth => today.first_of_month().saturating_sub(1.month()),
        }
    }

    /// The midnight with which these days begin.
    pub fn start(self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        midnight(self.first(zone.to_datetime(now).date()), zone)
    }

    /// The midnight with which they end.
    pub fn end(self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let last = self.last(zone.to_datetime(now).date());
        midnight(last.tomorrow().ok()?, zone)
    }

    pub fn last(self, today: Date) -> Date {
        let first = self.first(today);
        match self {
            Self::One(_) | Self::Today | Self::Yesterday => first,
            Self::Latest(_) => today,
            Self::ThisWeek | Self::LastWeek => first.saturating_add(6.days()),
            Self::Month(_) | Self::ThisMonth | Self::LastMonth => first.last_of_month(),
        }
    }
}

/// The start of a day. `None` at the ends of the calendar.
pub fn midnight(day: Date, zone: &TimeZone) -> Option<Timestamp> {
    zone.to_timestamp(day.into()).ok()
}

/// The first day of the week that holds this day.
pub fn monday_of(day: Date) -> Date {
    day.saturating_sub(day.weekday().to_monday_zero_offset().days())
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase().replace([' ', '_'], "-");
        if let Some((_, named)) = NAMES.iter().find(|(name, _)| *name == text) {
            return Ok(*named);
        }
        let days = latest(&text)
            .or_else(|| month(&text))
            .or_else(|| day(&text));
        days.map(Self::Days).ok_or(FORMS)
    }
}

/// `7d` or `2w`.
fn latest(text: &str) -> Option<Days> {
    let count: u16 = match text.strip_suffix('w') {
        Some(weeks) => weeks.parse::<u16>().ok()?.checked_mul(7)?,
        None => text.strip_suffix('d')?.parse().ok()?,
    };
    (count > 0).then_some(Days::Latest(count))
}

fn month(text: &str) -> Option<Days> {
    if text.len() != "YYYY-MM".len() {
        return None;
    }
    format!("{text}-01").parse().ok().map(Days::Month)
}

fn day(text: &str) -> Option<Days> {
    // jiff would also read a day out of a day and a time, and drop the time.
    if text.len() > "YYYY-MM-DD".len() {
        return None;
    }
    text.parse().ok().map(Days::One)
}

/// The form that can be typed again.
impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Days(Days::One(day)) => write!(f, "{day}"),
            Self::Days(Days::Month(first)) => write!(f, "{}", first.strftime("%Y-%m")),
            Self::Days(Days::Latest(count)) => write!(f, "{count}d"),
            named => {
                let found = NAMES.iter().find(|(_, when)| when == named);
                f.write_str(found.map_or("", |(name, _)| name))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn days(text: &str, today: Date) -> String {
        let Ok(When::Days(days)) = text.parse() else {
            panic!("{text} names no days");
        };
        format!("{} {}", days.first(today), days.last(today))
    }

    #[test]
    fn each_form_names_its_days() {
        let sunday = date(2027, 1, 3);
        for (text, expected) in [
            ("2026-12-07", "2026-12-07 2026-12-07"),
            ("20261207", "2026-12-07 2026-12-07"),
            ("2024-02", "2024-02-01 2024-02-29"),
            ("today", "2027-01-03 2027-01-03"),
            ("Yesterday", "2027-01-02 2027-01-02"),
            ("1d", "2027-01-03 2027-01-03"),
            ("7d", "2026-12-28 2027-01-03"),
            ("2W", "2026-12-21 2027-01-03"),
            ("this-week", "2026-12-28 2027-01-03"),
            ("last week", "2026-12-21 2026-12-27"),
            ("this-month", "2027-01-01 2027-01-31"),
            ("last-month", "2026-12-01 2026-12-31"),
        ] {
            assert_eq!(days(text, sunday), expected, "{text}");
        }
    }

    #[test]
    fn last_month_is_whole_on_the_31st() {
        assert_eq!(
            days("last-month", date(2027, 3, 31)),
            "2027-02-01 2027-02-28"
        );
    }

    #[test]
    fn anything_else_is_refused() {
        let wrong = [
            "",
            "0d",
            "-1d",
            "99999w",
            "2026-13",
            "2026-02-30",
            "2026",
            "01/02/2026",
            "2026-12-01T12:00",
        ];
        for text in wrong {
            assert_eq!(text.parse::<When>(), Err(FORMS), "{text}");
        }
    }

    #[test]
    fn what_is_printed_can_be_typed_again() {
        let names = NAMES.iter().map(|(name, _)| *name);
        for text in names.chain(["2026-12-07", "2026-12", "14d"]) {
            assert_eq!(text.parse::<When>().unwrap().to_string(), text);
        }
    }
}
