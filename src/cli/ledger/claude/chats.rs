//! Reads single calls, chat by chat, and prices them.

use std::ops::Range;
use std::rc::Rc;

use jiff::Timestamp;
use rusqlite::Result;

use super::call_row::UsedRow;
use super::marks;
use super::origins::{self, call_ids};
use super::sessions::timestamp;
use super::snapshot::{Snapshot, milliseconds};
use crate::claude::transcripts::{MarkKind, Request};
use crate::cost::prices::Prices;
use crate::cost::{Call, Id, Origin, QUARTER_MS};
use crate::ledger::row::sql;
use crate::ledger::{Ledger, Scope, UNDATED};

const ALL_TIME: Range<i64> = UNDATED..i64::MAX;

/// The first and the latest step of a chat's main thread.
pub struct ChatEnds {
    pub first: Call,
    pub last: Call,
}

/// One origin of a chat's calls.
struct NumberedOrigin {
    id: i64,
    origin: Rc<Origin>,
}

impl Ledger {
    /// Claude Code's calls as of the last sync, at these prices. Chats come in the order they began.
    pub fn calls(&mut self, scope: Scope, prices: &Prices) -> anyhow::Result<Vec<Call>> {
        self.read(&scope, prices, |snapshot| match &scope {
            Scope::All => snapshot.calls(origins::all(snapshot.db)?, ALL_TIME),
            Scope::Between(period) => snapshot.calls_between(milliseconds(period)),
            Scope::Session(id) => {
                let origins = origins::of_session(snapshot.db, Id::of(id.as_bytes()))?;
                snapshot.calls(origins, ALL_TIME)
            }
        })
    }

    /// `None` until the chat's main thread has made a call. The calls do not know their turns.
    pub fn chat_ends(
        &mut self,
        session: &str,
        prices: &Prices,
    ) -> anyhow::Result<Option<ChatEnds>> {
        self.read(&Scope::Session(session), prices, |snapshot| {
            let session = Id::of(session.as_bytes());
            let first = snapshot.main_step(session, "started, calls.id")?;
            let last = snapshot.main_step(session, "started DESC, calls.id DESC")?;
            Ok(first
                .zip(last)
                .map(|(first, last)| ChatEnds { first, last }))
        })
    }
}

impl Snapshot<'_> {
    pub fn calls_between(&mut self, period: Range<i64>) -> Result<Vec<Call>> {
        if period.is_empty() {
            return Ok(Vec::new());
        }
        let quarters =
            period.start.div_euclid(QUARTER_MS)..=(period.end - 1).div_euclid(QUARTER_MS);
        self.calls(origins::active_in(self.db, quarters)?, period)
    }

    fn calls(&mut self, origins: Vec<i64>, period: Range<i64>) -> Result<Vec<Call>> {
        let mut numbered = Vec::new();
        for id in origins {
            numbered.extend(
                self.origins
                    .get(id)?
                    .map(|origin| NumberedOrigin { id, origin }),
            );
        }
        numbered.sort_by_key(|one| (one.origin.started, one.origin.session.clone()));
        let mut calls = Vec::new();
        for chat in numbered.chunk_by(|a, b| a.origin.session == b.origin.session) {
            let start = calls.len();
            for one in chat {
                self.add_calls(one, &period, &mut calls)?;
            }
            let session = Id::of(chat[0].origin.session.as_bytes());
            let prompts = marks::times(self.db, session, MarkKind::Prompt)?;
            let mut compactions = marks::times(self.db, session, MarkKind::Compaction)?;
            compactions.retain(|time| period.contains(&time.as_millisecond()));
            put_in_turns(&mut calls[start..], &prompts, &compactions);
        }
        Ok(calls)
    }

    fn add_calls(
        &mut self,
        one: &NumberedOrigin,
        period: &Range<i64>,
        calls: &mut Vec<Call>,
    ) -> Result<()> {
        let query = sql!(
            "SELECT {} FROM calls WHERE id BETWEEN ?1 AND ?2 AND counted \
             AND coalesce(started, {UNDATED}) BETWEEN ?3 AND ?4",
            UsedRow::COLUMNS
        );
        let mut select = self.db.prepare_cached(query)?;
        let ids = call_ids(one.id);
        let values = [*ids.start(), *ids.end(), period.start, period.end - 1];
        for row in select.query_map(values, UsedRow::read)? {
            let row = row?;
            let time = timestamp(row.started);
            let used = row.into_used();
            for request in used.on_the_way() {
                let call = self.priced(&one.origin, time, request)?;
                calls.push(Call {
                    is_extra: true,
                    ..call
                });
            }
            calls.push(self.priced(&one.origin, time, used.answer())?);
        }
        Ok(())
    }

    /// The step of a chat's main thread that comes first in this order.
    fn main_step(&mut self, session: Id, order: &str) -> Result<Option<Call>> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT {}, origins.id AS origin FROM origins JOIN calls \
             ON calls.id BETWEEN origins.id << {bits} AND ((origins.id + 1) << {bits}) - 1 \
             WHERE session = ? AND subagent IS NULL AND counted ORDER BY {order} LIMIT 1",
            UsedRow::COLUMNS,
            bits = origins::NUMBER_BITS,
        ))?;
        let mut rows = select.query([session])?;
        let Some(row) = rows.next()? else {
            return Ok(None);
        };
        let Some(origin) = self.origins.get(row.get("origin")?)? else {
            return Ok(None);
        };
        let row = UsedRow::read(row)?;
        let time = timestamp(row.started);
        self.priced(&origin, time, row.into_used().answer())
            .map(Some)
    }

    fn priced(
        &mut self,
        origin: &Rc<Origin>,
        time: Option<Timestamp>,
        request: &Request,
    ) -> Result<Call> {
        let model = self.models.get(request.model)?;
        let charge = model.tariff.charge(&request.billable());
        Ok(Call {
            time,
            tokens: request.tokens,
            cost: charge.split.total(),
            pricing: charge.pricing,
            rates: charge.rates,
            fast: request.fast,
            ..Call::new(origin.clone(), model.name.clone())
        })
    }
}

/// Sorts a chat's calls by time, and tells each its turn and whether a compaction came before it.
fn put_in_turns(calls: &mut [Call], prompts: &[Timestamp], compactions: &[Timestamp]) {
    if !calls.is_sorted_by_key(|call| call.time) {
        calls.sort_by_cached_key(|call| call.time);
    }
    let mut prompts = prompts.iter().copied().peekable();
    let mut compactions = compactions.iter().copied().peekable();
    let mut turn = None;
    for call in calls {
        let Some(time) = call.time else { continue };
        while let Some(prompt) = prompts.next_if(|&sent| sent <= time) {
            turn = Some(prompt);
        }
        call.turn = turn;
        while call.is_main_step() && compactions.next_if(|&done| done <= time).is_some() {
            call.after_compaction = true;
        }
    }
}
