//! Reads Cursor's calls, and traces each to its chat and workspace.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};

use crate::cost::{Entry, Figures, Habits, Id, UNATTRIBUTED};
use crate::ledger::claude::query::name;
use crate::ledger::claude::totals::{QUARTER_MS, UNDATED};
use crate::ledger::{Account, Ledger, Scope};

impl Ledger {
    /// An account's spending as of the last fetch.
    pub fn cursor_entries(&mut self, Account(id): Account, scope: Scope) -> Result<Vec<Entry>> {
        let (start, end) = match scope {
            Scope::Between(range) => (range.start.as_millisecond(), range.end.as_millisecond()),
            _ => (UNDATED, i64::MAX),
        };
        self.attempt(|db| {
            let _one_lock_for_all = db.unchecked_transaction()?;
            let mut select = db.prepare(
                "SELECT time, model, chat, input, output, cache_write, cache_read, cost, on_demand, \
                 max_mode FROM events WHERE account = ? AND time >= ? AND time < ?",
            )?;
            let (mut labels, mut entries) = (Labels::default(), Vec::<Entry>::new());
            let mut rows = select.query((id, start, end))?;
            while let Some(row) = rows.next()? {
                let entry = entry(db, row, &mut labels)?;
                let recent = entries.iter_mut().rev().take(8);
match recent.take_while(|other| other.time == entry.time).find(|other| other.is_like(&entry)) {
                    Some(other) => other.figures += entry.figures,
                    None => entries.push(entry),
                }
            }
            Ok(entries)
        })
    }
}

/// Each model's name, and each chat's with its workspace.
#[derive(Default)]
struct Labels {
    models: HashMap<Id, Rc<str>>,
    chats: HashMap<Option<Id>, (Rc<str>, Rc<str>)>,
}

fn entry(db: &Connection, row: &Row, labels: &mut Labels) -> Result<Entry> {
    use std::collections::hash_map::Entry::{Occupied, Vacant};

    let model = match labels.models.entry(row.get(1)?) {
        Occupied(known) => known.into_mut(),
        Vacant(new) => {
            let model = name(db, *new.key())?;
            new.insert(model.into())
        }
    };
    let (session, project) = match labels.chats.entry(row.get(2)?) {
        Occupied(known) => known.into_mut(),
        Vacant(new) => {
            let chat = new.key().map(|id| name(db, id)).transpose()?;
            let mut select = db.prepare_cached("SELECT path FROM workspaces WHERE chat = ?")?;
            let path = select.query_row([&chat], |row| row.get(0)).optional()?;
            let label = |name: Option<String>| name.as_deref().unwrap_or(UNATTRIBUTED).into();
            new.insert((label(chat), label(path)))
        }
    };
    let count = |column| row.get(column).map(|count: i64| count as u64);
    let tokens = Tokens {
        input: count(3)?,
        output: count(4)?,
        cache_write: count(5)?,
        cache_write_1h: 0,
        cache_read: count(6)?,
    };
    let known = row.get::<_, Option<i64>>(7)?.map(Usd::from_nanos);
    let cost = known.unwrap_or_default();
    let on_demand = Some(if row.get(8)? { cost } else { Usd::ZERO });
    let quarter = row.get::<_, i64>(0)?.div_euclid(QUARTER_MS);
    Ok(Entry {
        source: Host::Cursor,
        time: Timestamp::from_millisecond(quarter.saturating_mul(QUARTER_MS)).ok(),
        model: model.clone(),
        session: session.clone(),
        project: project.clone(),
        priced: known.is_some(),
        habits: Habits {
            max_mode: row.get(9)?,
            cold_cache: tokens.missed_the_cache(),
        },
        figures: Figures {
            calls: 1,
            tokens,
            cost,
            on_demand,
            split: None,
        },
    })
}
