//! Made-up situations, for previews and checks that need no account.

use cursor_usage::hosts::Host;
use cursor_usage::settings::Settings;
use cursor_usage::settings::budget::{Budget, Span};
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::state::limits::{Limit, Limits};
use cursor_usage::state::reading::{Allowance, OnDemand, Payer, Pools, Reading};
use cursor_usage::state::situation::Plan;
use cursor_usage::state::situation::Situation;
use cursor_usage::state::spend::{ChatCost, Total, Totals};
use cursor_usage::sys::clock::{DAY, HOUR, after};
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use jiff::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Sample {
    /// A request plan, 312 of 500 used
    Requests,
    /// A token plan, 84% used
    Tokens,
    /// A token plan, well under pace
    Relaxed,
    /// A request plan, in a Max Mode chat
    MaxMode,
    /// The pool for named models is empty
    PoolEmpty,
    /// Used up, and the user pays on-demand
    Exhausted,
    /// Used up, and on-demand is off
    Stopped,
    /// Used up, and the organisation pays
    OrgPays,
    /// The on-demand cap is nearly spent
    CapNear,
    /// Nothing caps the plan
    Unlimited,
    /// Cursor cannot be reached and nothing is cached
    Unknown,
    /// No one is signed in
    SignedOut,
    /// A chat that was conserving, after the reset
    Ended,
    /// The follow-up question is on
    Followup,
    /// The footer is on
    Footer,
    /// A budget is 80% spent
    Budget,
    /// An enforced budget is spent
    Blocked,
    /// A newer release is out
    Update,
    /// Claude Code, near its five-hour limit
    Claude,
}

impl Sample {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|value| value.get_name().into())
            .unwrap_or_default()
    }

    pub fn title(self) -> String {
        let help =
            clap::ValueEnum::to_possible_value(&self).and_then(|value| value.get_help().cloned());
        format!("Sample `{}`: {}", self.name(), help.unwrap_or_default())
    }

    pub fn situation(self, now: Timestamp, settings: &Settings) -> Situation {
        let host = if self == Self::Claude {
            Host::Claude
        } else {
            Host::Cursor
        };
        let budget = |dollars, enforce| {
            vec![Budget {
                source: host,
                period: Span::Cycle,
                usd: Usd::from_dollars(dollars),
                enforce,
            }]
        };
        let settings = Settings {
            followup: settings.followup || self == Self::Followup,
            verbose: settings.verbose || self == Self::Footer,
            budgets: match self {
                Self::Budget => budget(10.0, false),
                Self::Blocked => budget(8.0, true),
                _ => Vec::new(),
            },
            snoozed_until: None,
            ..settings.clone()
        };
        let mut situation = Situation::new(now, settings, self.cache(now).into());
        situation.chat.max_mode = self == Self::MaxMode;
        situation.update = (self == Self::Update).then(|| "9.9.9".into());
        if host == Host::Claude {
            move_to_claude(&mut situation);
        }
        situation
    }

    pub fn cache(self, now: Timestamp) -> Cache {
        let failure = match self {
            Self::Unknown => Some(Failure::new(Cause::Outage, "Cursor is unavailable")),
            Self::SignedOut => Some(Failure::new(
                Cause::SignedOut,
                "no Cursor sign-in was found",
            )),
            _ => None,
        };
        let utc_offset_seconds = jiff::tz::TimeZone::system().to_offset(now).seconds();
        Cache {
            attempted_at: now,
            reading: self.reading(now),
            failure,
            utc_offset_seconds,
            ..Cache::default()
        }
    }

    fn reading(self, now: Timestamp) -> Option<Reading> {
        let dollars = |amount| Some(Usd::from_dollars(amount));
        let pools = |total_pct, named_pct| {
            let (used, limit, bonus) = (dollars(20.0), dollars(20.0), dollars(31.5));
            let (auto_pct, named_pct) = (Some(total_pct), Some(named_pct));
            Allowance::Pools(Pools {
                total_pct,
                auto_pct,
                named_pct,
                used,
                limit,
                bonus,
            })
        };
        let (allowance, spent) = match self {
            Self::Unknown | Self::SignedOut | Self::Claude => return None,
            Self::Requests | Self::MaxMode | Self::Followup | Self::Footer => (
                Allowance::Requests {
                    used: 312,
                    limit: 500,
                },
                0.0,
            ),
            Self::Tokens => (pools(84.0, 91.0), 0.0),
            Self::Relaxed | Self::Ended | Self::Update => (pools(12.0, 20.0), 0.0),
            Self::PoolEmpty => (pools(26.0, 100.0), 3.2),
            Self::Stopped => (pools(100.0, 100.0), 0.0),
            Self::Exhausted | Self::OrgPays | Self::Budget | Self::Blocked => {
                (pools(100.0, 100.0), 8.0)
            }
            Self::CapNear => (pools(100.0, 100.0), 18.6),
            Self::Unlimited => (Allowance::Unlimited, 0.0),
        };
        let enabled = self != Self::Stopped;
        let limit = dollars(20.0).filter(|_| enabled);
        Some(Reading {
            fetched_at: now,
            membership: Some("pro".into()),
            payer: if self == Self::OrgPays {
                Payer::Organisation
            } else {
                Payer::User
            },
            allowance,
            on_demand: OnDemand {
                enabled: Some(enabled),
                used: dollars(spent),
                limit,
                ..OnDemand::default()
            },
            period: Some(around(now, 30 * DAY)),
        })
    }
}

/// A period of this length, two fifths gone.
fn around(now: Timestamp, seconds: i64) -> Period {
    Period {
        start: after(now, -seconds * 2 / 5),
        end: after(now, seconds * 3 / 5),
    }
}

fn move_to_claude(situation: &mut Situation) {
    let now = situation.now;
    let total = |days: i64, dollars| Total {
        period: around(now, days * DAY),
        usd: Usd::from_dollars(dollars),
    };
    let limit = |seconds, used_pct| Limit::new(used_pct, around(now, seconds));
    situation.chat.cost = Some(ChatCost {
        usd: Usd::from_dollars(3.42),
        ..ChatCost::default()
    });
    situation.spend.totals = Some(Totals {
        day: total(1, 11.8),
        week: total(7, 46.1),
        month: total(30, 182.35),
        unpriced: false,
    });
    situation.plan = Plan::Claude(Limits::of_subscriber(
        limit(5 * HOUR, 86.0),
        limit(7 * DAY, 31.0),
    ));
}
