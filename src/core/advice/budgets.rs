//! How each budget stands in one chat, and whether one stops the work.

use crate::settings::budget::{Budget, BudgetStatus, Level, Span, Spent};
use crate::state::reading::{self, Allowance};
use crate::state::situation::Situation;
use crate::state::spend::Total;
use crate::units::money::Usd;

/// This host's budgets that have a figure, the most used first.
pub fn statuses(situation: &Situation) -> Vec<BudgetStatus> {
    let budgets = situation.settings.budgets_of(situation.host());
    let mut statuses: Vec<_> = budgets
        .filter_map(|budget| Some(budget.status(spent(situation, budget.period)?)))
        .collect();
    statuses.sort_by(|a, b| b.utilization_pct.0.total_cmp(&a.utilization_pct.0));
    statuses
}

/// The budgets to warn the agent of, the most used first. None has the level `Unknown`: a call
/// without a price must not silence the warnings for the rest.
pub fn warnings(situation: &Situation) -> Vec<BudgetStatus> {
    let statuses = statuses(situation).into_iter().map(BudgetStatus::at_least);
    // The user chose what this budget stops, and it is not this chat.
    let is_beside_the_point = |status: &BudgetStatus| stops(status) && is_spared(situation, status);
    statuses
        .filter(|status| status.level > Level::Ok && !is_beside_the_point(status))
        .collect()
}

/// A budget whose spend cannot be priced or read. One that only waits for its first figure does
/// not count.
pub fn unknown(situation: &Situation) -> Option<Budget> {
    let is_unknown = |budget: &&Budget| match spent(situation, budget.period) {
        Some(spent) => budget.status(spent).level == Level::Unknown,
        None => reading_failed(situation, budget.period),
    };
    let mut budgets = situation.settings.budgets_of(situation.host());
    budgets.find(is_unknown).copied()
}

/// The spent budget that stops the work, if the user chose to enforce one.
pub fn blocker(situation: &Situation) -> Option<BudgetStatus> {
    if situation.settings.snooze_at(situation.now).is_some() {
        return None;
    }
    let mut statuses = statuses(situation).into_iter();
    statuses.find(|status| stops(status) && !is_spared(situation, status))
}

fn stops(status: &BudgetStatus) -> bool {
    status.enforce && status.level == Level::HardStop
}

fn is_spared(situation: &Situation, status: &BudgetStatus) -> bool {
    status.period == Span::Cycle && plan_covers_next_call(situation)
}

/// Whether an enforced budget is close enough to need the freshest figures.
pub fn is_near_a_stop(situation: &Situation) -> bool {
    let is_near = |status: &BudgetStatus| status.enforce && status.level >= Level::Warning;
    let mut known = statuses(situation).into_iter().map(BudgetStatus::at_least);
    known.any(|status| is_near(&status))
}

/// A cycle's on-demand spend. Cursor's summary leaves out some fees that its calls show, and its
/// calls can be late, so the larger counts.
pub fn on_demand(in_summary: Option<Usd>, in_calls: Option<Usd>) -> Option<Usd> {
    match (in_summary, in_calls) {
        (Some(in_summary), Some(in_calls)) => Some(in_summary.max(in_calls)),
        _ => in_summary.or(in_calls),
    }
}

fn spent(situation: &Situation, span: Span) -> Option<Spent> {
    match span {
        Span::Cycle => {
            let reading = situation.reading()?;
            let in_calls = total(situation, span).map(|total| total.usd);
            Some(Spent {
                usd: on_demand(reading.on_demand.used, in_calls)?,
                is_partial: false,
                since: reading.period.map(|period| period.start),
            })
        }
        Span::Session => situation.chat.cost.map(|cost| Spent {
            usd: cost.usd,
            is_partial: cost.unpriced,
            since: None,
        }),
        Span::Day | Span::Week | Span::Month => total(situation, span).map(|total| Spent {
            usd: total.usd,
            is_partial: situation.spend.partial_spans.contains(&span),
            since: Some(total.period.start),
        }),
    }
}

/// A period's total, unless it was made for another Cursor account than the one signed in.
fn total(situation: &Situation, span: Span) -> Option<Total> {
    let signed_in = situation.cache().and_then(|cache| cache.account.as_ref());
    if signed_in != situation.spend.cursor_account.as_ref() {
        return None;
    }
    situation.spend.total(span, situation.now)
}

/// Whether a figure is missing although it was asked for.
fn reading_failed(situation: &Situation, span: Span) -> bool {
    let plan_failed = situation
        .cache()
        .is_some_and(|cache| cache.failure.is_some());
    match span {
        Span::Cycle => plan_failed || situation.reading().is_some(),
        Span::Session | Span::Day | Span::Week | Span::Month => {
            situation.spend.tracking_error.is_some()
        }
    }
}

/// Whether Cursor's included usage would pay for this chat's next call.
fn plan_covers_next_call(situation: &Situation) -> bool {
    let Some(reading) = situation.reading() else {
        return false;
    };
    // Where nothing is counted as included, any call may be billed.
    if reading.used_pct().is_none() || reading.exhausted() {
        return false;
    }
    let Allowance::Pools(pools) = reading.allowance else {
        return true;
    };
    let has_room = |used_pct: Option<f64>| used_pct.is_none_or(|pct| pct < 100.0);
    match situation.chat.model.as_deref() {
        Some(model) if reading::is_auto_pool(model) => has_room(pools.auto_pct),
        Some(_) => has_room(pools.named_pct),
        // Some events name no model. The chat's latest call shows who pays.
        None => !situation.chat.cost.is_some_and(|cost| cost.is_on_demand),
    }
}
