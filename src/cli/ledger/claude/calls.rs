//! Stores calls, and decides which of those that share a message id are real spend.

use rusqlite::types::Type;
use rusqlite::{
    CachedStatement, Connection, Error, OptionalExtension, Params, Result, Row, params,
};

use super::totals::Totals;
use crate::claude::transcripts::{Call, Usage};
use crate::cost::Id;

const INSERT: &str = "INSERT OR IGNORE INTO calls \
                      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
const SAME_PROMPT: &str = "message = ? AND input = ? AND cache_write = ? AND cache_read = ?";

pub struct Calls<'a> {
    db: &'a Connection,
    insert: CachedStatement<'a>,
    totals: Totals,
}

pub struct Stored {
    id: Id,
    pub counted: bool,
    pub call: Call,
}

impl<'a> Calls<'a> {
    /// For use inside one transaction, which [`Self::finish`] must end.
    pub fn new(db: &'a Connection) -> Result<Self> {
        Ok(Self {
            db,
            insert: db.prepare_cached(INSERT)?,
            totals: Totals::new(db)?,
        })
    }

    pub fn finish(self) -> Result<()> {
        self.totals.save(self.db)
    }

    pub fn add(&mut self, mut call: Call) -> Result<()> {
        let message = call.message;
        if self.insert(message, &call)? {
            return Ok(());
        }
        let by_key = "SELECT * FROM calls WHERE id IN (?, ?2) AND key = ?2";
        let old = self
            .db
            .prepare_cached(by_key)?
            .query_row([message, call.key], read)
            .optional()?;
        if let Some(old) = &old {
            call.absorb(&old.call);
            if call == old.call {
                return Ok(());
            }
        }

        let mut prompts = vec![call.usage.prompt()];
        prompts.extend(old.as_ref().map(|old| old.call.usage.prompt()));
        prompts.dedup();
        let had_finished = self.has_finished(message)?;
        let had_original = prompts
            .iter()
            .map(|&prompt| self.has_original(message, prompt, had_finished));
        let had_original = had_original.collect::<Result<Vec<_>>>()?;
        let id = old.as_ref().map_or(call.key, |old| old.id);
        if let Some(old) = old {
            self.totals.count(&old.call, -i64::from(old.counted));
            self.db
                .prepare_cached("DELETE FROM calls WHERE id = ?")?
                .execute([id])?;
        }
        self.insert(id, &call)?;
        let finished = had_finished || call.finished;
        self.judge(
            Stored {
                id,
                counted: true,
                call,
            },
            finished,
        )?;

        // Others are looked at only when their fate may have turned: a relay's id has thousands.
        if finished != had_finished {
            return self.judge_all("message = ?", [message], finished);
        }
        for (prompt, had_original) in prompts.into_iter().zip(had_original) {
            if had_original != self.has_original(message, prompt, finished)? {
                self.judge_all(
                    SAME_PROMPT,
                    (message, prompt[0], prompt[1], prompt[2]),
                    finished,
                )?;
            }
        }
        Ok(())
    }

    /// A draft gives way to any finished line, and a subagent's replay to the call that it repeats.
    fn judge(&mut self, Stored { id, counted, call }: Stored, finished: bool) -> Result<()> {
        let void = call.draft && finished
            || call.sidechain && self.has_original(call.message, call.usage.prompt(), finished)?;
        if counted == void {
            self.db
                .prepare_cached("UPDATE calls SET counted = ? WHERE id = ?")?
                .execute((!void, id))?;
            self.totals.count(&call, if void { -1 } else { 1 });
        }
        Ok(())
    }

    fn judge_all(&mut self, filter: &str, values: impl Params, finished: bool) -> Result<()> {
        let query = format!("SELECT * FROM calls_by_message WHERE {filter}");
        let rows: Vec<_> = self
            .db
            .prepare_cached(&query)?
            .query_map(values, read)?
            .collect();
        rows.into_iter()
            .try_for_each(|row| self.judge(row?, finished))
    }

    fn has_finished(&self, message: Id) -> Result<bool> {
        let query = "SELECT 1 FROM calls_by_message WHERE message = ? AND finished = 1";
        self.db.prepare_cached(query)?.exists([message])
    }

    /// Whether the main chain has a call that counts, with this message id and these prompt counts.
    fn has_original(&self, message: Id, prompt: [u32; 3], finished: bool) -> Result<bool> {
        let query = format!(
            "SELECT 1 FROM calls_by_message WHERE {SAME_PROMPT} AND sidechain = 0 AND NOT (draft AND ?)"
        );
        self.db
            .prepare_cached(&query)?
            .exists((message, prompt[0], prompt[1], prompt[2], finished))
    }

    /// Stores the call as one that counts. False if the id is taken.
    fn insert(&mut self, id: Id, call: &Call) -> Result<bool> {
        let extras = (!call.extras.is_empty()).then(|| serde_json::json!(call.extras).to_string());
        let usage = &call.usage;
        let inserted = self.insert.execute(params![
            id,
            (id != call.message).then_some(call.message),
            true,
            call.key,
            call.started,
            call.reported,
            call.session,
            call.claim,
            call.sidechain,
            call.finished,
            call.draft,
            usage.model,
            usage.input,
            usage.output,
            usage.cache_write,
            usage.cache_write_1h,
            usage.cache_read,
            usage.searches,
            usage.fast,
            usage.us_only,
            extras,
        ])?;
        if inserted == 1 {
            self.totals.count(call, 1);
        }
        Ok(inserted == 1)
    }
}

/// A whole row of `calls`.
pub fn read(row: &Row) -> Result<Stored> {
    let id = row.get(0)?;
    let extras = row
        .get::<_, Option<String>>(20)?
        .map(|text| serde_json::from_str(&text));
    let unreadable = |error| Error::FromSqlConversionFailure(20, Type::Text, Box::new(error));
    let call = Call {
        message: row.get::<_, Option<Id>>(1)?.unwrap_or(id),
        key: row.get(3)?,
        started: row.get(4)?,
        reported: row.get(5)?,
        session: row.get(6)?,
        claim: row.get(7)?,
        sidechain: row.get(8)?,
        finished: row.get(9)?,
        draft: row.get(10)?,
        usage: Usage {
            model: row.get(11)?,
            input: row.get(12)?,
            output: row.get(13)?,
            cache_write: row.get(14)?,
            cache_write_1h: row.get(15)?,
            cache_read: row.get(16)?,
            searches: row.get(17)?,
            fast: row.get(18)?,
            us_only: row.get(19)?,
        },
        extras: extras.transpose().map_err(unreadable)?.unwrap_or_default(),
    };
    Ok(Stored {
        id,
        counted: row.get(2)?,
        call,
    })
}
