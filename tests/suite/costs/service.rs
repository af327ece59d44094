//! Cursor's two lists of calls, with dates, pages and the faults that they are known for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use percent_encoding::percent_decode_str;

use super::*;
use crate::support::{Cursor, Outcome, Request};

pub const EVENTS: &str = "/api/dashboard/get-filtered-usage-events";
pub const ITEMS: &str = "/api/dashboard/v2/query-billing-items";
pub const DAY: i64 = 86_400_000;

pub fn ago(milliseconds: i64) -> i64 {
    Timestamp::now().as_millisecond() - milliseconds
}

/// An included call in the chat `c1`.
pub fn event(time: i64, dollars: u32) -> Value {
    json!({
        "timestamp": time.to_string(), "model": "composer-2.5", "conversationId": "c1",
        "kind": "USAGE_EVENT_KIND_INCLUDED_IN_PRO", "chargedCents": 100 * dollars,
        "tokenUsage": {"inputTokens": 10, "outputTokens": "20"},
    })
}

pub fn item(id: u32, time: i64, dollars: &str) -> Value {
    json!({
        "billingItemId": id.to_string(), "eventTime": Timestamp::from_millisecond(time).unwrap(),
        "product": "cursor", "displayExtras": {"model": "gpt-5.5"},
        "usage": {
            "prompt-text-tokens": "1", "completion-text-tokens": "2",
            "cache-write-text-tokens": "3", "cached-prompt-text-tokens": "4",
        },
        "pricing": {"currency": "USD", "contracted": dollars},
    })
}

#[derive(Default)]
pub struct Service {
    pub events: Vec<Value>,
    /// `None` answers 404.
    pub items: Option<Vec<Value>>,
    pub largest_page: Option<usize>,
    /// Rows that each page repeats from the one before.
    pub repeats: usize,
    /// Replies until an outage.
    pub replies_left: Option<usize>,
    /// Turns up once the first page has been sent.
    pub late: Option<Value>,
    /// The numbers of the requests, from 1, that are answered with `{}` whatever they ask.
    pub blank_replies: Vec<usize>,
    pub requests: usize,
}

pub type Shared = Arc<Mutex<Service>>;

impl Service {
    pub fn of(events: impl IntoIterator<Item = Value>) -> Self {
        Self {
            events: events.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn start(self) -> (Cursor, Shared) {
        let (cursor, shared) = (Cursor::on("pro-plus-two-pools"), Arc::new(Mutex::new(self)));
        for path in [EVENTS, ITEMS] {
            let shared = shared.clone();
            cursor.handle(path, move |request| shared.lock().unwrap().answer(request));
        }
        (cursor, shared)
    }

    fn answer(&mut self, request: &Request) -> Value {
        match &mut self.replies_left {
            Some(0) => return json!({"status": 503}),
            left => *left = left.map(|left| left - 1),
        }
        self.requests += 1;
        if self.blank_replies.contains(&self.requests) {
            return json!({"status": 200, "body": {}});
        }
        let body = match request.path.as_str() {
            EVENTS => Some(self.events(&request.body)),
            _ => self.items(&request.query),
        };
        self.events.extend(self.late.take());
        json!({"status": if body.is_some() { 200 } else { 404 }, "body": body})
    }

    fn events(&self, query: &Value) -> Value {
        let time = |text: &Value| text.as_str().map(|text| text.parse::<i64>().unwrap());
        let window = time(&query["startDate"])..=time(&query["endDate"]);
        let times = self.events.iter().map(|row| (time(&row["timestamp"]), row));
        let mut rows = Vec::from_iter(times.filter(|(at, _)| at.is_none() || window.contains(at)));
        rows.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        let [page, size] = ["page", "pageSize"].map(|key| query[key].as_u64().unwrap() as usize);
        let size = size.min(self.largest_page.unwrap_or(size));
        let first = (page - 1) * size.saturating_sub(self.repeats).max(1);
        let shown = Vec::from_iter(rows.iter().skip(first).take(size).map(|(_, row)| row));
        match rows.len() {
            0 => json!({}),
            // A page with nothing new is past the end.
            total if page > 1 && shown.len() <= self.repeats => {
                json!({"totalUsageEventsCount": total})
            }
            total => json!({"totalUsageEventsCount": total, "usageEventsDisplay": shown}),
        }
    }

    fn items(&self, query: &str) -> Option<Value> {
        let query = percent_decode_str(query).decode_utf8_lossy();
        let query: HashMap<_, _> = query.split('&').filter_map(|p| p.split_once('=')).collect();
        let time = |text: &str| text.parse::<Timestamp>().unwrap().as_millisecond();
        let (start, end) = (time(query["startTime"]), time(query["endTime"]));
        let within =
            |row: &&Value| (start..=end).contains(&time(row["eventTime"].as_str().unwrap()));
        let items = self.items.as_ref().filter(|_| end - start <= 31 * DAY)?;
        let rows = Vec::from_iter(items.iter().filter(within));
        let first: usize = query
            .get("cursor")
            .map_or(0, |cursor| cursor.parse().unwrap());
        let last = rows.len().min(first + 100);
        let next = (last < rows.len()).then(|| (last - self.repeats).to_string());
        Some(json!({"data": rows[first..last], "pagination": {"nextCursor": next}}))
    }
}

pub fn fetch(home: &Home, args: &[&str]) -> Outcome {
    home.run(&[&["report", "--source", "cursor"], args].concat())
}

/// The calls and their cost, from a report that must have nothing to warn of.
#[track_caller]
pub fn totals(home: &Home) -> (u64, f64) {
    let outcome = fetch(home, &["--json"]);
    assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
    let totals = &outcome.json()["totals"];
    (
        totals["calls"].as_u64().unwrap(),
        totals["cost_usd"].as_f64().unwrap(),
    )
}

#[track_caller]
pub fn cost_by(home: &Home, by: &str) -> Value {
    by_key(&fetch(home, &["--json", "--by", by]).json())
}
