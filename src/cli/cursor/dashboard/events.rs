//! The list of a person's calls. Its rows have no id, and can repeat from one page to the next.

use std::ops::Range;
use std::time::Instant;

use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::units::money::Usd;
use serde_json::{Value, json};

use super::breakdown::Scope;
use super::{Answer, Dashboard, TIME_LIMIT, unknown_shape};
use crate::cost::UNKNOWN;
use crate::sys::fields::{cents, count, list, name, number, time};

const PAGE_SIZE: usize = 1000;
pub const PAGE_LIMIT: usize = 1000;
const TRIES: usize = 3;

/// Unix milliseconds.
pub type Window = Range<i64>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub time: Option<i64>,
    pub model: String,
    pub chat: Option<String>,
    /// Input, output, cache writes and cache reads.
    pub tokens: [u64; 4],
    /// `None` where Cursor does not say.
    pub cost: Option<Usd>,
    pub on_demand: bool,
    pub max_mode: bool,
    /// False for a call that failed or was stopped.
    pub charged: bool,
}

/// What came of asking for a window.
pub struct Batch {
    pub events: Vec<Event>,
    /// Why these are not all.
    pub cut_short: Option<Failure>,
    pub from_billing_v2: bool,
}

pub struct Events<'a> {
    pub dashboard: Dashboard<'a>,
    pub scope: Scope,
    /// Told the number of rows in each reply.
    pub progress: &'a dyn Fn(usize),
}

pub struct Page {
    rows: Vec<Event>,
    /// Rows on all pages.
    pub total: Option<usize>,
}

impl<'a> Events<'a> {
    /// The service with a time limit for one call.
    pub fn call(&self) -> Dashboard<'a> {
        Dashboard {
            deadline: Instant::now() + TIME_LIMIT,
            ..self.dashboard
        }
    }

    pub fn first_page(&self, window: &Window) -> Answer<Page> {
        self.page(window, 1, PAGE_SIZE)
    }

    /// Every row from this page on, once.
    pub fn read_on(&self, window: &Window, first: Page) -> Batch {
        let size = first.rows.len();
        let mut pass = self.pass(window, first, PAGE_SIZE);
        // Smaller pages break elsewhere, which tells a repeat from two calls that are alike.
        for size in (1..TRIES).map(|n| size.saturating_sub(n).max(1)) {
            if pass.failure.is_some() || !pass.is_in_doubt() {
                break;
            }
            match self.page(window, 1, size) {
                Ok(first) => pass = self.pass(window, first, size),
                Err(failure) => pass.failure = Some(failure),
            }
        }
        let mut batch = pass.into_batch();
        batch.events.retain(|event| event.is_in(window));
        batch
    }

    fn pass(&self, window: &Window, first: Page, size: usize) -> Pass {
        let mut pass = Pass {
            total: first.total,
            ..Pass::default()
        };
        let mut page = first;
        while !page.rows.is_empty() {
            pass.shifted |= page.total.is_some_and(|total| Some(total) != pass.total);
            pass.add(page.rows);
            if pass.shifted || pass.total.is_some_and(|total| pass.distinct() >= total) {
                break;
            }
            let read = pass.pages.len();
            let next = if pass.is_stuck() || read == PAGE_LIMIT {
                Err(endless())
            } else {
                self.page(window, read + 1, size)
            };
            match next {
                Ok(next) => page = next,
                Err(failure) => {
                    return Pass {
                        failure: Some(failure),
                        ..pass
                    };
                }
            }
        }
        pass
    }

    fn page(&self, window: &Window, page: usize, size: usize) -> Answer<Page> {
        let mut query = match self.scope {
            Scope::Person => json!({"teamId": 0}),
            Scope::Member { team_id, user_id } => json!({"teamId": team_id, "userId": user_id}),
        };
        // Whether Cursor includes the ends is not known, so ask for a little more than is kept.
        query["startDate"] = (window.start - 1).to_string().into();
        query["endDate"] = window.end.to_string().into();
        (query["page"], query["pageSize"]) = (page.into(), size.into());
        let reply = self
            .call()
            .post("/api/dashboard/get-filtered-usage-events", &query)?;
        let rows = rows(&reply, "usageEventsDisplay", "totalUsageEventsCount")?;
        (self.progress)(rows.len());
        let total = number(&reply["totalUsageEventsCount"]).map(|total| total as usize);
        let total = total.filter(|total| *total > 0);
        Ok(Page {
            rows: rows.iter().map(event).collect::<Answer<_>>()?,
            total,
        })
    }
}

impl Page {
    pub fn keeps_to(&self, window: &Window) -> bool {
        self.rows
            .iter()
            .all(|event| event.is_in(&(window.start - 1..window.end + 1)))
    }
}

