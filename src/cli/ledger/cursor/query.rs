//! Reading Cursor's calls as of the last fetch. The work follows the scope, not the ledger.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::rc::Rc;

use anyhow::Result;
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use rusqlite::{Connection, Row, ToSql};

use super::origins::{ChatRow, IN_CHAT, Origins};
use super::rows::{CallRow, Facts, StoredCall};
use crate::cost::{Call, Entry, Id, Origin, Pricing};
use crate::ledger::names::name;
use crate::ledger::{CursorAccount, Ledger, Scope};

/// How many requests stand for a chat's start, and for its end.
const REQUESTS_AT_EACH_END: usize = 5;

/// How a chat has gone so far. The calls of its subagents are not part of this.
#[derive(Clone, Debug, Default)]
pub struct CursorChat {
    /// For a subagent, the chat that the user started.
    pub parent: Option<String>,
    pub requests: u64,
    /// What its first five requests cost, of those with a known cost.
    pub first_costs: Vec<Usd>,
    /// The same for its latest five, oldest first.
    pub latest_costs: Vec<Usd>,
    /// Whether its latest request was in Max Mode.
    pub max_mode: bool,
}

impl Ledger {
    pub fn cursor_entries(&mut self, account: CursorAccount, scope: Scope) -> Result<Vec<Entry>> {
        Ok(Entry::sum_up(&self.cursor_calls(account, scope)?))
    }

    /// The calls by chat, and then by time.
    pub fn cursor_calls(&mut self, account: CursorAccount, scope: Scope) -> Result<Vec<Call>> {
        self.attempt(|db| {
            let _one_lock_for_all = db.unchecked_transaction()?;
            let mut origins = Origins::new(db);
            let mut models = HashMap::<Id, Rc<str>>::new();
            let mut calls = Vec::new();
            for facts in select_calls(db, account, &scope)? {
                if let Vacant(slot) = models.entry(facts.model) {
                    slot.insert(name(db, facts.model)?.into());
                }
                let model = models[&facts.model].clone();
                calls.push(call(&facts, origins.of(facts.chat)?, model));
            }
            calls.sort_by(|a, b| (&a.origin.session, a.time).cmp(&(&b.origin.session, b.time)));
            Ok(calls)
        })
    }

    /// The origin of each chat whose id starts like this. A subagent is part of its parent's.
    pub fn cursor_chats(
        &mut self,
        account: CursorAccount,
        prefix: &str,
    ) -> Result<Vec<Rc<Origin>>> {
        let main_chat =
            "DISTINCT coalesce((SELECT parent FROM cursor_chats WHERE id = chat), chat)";
        self.attempt(|db| {
            let _one_lock_for_all = db.unchecked_transaction()?;
            let chats: Vec<Option<Id>> =
                select(db, main_chat, account, &Scope::All, |row| row.get(0))?;
            let mut origins = Origins::new(db);
            let mut found = Vec::new();
            for chat in chats.into_iter().flatten() {
                if name(db, chat)?.starts_with(prefix) {
                    found.push(origins.of(Some(chat))?);
                }
            }
            Ok(found)
        })
    }

    pub fn has_cursor_calls(&mut self, account: CursorAccount) -> Result<bool> {
        let query = "SELECT 1 FROM cursor_calls WHERE account IN (?, ?)";
        self.attempt(|db| Ok(db.prepare(query)?.exists([account.id, account.user])?))
    }

    pub fn cursor_chat(&mut self, account: CursorAccount, id: &str) -> Result<CursorChat> {
        let chat = Id::of(id.as_bytes());
        self.attempt(|db| {
            let mut calls = select_calls(db, account, &Scope::Session(id))?;
            calls.retain(|call| call.chat == Some(chat));
            calls.sort_by_key(|call| call.time);
            let costs = Vec::from_iter(calls.iter().filter_map(|call| call.cost));
            let at_each_end = costs.len().min(REQUESTS_AT_EACH_END);
            let parent = ChatRow::load(db, chat)?.parent;
            Ok(CursorChat {
                parent: parent.map(|parent| name(db, parent)).transpose()?,
                requests: calls.len() as u64,
                first_costs: costs[..at_each_end].to_vec(),
                latest_costs: costs[costs.len() - at_each_end..].to_vec(),
                max_mode: calls.last().is_some_and(|call| call.max_mode),
            })
        })
    }
}

fn select_calls(
    db: &Connection,
    account: CursorAccount,
    scope: &Scope,
) -> rusqlite::Result<Vec<Facts>> {
    let read = |row: &Row| Ok(StoredCall::read(row)?.facts);
    select(db, CallRow::COLUMNS, account, scope, read)
}

/// Selects some columns from an account's charged calls in a scope.
fn select<T>(
    db: &Connection,
    columns: &str,
    account: CursorAccount,
    scope: &Scope,
    read: impl Fn(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    let mut values = vec![
        (":account", account.id.0),
        (":user", account.user.0),
        (":everyone", i64::from(account == CursorAccount::EVERYONE)),
    ];
    let in_scope = match scope {
        Scope::All => "WHERE true".to_owned(),
        Scope::Between(range) => {
            values.push((":start", range.start.as_millisecond()));
            values.push((":end", range.end.as_millisecond()));
            "WHERE time >= :start AND time < :end".to_owned()
        }
        Scope::Session(id) => {
            values.push((":chat", Id::of(id.as_bytes()).0));
            format!("INDEXED BY cursor_calls_by_chat WHERE {IN_CHAT}")
        }
    };
    let mut statement = db.prepare(&format!(
        "SELECT {columns} FROM cursor_calls {in_scope} AND charged AND account IN \
         (SELECT id FROM cursor_accounts WHERE :everyone OR id IN (:account, :user))"
    ))?;
    let values = Vec::from_iter(values.iter().map(|(name, n)| (*name, n as &dyn ToSql)));
    statement.query_map(&*values, read)?.collect()
}

fn call(facts: &Facts, origin: Rc<Origin>, model: Rc<str>) -> Call {
    Call {
        time: Timestamp::from_millisecond(facts.time).ok(),
        tokens: facts.tokens,
        cost: facts.cost.unwrap_or_default(),
        pricing: match facts.cost {
            Some(_) => Pricing::Known,
            None => Pricing::Unknown,
        },
        max_mode: facts.max_mode,
        on_demand: facts.on_demand,
        ..Call::new(origin, model)
    }
}
