//! The sizes of context at which a model's rates change.
//!
//! The totals keep a model's requests apart by these sizes, so that they can be priced as sums. A
//! model starts with those of the built-in prices. Other prices may add more, and the calls are then
//! summed afresh.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::Result;
use rusqlite::Connection;

use crate::cost::Id;
use crate::cost::prices::Prices;
use crate::ledger::names::name;

/// Every model has this one, which shows that it has been looked up.
const LOWEST: i64 = 0;

/// The thresholds of the models that one transaction has met.
#[derive(Default)]
pub struct Thresholds {
    by_model: BTreeMap<Id, Vec<i64>>,
    built_in: Option<Prices>,
}

impl Thresholds {
    /// The highest of a model's thresholds that a context is above.
    pub fn passed(&mut self, db: &Connection, model: Id, context: u64) -> Result<i64> {
        let thresholds = match self.by_model.entry(model) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                if stored(db, model)?.is_empty() {
                    let prices = match &mut self.built_in {
                        Some(prices) => prices,
                        None => self.built_in.insert(Prices::built_in()?),
                    };
                    add(db, model, prices)?;
                }
                new.insert(stored(db, model)?)
            }
        };
        let passed = thresholds.iter().rfind(|&&tokens| context as i64 > tokens);
        Ok(passed.copied().unwrap_or(LOWEST))
    }
}

/// The models whose rates change, in these prices, at a size that the totals do not tell apart.
pub fn lacking(db: &Connection, prices: &Prices) -> Result<Vec<Id>> {
    let _one_lock_for_all = db.unchecked_transaction()?;
    let mut select = db.prepare_cached("SELECT DISTINCT model FROM thresholds")?;
    let mut models = Vec::new();
    for model in select.query_map([], |row| row.get("model"))? {
        let model = model?;
        let known = stored(db, model)?;
        if needed(db, model, prices)?
            .iter()
            .any(|tokens| !known.contains(tokens))
        {
            models.push(model);
        }
    }
    Ok(models)
}

/// Stores the thresholds that a model has in these prices.
pub fn add(db: &Connection, model: Id, prices: &Prices) -> Result<()> {
    let mut insert =
        db.prepare_cached("INSERT OR IGNORE INTO thresholds (model, tokens) VALUES (?, ?)")?;
    for tokens in needed(db, model, prices)? {
        insert.execute((model, tokens))?;
    }
    Ok(())
}

fn needed(db: &Connection, model: Id, prices: &Prices) -> Result<Vec<i64>> {
    let tariff = prices.tariff(&name(db, model)?);
    let listed = tariff.thresholds().map(|tokens| tokens as i64);
    Ok(listed.chain([LOWEST]).collect())
}

fn stored(db: &Connection, model: Id) -> rusqlite::Result<Vec<i64>> {
    let query = "SELECT tokens FROM thresholds WHERE model = ? ORDER BY tokens";
    let mut select = db.prepare_cached(query)?;
    select
        .query_map([model], |row| row.get("tokens"))?
        .collect()
}
