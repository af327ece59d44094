//! The phrases that the screens of costs share.

use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::grouped;
use jiff::Timestamp;
use jiff::civil::Date;

use super::amounts::Cost;
use super::captions;
use super::dates;
use crate::analysis::history::History;
use crate::analysis::optimize::Spent;
use crate::cost::folder_name;
use crate::sys::when::{Days, When};

/// The cost, marked if it is an estimate or only a part.
pub fn cost(spent: &Spent) -> String {
    let cost = Cost {
        usd: spent.known_cost(),
        is_partial: spent.unpriced_calls > 0,
        is_estimated: spent.estimated,
    };
    cost.text()
}

/// The cost of one call. Under ten cents, whole cents would hide a difference.
pub fn per_call(cost: Usd) -> String {
    match cost.dollars() {
        dollars @ ..0.0995 => format!("${dollars:.3}"),
        _ => cost.to_string(),
    }
}

pub fn unpriced_note(spent: &Spent) -> Option<String> {
    match spent.unpriced_calls {
        0 => None,
        1 => Some("One call has no known cost, and is left out.".into()),
        count => Some(format!(
            "{} calls have no known cost, and are left out.",
            grouped(count)
        )),
    }
}

/// The history's period and filters, to follow "for" or a comma: `yesterday (project shop)`.
pub fn period(env: &Environment, history: &History) -> String {
    let dates = period_name(env, history);
    match captions::filters(history, |path| folder_name(path).into()) {
        Some(filters) => format!("{dates} ({filters})"),
        None => dates,
    }
}

fn period_name(env: &Environment, history: &History) -> String {
    let query = &history.query;
    let zone = &query.zone;
    match query.period() {
        Some(When::Window) => {
            let ends = [history.range.start, history.range.end]
                .into_iter()
                .flatten();
            let ends = Vec::from_iter(ends.map(|moment| dates::time(moment, zone)));
            return format!("the window of {}", ends.join(" to "));
        }
        Some(When::Cycle) => return "this cycle".into(),
        Some(When::Days(Days::Latest(count @ 2..))) => return format!("the last {count} days"),
        Some(When::Days(Days::Month(first))) => return first.strftime("%B %Y").to_string(),
        Some(When::Days(Days::One(_) | Days::Latest(_))) | None => {}
        Some(named) => return named.to_string().replace('-', " "),
    }
    let this_year = zone.to_datetime(env.now).year();
    let named = |day: Date| {
        let is_this_year = day.year() == this_year;
        let format = if is_this_year { "%b %-d" } else { "%b %-d %Y" };
        day.strftime(format).to_string()
    };
    match (history.range.first_day(zone), history.range.last_day(zone)) {
        (Some(first), Some(last)) if first == last => named(first),
        (Some(first), Some(last)) => format!("{} to {}", named(first), named(last)),
        (Some(first), None) => format!("{} until now", named(first)),
        (None, Some(last)) => format!("all days up to {}", named(last)),
        (None, None) => "all time".into(),
    }
}

/// `Mar 20 08:03`, for a call that may have no time.
pub fn day_and_time(history: &History, moment: Option<Timestamp>) -> String {
    match moment {
        Some(moment) => dates::day_and_time(moment, &history.query.zone),
        None => "undated".into(),
    }
}

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().map(|letter| letter.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}

/// What one period of this length is called.
pub fn unit(history: &History) -> &'static str {
    match history.query.period() {
        Some(When::Window) => "window",
        Some(When::Cycle) => "cycle",
        Some(When::Days(Days::One(_) | Days::Today | Days::Yesterday | Days::Latest(1))) => "day",
        Some(When::Days(Days::ThisWeek | Days::LastWeek | Days::Latest(7))) => "week",
        Some(When::Days(Days::Month(_) | Days::ThisMonth | Days::LastMonth)) => "month",
        Some(When::Days(Days::Latest(_))) | None => "period",
    }
}
