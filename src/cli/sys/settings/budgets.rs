//! Saving, clearing and snoozing budgets in `store.json`.

use anyhow::{Context, Result, bail};
use cursor_usage::hosts::Host;
use cursor_usage::settings::budget::{Budget, Span};
use cursor_usage::settings::{BUDGETS, SNOOZED_UNTIL};
use cursor_usage::state::spend;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::store::{self, Store};

/// Whether a new budget may allow more than the one that it replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loosening {
    Allowed,
    /// For an agent. A higher amount is refused, and an enforced budget stays enforced.
    Refused,
}

/// Which budgets are meant. `None` is any.
#[derive(Clone, Copy)]
pub struct Selection {
    pub source: Option<Host>,
    pub period: Option<Span>,
}

/// Saves all of these budgets or none. Each replaces the one with its source and period.
pub fn set(env: &Environment, new: &[Budget], loosening: Loosening) -> Result<()> {
    store::edit(env, |store| {
        let mut new = new.to_vec();
        if loosening == Loosening::Refused {
            // A budget that cannot be understood might be the tighter one.
            let old = super::layers(env).checked()?.budgets;
            new.iter_mut()
                .try_for_each(|new| keep_as_tight(new, &old))?;
        }
        let is_replaced = |old: Budget| new.iter().any(|new| new.replaces(&old));
        let mut items = store.list(BUDGETS);
        items.retain(|item| !Budget::from_json(item).is_ok_and(is_replaced));
        items.extend(new.iter().map(|budget| json!(budget)));
        store.set(BUDGETS, items.into());
        Ok(())
    })
}

fn keep_as_tight(new: &mut Budget, old: &[Budget]) -> Result<()> {
    for old in old {
        if !new.replaces(old) {
            continue;
        }
        if new.usd > old.usd {
            bail!(
                "the {} budget of {} is {}, and only the user can raise it, \
                 with `cursor-usage budget set`",
                old.period.name(),
                old.source,
                old.usd
            );
        }
        new.enforce |= old.enforce;
    }
    Ok(())
}

pub fn clear(env: &Environment, selection: Selection) -> Result<()> {
    let change = |store: &Store| {
        let mut items = store.list(BUDGETS);
        items.retain(|item| !selection.includes(item));
        if items.is_empty() {
            store.remove(SNOOZED_UNTIL);
        }
        store.set(BUDGETS, items.into());
        Ok(())
    };
    even_on_a_full_disk(env, || store::edit(env, change))
}

/// `None` ends a snooze.
pub fn snooze(env: &Environment, until: Option<Timestamp>) -> Result<()> {
    let change = |store: &Store| {
        store.set(SNOOZED_UNTIL, json!(until));
        Ok(())
    };
    even_on_a_full_disk(env, || store::edit_even_if_damaged(env, change))
}

/// Saves a change that lifts a block. If there is no room for it, the hook's figures are deleted.
/// That makes room, and nothing is blocked without them. The worker writes them again when it can.
fn even_on_a_full_disk(env: &Environment, save: impl Fn() -> Result<()>) -> Result<()> {
    match save() {
        Err(error) if files::is_disk_full(&error) => {
            spend::discard_all(env)?;
            save().context("nothing is blocked while the disk stays full, but this was not saved")
        }
        outcome => outcome,
    }
}

impl Selection {
    fn includes(self, item: &Value) -> bool {
        let Ok(budget) = Budget::from_json(item) else {
            // One that cannot be understood goes only when all of them do.
            return self.source.is_none() && self.period.is_none();
        };
        self.source.is_none_or(|source| source == budget.source)
            && self.period.is_none_or(|period| period == budget.period)
    }
}
