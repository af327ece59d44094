//! Deciding how the agent should work: first why it might save, then what it should save.

#[cfg(test)]
mod tests;

use std::fmt;

use super::pace::{Forecast, Meter};
use crate::state::cache::Cache;
use crate::state::limits::Limits;
use crate::state::reading::{Payer, is_auto_pool};
use crate::state::situation::{Plan, Situation};
use crate::state::told::Stance;
use crate::sys::clock::MINUTE;
use crate::units::text::Figure;

/// Where `auto` starts conserving on a token plan, whatever the pace.
const AUTO_PCT: f64 = 80.0;
/// Repeats are free only while requests, not tokens, are what is counted.
const FREE_REPEAT: i64 = 2 * MINUTE;
const PAID_REPEAT: i64 = 15 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    pub stance: Option<Stance>,
    pub reason: Reason,
    /// The threshold in force, which under `auto` depends on the plan.
    pub threshold: f64,
    pub repeat_seconds: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    NoReading,
    /// A reply was missing that could have made it another kind of plan.
    PartialReading,
    NoLimit,
    Exhausted(Payer),
    RequestPlan,
    Reached(Level),
    RunsOut(Meter),
    /// It was going to run out, and is not yet safely back on pace.
    NearlyRunsOut(Meter),
    Under(Level),
}

/// How full a meter is, beside the threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    meter: Meter,
    pct: f64,
    threshold: f64,
}

impl Advice {
    pub fn new(situation: &Situation) -> Self {
        let threshold = threshold(situation);
        let reason = match &situation.plan {
            Plan::Cursor(cache) => cursor_reason(situation, cache, threshold),
            Plan::Claude(limits) => claude_reason(situation, *limits, threshold),
        };
        let saving = what_to_save(situation);
        let stance = match reason {
            Reason::Exhausted(Payer::Organisation) => Some(Stance::OrgPays),
            Reason::Exhausted(Payer::User) => Some(Stance::UserPays),
            Reason::RequestPlan | Reason::Reached(_) => Some(saving),
            Reason::RunsOut(_) | Reason::NearlyRunsOut(_) => Some(saving),
            Reason::NoReading | Reason::PartialReading if threshold == 0.0 => Some(saving),
            Reason::NoReading | Reason::PartialReading => None,
            Reason::NoLimit | Reason::Under(_) => None,
        };
        let usual_repeat = match (saving, reason) {
            (_, Reason::Exhausted(_)) => PAID_REPEAT,
            (Stance::SaveRequests, _) => FREE_REPEAT,
            _ => PAID_REPEAT,
        };
        Self {
            stance,
            reason,
            threshold,
            repeat_seconds: situation.settings.repeat.unwrap_or(usual_repeat),
        }
    }

    pub fn conserve(&self) -> bool {
        self.stance.is_some() && !self.exhausted()
    }

    pub fn exhausted(&self) -> bool {
        matches!(self.reason, Reason::Exhausted(_))
    }
}

/// The percent from which to conserve: the user's own, or the one that `auto` stands for.
pub fn threshold(situation: &Situation) -> f64 {
    let automatic = match &situation.plan {
        Plan::Claude(_) => AUTO_PCT,
        Plan::Cursor(_) => match situation.trusted_reading() {
            Some(reading) if !reading.per_request() => AUTO_PCT,
            // Saving requests costs the user nothing, and an unknown plan may count requests.
            _ => 0.0,
        },
    };
    situation.settings.threshold.unwrap_or(automatic)
}

fn what_to_save(situation: &Situation) -> Stance {
    match (&situation.plan, situation.trusted_reading()) {
        (Plan::Claude(_), _) => Stance::SaveTokens,
        // Max Mode is billed by token on every plan.
        (Plan::Cursor(_), _) if situation.chat.max_mode => Stance::SaveTokens,
        (Plan::Cursor(_), Some(reading)) if reading.per_request() => Stance::SaveRequests,
        (Plan::Cursor(_), Some(_)) => Stance::SaveTokens,
        (Plan::Cursor(_), None) => Stance::SaveEither,
    }
}

