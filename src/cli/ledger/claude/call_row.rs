//! How a call is stored. [`LoggedCall`] explains the columns that have the names of its fields.

use cursor_usage::units::tokens::Tokens;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, Null, ValueRef};
use rusqlite::{Result, ToSql};
use serde::{Deserialize, Serialize};

use crate::claude::transcripts::{LoggedCall, Request, Thread, Used};
use crate::cost::Id;
use crate::ledger::row::row;

row! {
    pub struct CallRow {
        /// Its origin and its number there. See `origins.rs`.
        pub id: i64,
        /// It is real spend, and not a draft or a replay of another call.
        pub counted: bool,
        /// Unique. The first call of a message takes the message's id, so that one insert both looks
        /// the message up and stores the call. A later call of that message takes its own key.
        pub slot: Id,
        /// The message of such a later call.
        shares: Option<Id>,
        key: Id,
        started: Option<i64>,
        reported: Option<i64>,
        payer_rank: i64,
        /// It is a subagent's.
        sidechain: bool,
        finished: bool,
        draft: bool,
        model: Id,
        input: u32,
        output: u32,
        cache_write: u32,
        cache_write_1h: u32,
        cache_read: u32,
        searches: u32,
        fast: bool,
        us_only: bool,
        parts: Requests,
        extras: Requests,
    }
}

row! {
    /// The columns that it takes to price a call.
    pub struct UsedRow {
        pub started: Option<i64>,
        model: Id,
        input: u32,
        output: u32,
        cache_write: u32,
        cache_write_1h: u32,
        cache_read: u32,
        searches: u32,
        fast: bool,
        us_only: bool,
        parts: Requests,
        extras: Requests,
    }
}

/// In a column this is JSON, or null for the usual empty list.
struct Requests(Vec<Request>);

#[derive(Serialize, Deserialize)]
struct RequestJson {
    model: Id,
    input: u64,
    output: u64,
    cache_write: u64,
    cache_write_1h: u64,
    cache_read: u64,
    searches: u64,
    fast: bool,
    us_only: bool,
}

/// The request in the columns or JSON members of these names.
macro_rules! request {
    ($row:expr) => {
        Request {
            model: $row.model,
            tokens: Tokens {
                input: $row.input.into(),
                output: $row.output.into(),
                cache_write: $row.cache_write.into(),
                cache_write_1h: $row.cache_write_1h.into(),
                cache_read: $row.cache_read.into(),
            },
            searches: $row.searches.into(),
            fast: $row.fast,
            us_only: $row.us_only,
        }
    };
}

impl CallRow {
    /// The row of a call that counts. No line gives a count of more than 32 bits.
    pub fn new(id: i64, slot: Id, call: &LoggedCall) -> Self {
        let tokens = call.used.total.tokens;
        Self {
            id,
            counted: true,
            slot,
            shares: (slot != call.message).then_some(call.message),
            key: call.key,
            started: call.started,
            reported: call.reported,
            payer_rank: call.payer_rank,
            sidechain: call.thread.subagent.is_some(),
            finished: call.finished,
            draft: call.draft,
            model: call.used.total.model,
            input: tokens.input as u32,
            output: tokens.output as u32,
            cache_write: tokens.cache_write as u32,
            cache_write_1h: tokens.cache_write_1h as u32,
            cache_read: tokens.cache_read as u32,
            searches: call.used.total.searches as u32,
            fast: call.used.total.fast,
            us_only: call.used.total.us_only,
            parts: Requests(call.used.parts.clone()),
            extras: Requests(call.used.extras.clone()),
        }
    }

    pub fn into_call(self, thread: Thread) -> LoggedCall {
        LoggedCall {
            message: self.shares.unwrap_or(self.slot),
            key: self.key,
            started: self.started,
            reported: self.reported,
            thread,
            payer_rank: self.payer_rank,
            finished: self.finished,
            draft: self.draft,
            used: Used {
                total: request!(self),
                parts: self.parts.0,
                extras: self.extras.0,
            },
        }
    }
}

impl UsedRow {
    pub fn into_used(self) -> Used {
        Used {
            total: request!(self),
            parts: self.parts.0,
            extras: self.extras.0,
        }
    }
}

impl ToSql for Requests {
    fn to_sql(&self, slot: Assign) -> Result<()> {
        if self.0.is_empty() {
            return Null.to_sql(slot);
        }
        let list: Vec<_> = self.0.iter().map(RequestJson::from).collect();
        serde_json::json!(list).to_string().to_sql(slot)
    }
}

impl FromSql for Requests {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let Some(text) = value.as_str_or_null()? else {
            return Ok(Self(Vec::new()));
        };
        let list: Vec<RequestJson> = serde_json::from_str(text).map_err(FromSqlError::other)?;
        Ok(Self(list.into_iter().map(|json| request!(json)).collect()))
    }
}

impl From<&Request> for RequestJson {
    fn from(request: &Request) -> Self {
        Self {
            model: request.model,
            input: request.tokens.input,
            output: request.tokens.output,
            cache_write: request.tokens.cache_write,
            cache_write_1h: request.tokens.cache_write_1h,
            cache_read: request.tokens.cache_read,
            searches: request.searches,
            fast: request.fast,
            us_only: request.us_only,
        }
    }
}
