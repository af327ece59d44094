//! The calls of an account that has been moved to Billing V2.

use std::collections::HashSet;

use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use serde_json::Value;

use super::events::{Event, Events, PAGE_LIMIT, Window, endless, rows};
use super::{Answer, unknown_shape};
use crate::cost::UNKNOWN;
use crate::sys::fields::{count, name, number, time};

impl Events<'_> {
    /// The window may not be longer than 31 days.
    pub fn billing_items(&self, window: &Window) -> Answer<Vec<Event>> {
        let [start, end] = [window.start, window.end].map(|time| {
            format!(
                "{:.3}",
                Timestamp::from_millisecond(time).unwrap_or_default()
            )
        });
        let (mut events, mut seen, mut cursor) = (Vec::new(), HashSet::new(), None::<String>);
        for _ in 0..PAGE_LIMIT {
            let mut query = vec![
                ("scope", "user"),
                ("startTime", &start),
                ("endTime", &end),
                ("pageSize", "100"),
            ];
            query.extend(cursor.as_deref().map(|cursor| ("cursor", cursor)));
            let reply = self
                .call()
                .get("/api/dashboard/v2/query-billing-items", &query)?;
            let items = rows(&reply, "data", "pagination")?;
            (self.progress)(items.len());
            for item in items {
                let id = &item["billingItemId"];
                if id.is_null() || seen.insert(id.to_string()) {
                    events.extend(Some(event(item)?).filter(|event| event.is_in(window)));
                }
            }
            match reply["pagination"]["nextCursor"]
                .as_str()
                .filter(|next| !next.is_empty())
            {
                None => return Ok(events),
                next if next == cursor.as_deref() => break,
                next => cursor = next.map(Into::into),
            }
        }
        Err(endless())
    }
}

/// Whether this is how the service answers an account that it does not serve.
pub fn is_refusal(failure: &Failure) -> bool {
    // A failure with status 200 is the web page, which a route that does not exist serves.
    failure.cause == Cause::SessionExpired || matches!(failure.status, Some(200 | 400 | 404))
}

fn event(item: &Value) -> Answer<Event> {
    let (time, pricing) = (time(&item["eventTime"]), &item["pricing"]);
    let model = name(&item["displayExtras"]["model"]).or_else(|| name(&item["product"]));
    let in_dollars = name(&pricing["currency"]).is_none_or(|code| code.eq_ignore_ascii_case("USD"));
    // Included use is listed at 0, which says nothing of how much of the plan it took.
    let cost = number(&pricing["contracted"]).filter(|dollars| in_dollars && *dollars > 0.0);
    if time.is_none() && model.is_none() && cost.is_none() {
        return Err(unknown_shape("a billing item with no time, model or cost"));
    }
    let tokens = ["prompt", "completion", "cache-write", "cached-prompt"];
    Ok(Event {
        time: time.map(|time| time.as_millisecond()),
        model: model.unwrap_or_else(|| UNKNOWN.into()),
        chat: None,
        tokens: tokens.map(|kind| count(&item["usage"][format!("{kind}-text-tokens")])),
        cost: cost.map(Usd::from_dollars),
        on_demand: cost.is_some() && item["usageType"] != "included",
        max_mode: false,
        charged: true,
    })
}
