//! The calls of an account that has been moved to Billing V2, Cursor's second list of calls.

use std::collections::HashSet;

use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use serde_json::Value;

use super::calls::{Batch, CallList, ListedCall, Row, Window, model_id, rows_in};
use super::paging::{List, PAGE_LIMIT, endless};
use crate::sys::fields::{count, name, positive, time};

impl CallList<'_> {
    /// The window may not be longer than 31 days.
    pub(super) fn billing_items(&self, window: &Window) -> Result<Batch, Failure> {
        let list = List {
            rows: self.billing_rows(window)?,
            cut_short: None,
        };
        Ok(Batch {
            from_billing_v2: true,
            ..Batch::of(window.clone(), list)
        })
    }

    fn billing_rows(&self, window: &Window) -> Result<Vec<Row>, Failure> {
        let mut rows = Vec::new();
        let mut seen_ids = HashSet::new();
        let mut bookmark = String::new();
        for _ in 0..PAGE_LIMIT {
            let reply = self.billing_page(window, &bookmark)?;
            let items = rows_in(&reply, "data", "pagination")?;
            (self.progress)(items.len());
            for item in items {
                let id = &item["billingItemId"];
                if id.is_null() || seen_ids.insert(id.to_string()) {
                    rows.push(read_item(item));
                }
            }
            match reply["pagination"]["nextCursor"].as_str() {
                None | Some("") => return Ok(rows),
                Some(next) if next == bookmark => break,
                Some(next) => bookmark = next.into(),
            }
        }
        Err(endless())
    }

    /// `bookmark` is empty for the first page.
    fn billing_page(&self, window: &Window, bookmark: &str) -> Result<Value, Failure> {
        let start = iso_time(window.start);
        let end = iso_time(window.end);
        let mut query = vec![
            ("scope", "user"),
            ("startTime", &start),
            ("endTime", &end),
            ("pageSize", "100"),
        ];
        if !bookmark.is_empty() {
            query.push(("cursor", bookmark));
        }
        let dashboard = self.dashboard.with_new_time_limit();
        dashboard.get("/api/dashboard/v2/query-billing-items", &query)
    }
}

/// Whether this is how Billing V2 answers an account that it does not serve.
pub fn is_refusal(failure: &Failure) -> bool {
    // A failure with status 200 is the web page, which a route that does not exist serves.
    failure.cause == Cause::SessionExpired || matches!(failure.status, Some(200 | 400 | 404))
}

fn iso_time(milliseconds: i64) -> String {
    let time = Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    format!("{time:.3}")
}

fn read_item(item: &Value) -> Row {
    let pricing = &item["pricing"];
    let in_dollars = name(&pricing["currency"]).is_none_or(|code| code.eq_ignore_ascii_case("USD"));
    // Included use is listed at 0, which says nothing of how much of the plan it took.
    let dollars = positive(&pricing["contracted"]).filter(|_| in_dollars);
    let usage = &item["usage"];
    let call = ListedCall {
        time: time(&item["eventTime"]).map(|time| time.as_millisecond()),
        model: model_id(name(&item["displayExtras"]["model"]).or_else(|| name(&item["product"]))),
        chat: None,
        tokens: Tokens {
            input: count(&usage["prompt-text-tokens"]),
            output: count(&usage["completion-text-tokens"]),
            cache_write: count(&usage["cache-write-text-tokens"]),
            cache_write_1h: 0,
            cache_read: count(&usage["cached-prompt-text-tokens"]),
        },
        cost: dollars.map(Usd::from_dollars),
        on_demand: dollars.is_some() && item["usageType"] != "included",
        max_mode: false,
        charged: true,
    };
    call.into_row()
}
