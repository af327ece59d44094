//! Made-up situations, for previews and checks that need no account.

use cursor_usage::hosts::Host;
use cursor_usage::settings::Settings;
use cursor_usage::settings::budget::{Budget, Span};
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::state::limits::{Limit, Limits};
use cursor_usage::state::reading::{Allowance, OnDemand, Payer, Pools, Reading};
use cursor_usage::state::situation::{Plan, Situation};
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
    /// Named models run out before the reset
    NamedPace,
    /// A chat whose requests have become expensive
    ExpensiveChat,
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
    /// The team's on-demand cap is nearly spent
    TeamCapNear,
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
    /// Claude Code, in a chat of 240k tokens
    LongChat,
}

impl Sample {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|value| value.get_name().into())
            .unwrap_or_default()
    }

    /// The samples of these hosts.
    pub fn of_hosts(hosts: &[Host], now: Timestamp) -> Vec<Self> {
        let host_of = |sample: &Self| sample.situation(now, &Settings::default()).host();
        let all = <Self as clap::ValueEnum>::value_variants().iter().copied();
        all.filter(|sample| hosts.contains(&host_of(sample)))
            .collect()
    }

    pub fn title(self) -> String {
        let help =
            clap::ValueEnum::to_possible_value(&self).and_then(|value| value.get_help().cloned());
        format!("Sample `{}`: {}", self.name(), help.unwrap_or_default())
    }

    pub fn situation(self, now: Timestamp, settings: &Settings) -> Situation {
        let mut situation = Situation::new(now, self.settings(settings), self.cache(now).into());
        match self {
            Self::MaxMode => situation.chat.max_mode = true,
            Self::Update => situation.update = Some("9.9.9".into()),
            Self::ExpensiveChat => situation.chat.cost = Some(chat_cost(9.1, None, 1.35)),
            Self::Claude => move_to_claude(&mut situation, chat_cost(3.42, Some(64_000), 0.04)),
            Self::LongChat => move_to_claude(&mut situation, chat_cost(11.2, Some(240_000), 0.12)),
            _ => {}
        }
        situation
    }

    /// The user's settings, with what this sample is about turned on.
    fn settings(self, own: &Settings) -> Settings {
        let budget = |dollars, enforce| Budget {
            source: Host::Cursor,
            period: Span::Cycle,
            usd: Usd::from_dollars(dollars),
            enforce,
        };
        Settings {
            followup: own.followup || self == Self::Followup,
            verbose: own.verbose || self == Self::Footer,
            budgets: match self {
                Self::Budget => vec![budget(10.0, false)],
                Self::Blocked => vec![budget(8.0, true)],
                _ => Vec::new(),
            },
            snoozed_until: None,
            store_is_broken: false,
            ..own.clone()
        }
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
        Cache {
            attempted_at: now,
            reading: self.reading(now),
            failure,
            utc_offset_seconds: jiff::tz::TimeZone::system().to_offset(now).seconds(),
            ..Cache::default()
        }
    }

    fn reading(self, now: Timestamp) -> Option<Reading> {
        Some(Reading {
            fetched_at: now,
            membership: Some("pro".into()),
            payer: match self {
                Self::OrgPays | Self::TeamCapNear => Payer::Organisation,
                _ => Payer::User,
            },
            allowance: self.allowance()?,
            on_demand: self.on_demand(),
            period: Some(around(now, 30 * DAY)),
        })
    }

    fn allowance(self) -> Option<Allowance> {
        Some(match self {
            Self::Unknown | Self::SignedOut | Self::Claude | Self::LongChat => return None,
            Self::Requests | Self::MaxMode | Self::Followup | Self::Footer => Allowance::Requests {
                used: 312,
                limit: 500,
            },
            Self::Tokens | Self::ExpensiveChat => pools(84.0, 91.0),
            Self::Relaxed | Self::Ended | Self::Update => pools(12.0, 20.0),
            Self::NamedPace => pools(21.0, 70.0),
            Self::PoolEmpty => pools(26.0, 100.0),
            Self::Stopped
            | Self::Exhausted
            | Self::OrgPays
            | Self::Budget
            | Self::Blocked
            | Self::CapNear
            | Self::TeamCapNear => pools(100.0, 100.0),
            Self::Unlimited => Allowance::Unlimited,
        })
    }

    fn on_demand(self) -> OnDemand {
        let spent = match self {
            Self::PoolEmpty => 3.2,
            Self::Exhausted | Self::OrgPays | Self::Budget | Self::Blocked => 8.0,
            Self::CapNear => 18.6,
            _ => 0.0,
        };
        let mut on_demand = OnDemand {
            enabled: Some(true),
            used: dollars(spent),
            limit: dollars(20.0),
            ..OnDemand::default()
        };
        if self == Self::Stopped {
            on_demand.enabled = Some(false);
            on_demand.limit = None;
        }
        if self == Self::TeamCapNear {
            on_demand.team_used = dollars(965.0);
            on_demand.team_limit = dollars(1000.0);
        }
        on_demand
    }
}

fn dollars(amount: f64) -> Option<Usd> {
    Some(Usd::from_dollars(amount))
}

fn pools(total_pct: f64, named_pct: f64) -> Allowance {
    Allowance::Pools(Pools {
        total_pct,
        auto_pct: Some(total_pct),
        named_pct: Some(named_pct),
        used: dollars(20.0),
        limit: dollars(20.0),
        bonus: dollars(31.5),
    })
}

/// A period of this length, two fifths gone.
fn around(now: Timestamp, seconds: i64) -> Period {
    Period {
        start: after(now, -seconds * 2 / 5),
        end: after(now, seconds * 3 / 5),
    }
}

/// A chat whose steps cost four times what they did at first.
fn chat_cost(total: f64, context_tokens: Option<u64>, step: f64) -> ChatCost {
    ChatCost {
        usd: Usd::from_dollars(total),
        context_tokens,
        step_usd: dollars(step),
        fresh_step_usd: dollars(step / 4.0),
        ..ChatCost::default()
    }
}

fn move_to_claude(situation: &mut Situation, cost: ChatCost) {
    let now = situation.now;
    let total = |days: i64, dollars| Total {
        period: around(now, days * DAY),
        usd: Usd::from_dollars(dollars),
    };
    let limit = |seconds, used_pct| Limit::new(used_pct, around(now, seconds));
    situation.chat.cost = Some(cost);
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