fn cursor_reason(situation: &Situation, cache: &Cache, threshold: f64) -> Reason {
    let Some(reading) = cache.reading_at(situation.now) else {
        return Reason::NoReading;
    };
    if cache.partial {
        return Reason::PartialReading;
    }
    let Some(total_pct) = reading.used_pct() else {
        return Reason::NoLimit;
    };
    if reading.exhausted() {
        return Reason::Exhausted(reading.payer);
    }
    if reading.per_request() && situation.settings.threshold.is_none() {
        return Reason::RequestPlan;
    }

    let mut fullest = Level::new(Meter::Total, total_pct, threshold);
    let total = Forecast::of_total(reading).map(|it| it.after(cache.over_pace.total));
    let mut forecasts = Vec::from_iter(total);
    // A chat on the Auto pool takes nothing from named models, so it need not save for them.
    if !situation.chat.model.as_deref().is_some_and(is_auto_pool) {
        if let Some(named_pct) = reading.named_pct().filter(|pct| *pct > total_pct) {
            fullest = Level::new(Meter::Named, named_pct, threshold);
        }
        let named = Forecast::of_named_pool(reading).map(|it| it.after(cache.over_pace.named));
        forecasts.extend(named);
    }
    judge(situation, fullest, &forecasts)
}

fn claude_reason(situation: &Situation, limits: Limits, threshold: f64) -> Reason {
    let forecasts = Vec::from_iter(Forecast::of_limits(limits, situation.now));
    let by_use = |a: &&Forecast, b: &&Forecast| a.used_pct.total_cmp(&b.used_pct);
    let Some(fullest) = forecasts.iter().max_by(by_use) else {
        return Reason::NoReading;
    };
    let fullest = Level::new(fullest.meter, fullest.used_pct, threshold);
    judge(situation, fullest, &forecasts)
}

/// Compares the fullest meter with the threshold. Under `auto`, each meter's pace counts too.
fn judge(situation: &Situation, fullest: Level, forecasts: &[Forecast]) -> Reason {
    if fullest.pct >= fullest.threshold {
        return Reason::Reached(fullest);
    }
    if situation.settings.threshold.is_some() {
        return Reason::Under(fullest);
    }
    let running_out = forecasts.iter().filter(|it| it.runs_out_at().is_some());
    if let Some(first) = running_out.min_by_key(|it| it.runs_out_at()) {
        return Reason::RunsOut(first.meter);
    }
    match forecasts.iter().find(|it| it.is_over_pace()) {
        Some(close) => Reason::NearlyRunsOut(close.meter),
        None => Reason::Under(fullest),
    }
}

impl Level {
    fn new(meter: Meter, pct: f64, threshold: f64) -> Self {
        Self {
            meter,
            pct,
            threshold,
        }
    }

    fn compared(self, verb: &str) -> String {
        let pct = Figure::percent(self.pct, 1);
        let threshold = Figure(self.threshold);
        match self.meter {
            Meter::Total => format!("{pct}% used {verb} the {threshold}% threshold"),
            meter => format!(
                "{pct}% of {} {verb} the {threshold}% threshold",
                meter.name()
            ),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match *self {
            Self::NoReading => "there is no reading of the plan".into(),
            Self::PartialReading => "the plan could be read only in part".into(),
            Self::NoLimit => "nothing caps this plan".into(),
            Self::Exhausted(Payer::User) => "the included usage is spent".into(),
            Self::Exhausted(Payer::Organisation) => {
                "the included usage is spent, and any more is the organisation's cost".into()
            }
            Self::RequestPlan => "on a request plan that costs nothing".into(),
            Self::Reached(level) => level.compared("has reached"),
            Self::Under(level) => level.compared("is under"),
            Self::RunsOut(Meter::Total) => "this pace runs out before the reset".into(),
            Self::RunsOut(meter) => format!("this pace uses up {} early", meter.name()),
            Self::NearlyRunsOut(meter) => format!("this pace nearly uses up {}", meter.name()),
        })
    }
}
