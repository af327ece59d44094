//! Reads Cursor's calls, and traces each to its chat and workspace.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use rusqlite::OptionalExtension;

use crate::cost::{Call, Entry, Origin, Pricing, UNATTRIBUTED};
use crate::ledger::{Account, Ledger, Scope};

/// The sum of some calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct CursorSpend {
    /// All that was consumed, included usage too.
    pub cost: Usd,
    pub on_demand: Usd,
    pub calls: u64,
    /// Calls whose cost Cursor does not give. `cost` leaves them out.
    pub unpriced_calls: u64,
}

/// How a chat has gone so far.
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

impl Account {
    /// Every account in the ledger.
    pub const EVERYONE: Self = Self(crate::cost::Id(0));
}

impl Ledger {
    pub fn cursor_entries(&mut self, account: Account, scope: Scope) -> Result<Vec<Entry>> {
        Ok(Entry::sum_up(&self.cursor_calls(account, scope)?))
    }

    /// An account's calls as of the last fetch, by chat and then by time.
    pub fn cursor_calls(&mut self, Account(id): Account, scope: Scope) -> Result<Vec<Call>> {
        let (start, end) = match &scope {
            Scope::Between(range) => (range.start.as_millisecond(), range.end.as_millisecond()),
            _ => (i64::MIN, i64::MAX),
        };
        self.attempt(|db| {
            let mut select = db.prepare(
                "SELECT *, (SELECT name FROM names WHERE id = model) AS model_name, \
                 (SELECT name FROM names WHERE id = chat) AS chat_name FROM events \
                 WHERE ?1 IN (account, 0) AND time >= ?2 AND time < ?3 ORDER BY chat, time",
            )?;
            let mut origins = HashMap::new();
            let mut calls = Vec::new();
            let mut rows = select.query((id, start, end))?;
            while let Some(row) = rows.next()? {
                let chat: Option<String> = row.get("chat_name")?;
                if matches!(scope, Scope::Session(id) if chat.as_deref() != Some(id)) {
                    continue;
                }
                let time = Timestamp::from_millisecond(row.get("time")?).ok();
                if !origins.contains_key(&chat) {
                    let query = "SELECT path FROM workspaces WHERE chat = ?";
                    let path = db.query_row(query, [&chat], |row| row.get(0)).optional()?;
                    let label =
                        |name: &Option<String>| name.as_deref().unwrap_or(UNATTRIBUTED).into();
                    let origin = Origin {
                        session: label(&chat),
                        project: label(&path),
                        folder: label(&path),
                        started: time,
                        ..Origin::unattributed(Host::Cursor)
                    };
                    origins.insert(chat.clone(), Rc::new(origin));
                }
                let count = |column| row.get(column).map(|count: i64| count as u64);
                let cost = row.get::<_, Option<i64>>("cost")?.map(Usd::from_nanos);
                let model: String = row.get("model_name")?;
                calls.push(Call {
                    time,
                    tokens: Tokens {
                        input: count("input")?,
                        output: count("output")?,
                        cache_write: count("cache_write")?,
                        cache_write_1h: 0,
                        cache_read: count("cache_read")?,
                    },
                    cost: cost.unwrap_or_default(),
                    pricing: cost.map_or(Pricing::Unknown, |_| Pricing::Known),
                    max_mode: row.get("max_mode")?,
                    on_demand: row.get("on_demand")?,
                    ..Call::new(origins[&chat].clone(), model.into())
                });
            }
            Ok(calls)
        })
    }

    /// The origin of each chat whose id starts like this. Subagents are left out.
    pub fn cursor_chats(&mut self, account: Account, prefix: &str) -> Result<Vec<Rc<Origin>>> {
        let calls = self.cursor_calls(account, Scope::All)?;
        let mut origins = Vec::from_iter(calls.into_iter().map(|call| call.origin));
        origins.dedup();
        origins.retain(|origin| origin.session.starts_with(prefix));
        Ok(origins)
    }

    pub fn cursor_spend(&mut self, account: Account, scope: Scope) -> Result<CursorSpend> {
        let mut spend = CursorSpend::default();
        for call in self.cursor_calls(account, scope)? {
            spend.calls += 1;
            spend.cost += call.cost;
            spend.on_demand += if call.on_demand { call.cost } else { Usd::ZERO };
            spend.unpriced_calls += u64::from(call.pricing == Pricing::Unknown);
        }
        Ok(spend)
    }

    pub fn cursor_chat(&mut self, account: Account, id: &str) -> Result<CursorChat> {
        let calls = self.cursor_calls(account, Scope::Session(id))?;
        let priced = calls.iter().filter(|call| call.pricing == Pricing::Known);
        let costs = Vec::from_iter(priced.map(|call| call.cost));
        Ok(CursorChat {
            parent: None,
            requests: calls.len() as u64,
            first_costs: costs[..costs.len().min(5)].to_vec(),
            latest_costs: costs[costs.len().saturating_sub(5)..].to_vec(),
            max_mode: calls.last().is_some_and(|call| call.max_mode),
        })
    }
}