impl Event {
    pub fn is_in(&self, window: &Window) -> bool {
        self.time.is_none_or(|time| window.contains(&time))
    }
}

/// One reading of a window's pages.
#[derive(Default)]
struct Pass {
    /// Each with the number of its first rows that look like the end of the page before.
    pages: Vec<(Vec<Event>, usize)>,
    total: Option<usize>,
    /// The total changed on the way, so rows have moved between pages.
    shifted: bool,
    failure: Option<Failure>,
}

impl Pass {
    fn add(&mut self, rows: Vec<Event>) {
        let before = self.pages.last().map_or(&[][..], |(rows, _)| rows);
        let echoed = (1..=rows.len()).rfind(|&length| before.ends_with(&rows[..length]));
        self.pages.push((rows, echoed.unwrap_or(0)));
    }

    fn received(&self) -> usize {
        self.pages.iter().map(|(rows, _)| rows.len()).sum()
    }

    fn distinct(&self) -> usize {
        self.pages
            .iter()
            .map(|(rows, echoed)| rows.len() - echoed)
            .sum()
    }

    /// Whether the service sends the same rows whichever page is asked for.
    fn is_stuck(&self) -> bool {
        let is_echo = |(rows, echoed): &(Vec<Event>, usize)| {
            *echoed == rows.len() && rows.first() != rows.last()
        };
        self.pages
            .iter()
            .rev()
            .take_while(|page| is_echo(page))
            .count()
            > 1
            || self.total.is_some_and(|total| self.received() / 4 > total)
    }

    fn is_in_doubt(&self) -> bool {
        let echoes = self.received() > self.distinct();
        self.shifted || (echoes && self.total != Some(self.distinct()))
    }

    fn into_batch(mut self) -> Batch {
        let (received, total) = (self.received(), self.total.unwrap_or(0));
        let gap = if self.shifted {
            Some("Cursor's list of calls kept changing while it was read".into())
        } else {
            (received < total).then(|| format!("Cursor counted {total} calls but sent {received}"))
        };
        let gap = gap.map(|gap| Failure::new(Cause::Outage, format!("{gap}; try again later")));
        let cut_short = self.failure.take().or(gap);
        // Echoes that the total needs are real calls. Repeats are spread evenly over the pages.
        let needed = if cut_short.is_some() {
            0
        } else {
            total.saturating_sub(self.distinct())
        };
        for _ in 0..needed {
            let most = self.pages.iter_mut().map(|(_, echoed)| echoed).max();
            most.into_iter().for_each(|echoed| *echoed -= 1);
        }
        let pages = self.pages.into_iter();
        let events = pages
            .flat_map(|(rows, echoed)| rows.into_iter().skip(echoed))
            .collect();
        Batch {
            events,
            cut_short,
            from_billing_v2: false,
        }
    }
}

/// A reply's list, which is left out when it is empty. Only `companion` may then remain.
pub fn rows<'a>(reply: &'a Value, key: &str, companion: &str) -> Answer<&'a [Value]> {
    let mut members = reply.as_object().into_iter().flatten();
    if !reply[key].is_array() && members.any(|(name, value)| name != companion && !value.is_null())
    {
        return Err(unknown_shape("no list of calls"));
    }
    Ok(list(&reply[key]))
}

pub fn endless() -> Failure {
    unknown_shape("a list of calls that does not end")
}

fn event(row: &Value) -> Answer<Event> {
    let (usage, kind) = (&row["tokenUsage"], row["kind"].as_str().unwrap_or_default());
    let (time, model) = (time(&row["timestamp"]), name(&row["model"]));
    let listed = [&usage["totalCents"], &row["cursorTokenFee"]]
        .into_iter()
        .filter_map(cents);
    let shown = || {
        let dollars = row["usageBasedCosts"]
            .as_str()?
            .strip_prefix('$')?
            .replace(',', "");
        number(&dollars.into()).map(Usd::from_dollars)
    };
    let cost = cents(&row["chargedCents"])
        .or(listed.reduce(|a, b| a + b))
        .or_else(shown);
    if time.is_none() && model.is_none() && cost.is_none() {
        return Err(unknown_shape("a call with no time, model or cost"));
    }
    let tokens = [
        "inputTokens",
        "outputTokens",
        "cacheWriteTokens",
        "cacheReadTokens",
    ];
    Ok(Event {
        time: time.map(|time| time.as_millisecond()),
        model: model.unwrap_or_else(|| UNKNOWN.into()),
        chat: name(&row["conversationId"]),
        tokens: tokens.map(|kind| count(&usage[kind])),
        cost,
        on_demand: kind.ends_with("USAGE_BASED"),
        max_mode: row["maxMode"] == true,
        charged: !kind.ends_with("NOT_CHARGED"),
    })
}
