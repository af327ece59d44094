//! Stores calls, and decides which of those that share a message id are real spend.

use anyhow::Result;
use rusqlite::{CachedStatement, Connection, Params};

use super::accounts::{self, Accounts};
use super::call_row::CallRow;
use super::origins::{NextIds, OriginRow, origin_of};
use super::totals::Totals;
use crate::claude::transcripts::{LoggedCall, Prompt};
use crate::cost::Id;
use crate::ledger::row::sql;

const SAME_PROMPT: &str = "message = ? AND input = ? AND cache_write = ? AND cache_read = ?";

/// Adds calls within one transaction. [`Self::finish`] must come before its commit.
pub struct Calls<'a> {
    db: &'a Connection,
    insert: CachedStatement<'a>,
    next_ids: NextIds,
    totals: Totals<'a>,
}

/// A call as the ledger holds it.
struct Stored {
    id: i64,
    slot: Id,
    counted: bool,
    accounts: Accounts,
    call: LoggedCall,
}

impl<'a> Calls<'a> {
    pub fn new(db: &'a Connection) -> Result<Self> {
        Ok(Self {
            db,
            insert: db.prepare_cached(sql!("INSERT OR IGNORE INTO calls {}", CallRow::VALUES))?,
            next_ids: NextIds::default(),
            totals: Totals::new(db),
        })
    }

    pub fn finish(self) -> Result<()> {
        self.totals.save()
    }

    /// Takes in a call that was found in these accounts. The order of calls makes no difference.
    ///
    /// Nearly always its message is new, and one insert is all. Otherwise it is either a call that
    /// is stored already, and the two are joined, or another call of that message. Every call is
    /// stored, but two kinds do not count:
    ///
    /// - a draft, once any line of its message has finished;
    /// - a subagent's replay of a call that the main thread made.
    ///
    /// For example, three lines of one message arrive, with the same prompt:
    ///
    /// | Line | What happens |
    /// |---|---|
    /// | A subagent's, request B | It is stored, and counts |
    /// | The main thread's, request A, 1 token out | A is stored. B is its replay, and stops counting |
    /// | The main thread's, request A, 200 out | It is joined to A, which now has 200 tokens out |
    pub fn add(&mut self, call: LoggedCall, accounts: Accounts) -> Result<()> {
        let origin = OriginRow::new(call.thread, accounts);
        let id = self.next_ids.take(self.db, origin)?;
        if self.insert(id, call.message, &call)? {
            return Ok(());
        }
        let Some(old) = self.find(&call)? else {
            let new = Stored::new(id, call.key, accounts, call);
            return self.store_and_judge(new, None);
        };
        let mut joined = old.call.clone();
        joined.absorb(&call);
        let call = joined;
        let accounts = accounts::union(self.db, accounts, old.accounts)?;
        if call == old.call && accounts == old.accounts {
            return Ok(());
        }
        let origin = OriginRow::new(call.thread, accounts);
        let id = if origin == OriginRow::new(old.call.thread, old.accounts) {
            old.id
        } else {
            self.next_ids.take(self.db, origin)?
        };
        self.store_and_judge(Stored::new(id, old.slot, accounts, call), Some(old))
    }

    /// Stores a call of a known message, in place of its older form, and judges whom that affects.
    fn store_and_judge(&mut self, new: Stored, old: Option<Stored>) -> Result<()> {
        let message = new.call.message;
        let was_finished = self.is_finished(message)?;
        let mut prompts = vec![new.call.used.total.prompt()];
        prompts.extend(old.as_ref().map(|old| old.call.used.total.prompt()));
        prompts.dedup();
        let mut had_original = Vec::new();
        for &prompt in &prompts {
            had_original.push(self.has_original(message, prompt, was_finished)?);
        }

        if let Some(old) = old {
            self.remove(&old)?;
        }
        self.insert(new.id, new.slot, &new.call)?;
        let finished = was_finished || new.call.finished;
        self.judge(&new, finished)?;

        // Others are looked at only when their verdict may have changed: a relay's id has thousands.
        if finished != was_finished {
            return self.judge_all("message = ?", [message], finished);
        }
        for (prompt, had_original) in prompts.into_iter().zip(had_original) {
            if had_original != self.has_original(message, prompt, finished)? {
                let values = (message, prompt.input, prompt.cache_write, prompt.cache_read);
                self.judge_all(SAME_PROMPT, values, finished)?;
            }
        }
        Ok(())
    }

