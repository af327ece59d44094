//! One reading of a Cursor plan, whatever its kind.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::clock::{DAY, MINUTE, within};
use crate::units::money::Usd;
use crate::units::period::Period;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub fetched_at: Timestamp,
    pub membership: Option<String>,
    pub payer: Payer,
    pub allowance: Allowance,
    pub on_demand: OnDemand,
    pub period: Option<Period>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Payer {
    #[serde(rename = "self")]
    User,
    #[serde(rename = "org")]
    Organisation,
}

/// What the plan includes, and how much of it is used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Allowance {
    Requests {
        used: u64,
        limit: u64,
    },
    /// `shared` marks a pool that the whole team draws on.
    Dollars {
        used: Usd,
        limit: Option<Usd>,
        shared: bool,
    },
    Pools(Pools),
    Unlimited,
}

/// Pools whose sizes Cursor does not publish, so only the percents say how much is left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pools {
    pub total_pct: f64,
    pub auto_pct: Option<f64>,
    /// The pool for named models, which Cursor calls API.
    pub named_pct: Option<f64>,
    /// The dollars that the plan guarantees. Use goes on beyond them, as bonus.
    pub used: Option<Usd>,
    pub limit: Option<Usd>,
    pub bonus: Option<Usd>,
}

/// Spend on top of the plan. The team's figures never stand in for the person's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OnDemand {
    pub enabled: Option<bool>,
    pub used: Option<Usd>,
    pub limit: Option<Usd>,
    pub team_default_limit: Option<Usd>,
    pub team_used: Option<Usd>,
    pub team_limit: Option<Usd>,
}

impl Reading {
    /// `None` where nothing caps use.
    pub fn used_pct(&self) -> Option<f64> {
        match self.allowance {
            Allowance::Requests { used, limit } => Some(100.0 * used as f64 / limit as f64),
            Allowance::Dollars { used, limit, .. } => limit.map(|limit| used.percent_of(limit)),
            Allowance::Pools(pools) => Some(pools.total_pct),
            Allowance::Unlimited => None,
        }
    }

    pub fn named_pct(&self) -> Option<f64> {
        match self.allowance {
            Allowance::Pools(pools) => pools.named_pct,
            _ => None,
        }
    }

    pub fn exhausted(&self) -> bool {
        self.used_pct().is_some_and(|pct| pct >= 100.0)
    }

    pub fn age_minutes(&self, now: Timestamp) -> i64 {
        (now.as_second() - self.fetched_at.as_second()).max(0) / MINUTE
    }

    pub fn per_request(&self) -> bool {
        matches!(self.allowance, Allowance::Requests { .. })
    }

    /// A reading speaks for its own period only, or for a day where it names none.
    pub fn holds_at(&self, now: Timestamp) -> bool {
        self.period.map_or_else(
            || within(self.fetched_at, now, DAY),
            |period| now < period.end,
        )
    }
}

impl OnDemand {
    pub fn at_cap(&self) -> bool {
        self.used
            .zip(self.limit)
            .is_some_and(|(used, limit)| used >= limit)
    }

    pub fn near_cap(&self) -> bool {
        self.used
            .zip(self.limit)
            .is_some_and(|(used, limit)| used.percent_of(limit) >= 90.0)
    }
}
