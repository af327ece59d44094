//! The phrases that the screens of `why` and `optimize` share.

use anstyle::Style;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::grouped;
use jiff::Timestamp;
use jiff::civil::Date;

use crate::analysis::history::History;
use crate::analysis::optimize::Spent;
use crate::sys::when::{Days, When};
use crate::views::costs::amounts::Cost;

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
    let query = &history.query;
    let mut filters = Vec::from_iter(query.projects.iter().map(|p| format!("project {p}")));
    filters.extend(query.branch.iter().map(|name| format!("branch {name}")));
    filters.extend(query.model.iter().map(|name| format!("model {name}")));
    filters.extend(query.chat.iter().map(|id| format!("chat {id}")));
    let dates = dates(env, history);
    if filters.is_empty() {
        dates
    } else {
        format!("{dates} ({})", filters.join(", "))
    }
}

fn dates(env: &Environment, history: &History) -> String {
    let query = &history.query;
    let zone = &query.zone;
    match query.period() {
        Some(When::Window) => return window(history),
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

fn window(history: &History) -> String {
    let hour = |moment| formatted(history, moment, "%H:%M");
    let range = history.range;
    format!("the window of {} to {}", hour(range.start), hour(range.end))
}

pub fn day(history: &History, moment: Timestamp) -> String {
    formatted(history, Some(moment), "%b %-d")
}

pub fn day_and_time(history: &History, moment: Option<Timestamp>) -> String {
    formatted(history, moment, "%b %-d %H:%M")
}

/// In the time zone of the query, which `--timezone` may have chosen.
fn formatted(history: &History, moment: Option<Timestamp>, format: &str) -> String {
    let Some(moment) = moment else {
        return "undated".into();
    };
    let local = history.query.zone.to_datetime(moment);
    local.strftime(format).to_string()
}

/// Whole lines in one style.
pub fn styled(style: Style, lines: &str) -> String {
    format!("{style}{}{style:#}\n", lines.trim_end())
}

pub fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("  {line}\n")).collect()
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
