//! Deciding how the agent should work.

use std::fmt;

use crate::state::told::Stance;

use super::pace::{Pace, projected_pct};
use crate::hosts::Host;
use crate::state::reading::{Payer, Reading};
use crate::state::situation::Plan;
use crate::state::situation::Situation;
use crate::units::text::Figure;

/// Where `auto` starts conserving on a token plan, whatever the pace.
const AUTO_PCT: f64 = 80.0;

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
    NoLimit,
    Exhausted(Payer),
    RequestPlan,
    Reached { pct: f64, threshold: f64 },
    NamedPoolReached { pct: f64, threshold: f64 },
    RunsOut,
    Under { pct: f64, threshold: f64 },
}

impl Advice {
    /// Max Mode is billed by token on every plan.
    pub fn new(situation: &Situation) -> Self {
        let max_mode = situation.chat.max_mode;
        let (reading, chosen) = (situation.reading(), situation.settings.threshold);
        let request_plan = reading.is_some_and(Reading::per_request);
        let unread = situation.host() == Host::Cursor && reading.is_none();
        let threshold = chosen.unwrap_or(match situation.host() {
            Host::Cursor => auto_threshold(reading),
            Host::Claude => AUTO_PCT,
        });
        let against_threshold = |pct: f64, runs_out: bool| match chosen {
            None if request_plan => Reason::RequestPlan,
            _ if pct >= threshold => Reason::Reached { pct, threshold },
            None if runs_out => Reason::RunsOut,
            _ => Reason::Under { pct, threshold },
        };

        let reason = match reading.map(|reading| (reading, reading.used_pct())) {
            Some((_, None)) => Reason::NoLimit,
            Some((reading, _)) if reading.exhausted() => Reason::Exhausted(reading.payer),
            Some((reading, Some(pct))) => {
                let pace = Pace::of(reading, situation.now);
                let runs_out = pace.is_some_and(|pace| pace.projected_to_exceed == Some(true));
                match against_threshold(pct.max(reading.named_pct().unwrap_or(pct)), runs_out) {
                    Reason::Reached {
                        pct: named,
                        threshold,
                    } if pct < threshold => Reason::NamedPoolReached {
                        pct: named,
                        threshold,
                    },
                    other => other,
                }
            }
            None => {
                let limits = match situation.plan {
                    Plan::Cursor(_) => Default::default(),
                    Plan::Claude(limits) => limits,
                };
                let limits = || limits.each();
                let runs_out = limits().any(|limit| {
                    projected_pct(limit.used_pct, limit.period, situation.now) > Some(100.0)
                });
                let fullest = limits().map(|limit| limit.used_pct).reduce(f64::max);
                fullest.map_or(Reason::NoReading, |pct| against_threshold(pct, runs_out))
            }
        };

        let saving = match (request_plan, unread) {
            _ if max_mode => Stance::SaveTokens,
            (true, _) => Stance::SaveRequests,
            (_, true) => Stance::SaveEither,
            _ => Stance::SaveTokens,
        };
        let stance = match reason {
            Reason::Exhausted(Payer::Organisation) => Some(Stance::OrgPays),
            Reason::Exhausted(Payer::User) => Some(Stance::UserPays),
            Reason::RequestPlan
            | Reason::Reached { .. }
            | Reason::NamedPoolReached { .. }
            | Reason::RunsOut => Some(saving),
            Reason::NoReading => (threshold == 0.0).then_some(saving),
            Reason::NoLimit | Reason::Under { .. } => None,
        };
        // Repeats are free only while requests, not tokens, are what is counted.
        let free = saving == Stance::SaveRequests && !matches!(reason, Reason::Exhausted(_));
        let repeat_seconds = situation
            .settings
            .repeat
            .unwrap_or(if free { 120 } else { 900 });
        Self {
            stance,
            reason,
            threshold,
            repeat_seconds,
        }
    }

    pub fn conserve(&self) -> bool {
        self.stance.is_some() && !self.exhausted()
    }

    pub fn exhausted(&self) -> bool {
        matches!(self.reason, Reason::Exhausted(_))
    }
}

/// The percent that `auto` stands for on a Cursor plan.
pub fn auto_threshold(reading: Option<&Reading>) -> f64 {
    if reading.is_none_or(Reading::per_request) {
        0.0
    } else {
        AUTO_PCT
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NoReading => f.write_str("there is no reading of the plan"),
            Self::NoLimit => f.write_str("nothing caps this plan"),
            Self::Exhausted(Payer::User) => f.write_str("the included usage is spent"),
            Self::Exhausted(Payer::Organisation) => {
                f.write_str("the included usage is spent, and any more is the organisation's cost")
            }
            Self::RequestPlan => f.write_str("on a request plan that costs nothing"),
            Self::RunsOut => f.write_str("this pace runs out before the reset"),
            Self::NamedPoolReached { pct, threshold } => {
                write!(f, "for named models, {}", Self::Reached { pct, threshold })
            }
            Self::Reached { pct, threshold } | Self::Under { pct, threshold } => {
                let side = if pct >= threshold {
                    "has reached"
                } else {
                    "is under"
                };
                let (pct, threshold) = (Figure::percent(pct, 1), Figure(threshold));
                write!(f, "{pct}% used {side} the {threshold}% threshold")
            }
        }
    }
}