    /// Decides whether a call counts, given whether any line of its message has finished.
    fn judge(&mut self, stored: &Stored, finished: bool) -> Result<()> {
        let call = &stored.call;
        let is_outdated = call.draft && finished;
        let is_replay = call.thread.subagent.is_some()
            && self.has_original(call.message, call.used.total.prompt(), finished)?;
        let counts = !is_outdated && !is_replay;
        if counts == stored.counted {
            return Ok(());
        }
        let mut update = self
            .db
            .prepare_cached("UPDATE calls SET counted = ? WHERE id = ?")?;
        update.execute((counts, stored.id))?;
        if counts {
            self.totals
                .add(origin_of(stored.id), call.started, &call.used)?;
        } else {
            self.totals
                .take_back(origin_of(stored.id), call.started, &call.used)?;
        }
        Ok(())
    }

    fn judge_all(&mut self, filter: &str, values: impl Params, finished: bool) -> Result<()> {
        let query = format!(
            "SELECT {} FROM calls_by_message WHERE {filter}",
            CallRow::COLUMNS
        );
        for stored in self.select(&query, values)? {
            self.judge(&stored, finished)?;
        }
        Ok(())
    }

    /// The stored form of this very call.
    fn find(&self, call: &LoggedCall) -> Result<Option<Stored>> {
        let query = sql!(
            "SELECT {} FROM calls WHERE slot IN (?1, ?2) AND key = ?2",
            CallRow::COLUMNS
        );
        Ok(self.select(query, [call.message, call.key])?.pop())
    }

    fn select(&self, query: &str, values: impl Params) -> Result<Vec<Stored>> {
        let mut select = self.db.prepare_cached(query)?;
        let rows = select.query_map(values, CallRow::read)?;
        rows.map(|row| Stored::from_row(self.db, row?)).collect()
    }

    fn is_finished(&self, message: Id) -> Result<bool> {
        let query = "SELECT 1 FROM calls_by_message WHERE message = ? AND finished = 1";
        Ok(self.db.prepare_cached(query)?.exists([message])?)
    }

    /// Whether the main thread has a call that counts, with this message and this prompt.
    fn has_original(&self, message: Id, prompt: Prompt, finished: bool) -> Result<bool> {
        let query = sql!(
            "SELECT 1 FROM calls_by_message \
             WHERE {SAME_PROMPT} AND sidechain = 0 AND NOT (draft AND ?)"
        );
        let values = (
            message,
            prompt.input,
            prompt.cache_write,
            prompt.cache_read,
            finished,
        );
        Ok(self.db.prepare_cached(query)?.exists(values)?)
    }

    /// Stores the call as one that counts. False if the slot is taken.
    fn insert(&mut self, id: i64, slot: Id, call: &LoggedCall) -> Result<bool> {
        let inserted = CallRow::new(id, slot, call).write(&mut self.insert)? == 1;
        if inserted {
            self.totals.add(origin_of(id), call.started, &call.used)?;
        }
        Ok(inserted)
    }

    fn remove(&mut self, old: &Stored) -> Result<()> {
        if old.counted {
            self.totals
                .take_back(origin_of(old.id), old.call.started, &old.call.used)?;
        }
        let mut delete = self.db.prepare_cached("DELETE FROM calls WHERE id = ?")?;
        delete.execute([old.id])?;
        Ok(())
    }
}

impl Stored {
    fn new(id: i64, slot: Id, accounts: Accounts, call: LoggedCall) -> Self {
        Self {
            id,
            slot,
            counted: true,
            accounts,
            call,
        }
    }

    fn from_row(db: &Connection, row: CallRow) -> Result<Self> {
        let origin = OriginRow::load(db, origin_of(row.id))?;
        Ok(Self {
            id: row.id,
            slot: row.slot,
            counted: row.counted,
            accounts: origin.accounts,
            call: row.into_call(origin.thread()),
        })
    }
}

/// Takes in the calls of another ledger.
pub fn merge(db: &Connection, other: &Connection) -> Result<()> {
    let mut calls = Calls::new(db)?;
    let mut select = other.prepare(sql!("SELECT {} FROM calls ORDER BY id", CallRow::COLUMNS))?;
    for row in select.query_map([], CallRow::read)? {
        let stored = Stored::from_row(other, row?)?;
        calls.add(stored.call, stored.accounts)?;
    }
    calls.finish()
}
