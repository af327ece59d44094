//! How each budget stands, and whether one stops the work.

use jiff::Timestamp;

use crate::settings::budget::{Budget, BudgetStatus, Level, Span};
use crate::state::situation::Situation;

/// This host's budgets whose spend is known, the most used first.
pub fn statuses(situation: &Situation) -> Vec<BudgetStatus> {
    let mut statuses: Vec<_> = (situation.settings.budgets.iter())
        .filter(|budget| budget.source == situation.host())
        .filter_map(|budget| status(situation, *budget))
        .collect();
    statuses.sort_by(|a, b| b.utilization_pct.0.total_cmp(&a.utilization_pct.0));
    statuses
}

fn status(situation: &Situation, budget: Budget) -> Option<BudgetStatus> {
    Some(match budget.period {
        Span::Cycle => {
            let reading = situation.reading()?;
            let since = reading.period.map(|period| period.start);
            budget.standing(reading.on_demand.used?, since)
        }
        Span::Session => budget.standing(situation.chat.cost?.usd, None),
        Span::Day | Span::Week | Span::Month => {
            let total = situation.spend.total(budget.period, situation.now)?;
            budget.standing(total.usd, Some(total.period.start))
        }
    })
}

pub fn snoozed_until(situation: &Situation) -> Option<Timestamp> {
    let until = situation.settings.snoozed_until?;
    Some(until).filter(|until| situation.now < *until)
}

/// The spent budget that stops the work, if the user chose to enforce one.
pub fn blocker(situation: &Situation) -> Option<BudgetStatus> {
    if snoozed_until(situation).is_some() {
        return None;
    }
    statuses(situation)
        .into_iter()
        .find(|status| status.enforce && status.level == Level::HardStop)
}
