//! Cursor's list of a person's calls, which it names "usage events".

use std::ops::Range;

use cursor_usage::state::cache::Failure;
use cursor_usage::state::reading::{AUTO_MODEL, is_auto};
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use serde_json::{Value, json};

use super::paging::{self, List, Page, Slice};
use super::team::Whose;
use super::{Dashboard, unknown_shape};
use crate::cost::UNKNOWN;
use crate::sys::fields::{self, cents, name, number};

/// A stretch of time, in Unix milliseconds.
pub type Window = Range<i64>;
/// A row of the list. `None` stands for one with no time, model or cost.
pub type Row = Option<ListedCall>;

/// A call as Cursor lists it. It has no id.
#[derive(Clone, PartialEq)]
pub struct ListedCall {
    /// Unix milliseconds.
    pub time: Option<i64>,
    pub model: String,
    pub chat: Option<String>,
    pub tokens: Tokens,
    /// `None` where Cursor does not say.
    pub cost: Option<Usd>,
    pub on_demand: bool,
    pub max_mode: bool,
    /// False for a call that failed or was stopped.
    pub charged: bool,
}

/// The calls of one window.
pub struct Batch {
    pub window: Window,
    pub calls: Vec<ListedCall>,
    /// How many rows had no time, model or cost.
    pub unreadable: usize,
    /// Why these are not all the calls.
    pub cut_short: Option<Failure>,
    pub from_billing_v2: bool,
}

/// One account's calls, on Cursor's side.
pub struct CallList<'a> {
    pub dashboard: Dashboard<'a>,
    pub whose: Whose,
    /// Is told the number of rows in each reply.
    pub progress: &'a dyn Fn(usize),
}

impl CallList<'_> {
    pub(super) fn page(&self, window: &Window, slice: Slice) -> Result<Page<Row>, Failure> {
        let mut query = match self.whose {
            Whose::Person => json!({"teamId": 0}),
            Whose::Member { team_id, member_id } => json!({"teamId": team_id, "userId": member_id}),
        };
        // Whether Cursor includes the ends is not known, so ask for a little more than is kept.
        query["startDate"] = (window.start - 1).to_string().into();
        query["endDate"] = window.end.to_string().into();
        query["page"] = slice.number.into();
        query["pageSize"] = slice.size.into();

        let dashboard = self.dashboard.with_new_time_limit();
        let reply = dashboard.post("/api/dashboard/get-filtered-usage-events", &query)?;
        let rows = rows_in(&reply, "usageEventsDisplay", "totalUsageEventsCount")?;
        (self.progress)(rows.len());
        let total = fields::positive(&reply["totalUsageEventsCount"]);
        Ok(Page {
            rows: rows.iter().map(read_row).collect(),
            total: total.map(|total| total as usize),
        })
    }

    /// All the calls of a window, going on from its first page.
    pub(super) fn read_on(&self, window: Window, first: Page<Row>) -> Batch {
        let list = paging::read_all(first, |slice| self.page(&window, slice));
        Batch::of(window, list)
    }
}

impl Batch {
    pub(super) fn of(window: Window, list: List<Row>) -> Self {
        let unreadable = list.rows.iter().filter(|row| row.is_none()).count();
        // An odd row is passed over, but nothing else than odd rows means that the shape changed.
        let is_all_unreadable = unreadable > 1 && unreadable == list.rows.len();
        let new_shape =
            is_all_unreadable.then(|| unknown_shape("calls with no time, model or cost"));
        let calls = list.rows.into_iter().flatten();
        Self {
            calls: calls.filter(|call| call.is_in(&window)).collect(),
            window,
            unreadable,
            cut_short: list.cut_short.or(new_shape),
            from_billing_v2: false,
        }
    }

    /// The time of the newest call.
    pub fn newest(&self) -> Option<i64> {
        self.calls.iter().filter_map(|call| call.time).max()
    }
}

impl Page<Row> {
    /// Cursor's count for the whole window, or what the page holds where it gave none.
    pub(super) fn count(&self) -> usize {
        self.total.unwrap_or(self.rows.len())
    }

    /// Whether Cursor obeyed the dates that it was asked for.
    pub(super) fn keeps_to(&self, window: &Window) -> bool {
        let asked = window.start - 1..window.end + 1;
        self.rows.iter().flatten().all(|call| call.is_in(&asked))
    }
}

impl ListedCall {
    fn is_in(&self, window: &Window) -> bool {
        self.time.is_none_or(|time| window.contains(&time))
    }

    /// Gives `None` if nothing is known that makes it a call.
    pub(super) fn into_row(self) -> Row {
        let is_bare = self.time.is_none() && self.model == UNKNOWN && self.cost.is_none();
        if is_bare { None } else { Some(self) }
    }
}

/// A reply's list of rows. Cursor leaves an empty list out, and only `companion` may then remain.
pub(super) fn rows_in<'a>(
    reply: &'a Value,
    key: &str,
    companion: &str,
) -> Result<&'a [Value], Failure> {
    let mut members = reply.as_object().into_iter().flatten();
    let has_other_members = members.any(|(name, value)| name != companion && !value.is_null());
    if has_other_members && !reply[key].is_array() {
        return Err(unknown_shape("no list of calls"));
    }
    Ok(fields::list(&reply[key]))
}

/// A model's id, with one id for Auto.
pub(super) fn model_id(given: Option<String>) -> String {
    match given {
        Some(model) if is_auto(&model) => AUTO_MODEL.into(),
        Some(model) => model,
        None => UNKNOWN.into(),
    }
}

fn read_row(row: &Value) -> Row {
    let kind = row["kind"].as_str().unwrap_or_default();

    let tokens = fields::tokens(&row["tokenUsage"]);
    let call = ListedCall {
        time: fields::time(&row["timestamp"]).map(|time| time.as_millisecond()),
        model: model_id(name(&row["model"])),
        chat: name(&row["conversationId"]),
        tokens,
        cost: cost(row, kind, tokens != Tokens::default()),
        on_demand: kind.ends_with("USAGE_BASED"),
        max_mode: row["maxMode"] == true,
        charged: !kind.ends_with("NOT_CHARGED"),
    };
    call.into_row()
}

/// What the plan was debited, else the list price with Cursor's fee, else the amount on display.
fn cost(row: &Value, kind: &str, used_tokens: bool) -> Option<Usd> {
    let list_price = [&row["tokenUsage"]["totalCents"], &row["cursorTokenFee"]]
        .into_iter()
        .filter_map(cents)
        .reduce(|a, b| a + b);
    let on_display = row["usageBasedCosts"].as_str().and_then(dollars_in);
    let mut amounts = [cents(&row["chargedCents"]), list_price, on_display]
        .into_iter()
        .flatten();
    // Some accounts show 0 for included calls, although their tokens did use up the plan.
    let can_be_free = !used_tokens || kind.ends_with("USER_API_KEY") || kind.contains("FREE");
    amounts.find(|amount| can_be_free || *amount > Usd::ZERO)
}

/// Reads `$1,000.50`.
fn dollars_in(text: &str) -> Option<Usd> {
    let digits = text.strip_prefix('$')?.replace(',', "");
    number(&digits.into()).map(Usd::from_dollars)
}
