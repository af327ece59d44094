//! Cursor's calls as a budget counts them.
//!
//! Some accounts list every included call at 0 cents. A report leaves those unpriced, but a budget
//! that did so could never act. So it counts an estimate, and says that it does.

use anyhow::Result;
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;

use crate::cost::prices::{Billable, Prices};
use crate::cost::{Call, Entry, Pricing};
use crate::ledger::Scope;
use crate::refresh::cursor_history::Updated;

/// A model of middling price. It stands in for those that have no list price, such as Auto.
const STAND_IN: &str = "claude-sonnet-5-5";

pub fn budgeted_entries(history: &mut Updated, scope: Scope) -> Result<Vec<Entry>> {
    Ok(Entry::sum_up(&budgeted_calls(history, scope)?))
}

/// A call with no cost counts at the list price of its tokens, or with no tokens as an average
/// call. If there is no average either, it stays unknown.
pub fn budgeted_calls(history: &mut Updated, scope: Scope) -> Result<Vec<Call>> {
    let mut calls = history.ledger.cursor_calls(history.account, scope)?;
    if !calls.iter().any(is_unpriced) {
        return Ok(calls);
    }
    let prices = Prices::built_in()?;
    for call in calls.iter_mut().filter(|call| is_unpriced(call)) {
        set_estimate(call, list_price(&prices, call));
    }
    let priced = calls.iter().filter(|call| !is_unpriced(call));
    let usual_cost = average(priced.map(|call| &call.cost));
    for call in calls.iter_mut().filter(|call| is_unpriced(call)) {
        set_estimate(call, usual_cost);
    }
    Ok(calls)
}

pub fn average<'a>(costs: impl Iterator<Item = &'a Usd>) -> Option<Usd> {
    let costs = Vec::from_iter(costs.copied());
    let count = costs.len() as i64;
    let sum: Usd = costs.into_iter().sum();
    sum.nanos().checked_div(count).map(Usd::from_nanos)
}

fn is_unpriced(call: &Call) -> bool {
    call.pricing == Pricing::Unknown
}

fn list_price(prices: &Prices, call: &Call) -> Option<Usd> {
    if call.tokens == Tokens::default() {
        return None;
    }
    // The tokens are those of many steps, so they say nothing of the size of the context.
    let charge = |model: &str| prices.tariff(model).charge(&Billable::default());
    let is_listed = |name: &&str| charge(name).pricing == Pricing::Known;
    let model = names_of(&call.model).find(is_listed).unwrap_or(&call.model);
    let rates = charge(model).rates.or_else(|| charge(STAND_IN).rates)?;
    Some(rates.cost(&call.tokens).total())
}

/// Cursor adds words to a model's id: `gpt-5.5-high-fast` is then tried as `gpt-5.5-high`, and so
/// on.
fn names_of(model: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(model), |name| Some(name.rsplit_once('-')?.0))
}

fn set_estimate(call: &mut Call, estimate: Option<Usd>) {
    if let Some(usd) = estimate {
        call.cost = usd;
        call.pricing = Pricing::Estimated;
    }
}
