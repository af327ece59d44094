//! One reading of a Cursor plan, whatever its kind, and which of its pools a model draws on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::clock::{DAY, MINUTE, within};
use crate::units::money::Usd;
use crate::units::period::Period;

/// Cursor's id for Auto. Its exports and some payloads say `auto` instead.
pub const AUTO_MODEL: &str = "default";
/// How the ids of Cursor's own models start.
const OWN_MODELS: [&str; 2] = ["composer", "cursor-"];
/// How the membership of a unified account starts.
pub const UNIFIED: &str = "unified_";
/// From this percent of a cap, it is nearly spent.
const NEAR_CAP_PCT: f64 = 90.0;

pub fn is_auto(model: &str) -> bool {
    model == AUTO_MODEL || model.eq_ignore_ascii_case("auto")
}

/// The name that users see for a model.
pub fn model_name(model: &str) -> &str {
    if is_auto(model) { "Auto" } else { model }
}

/// Whether a model draws on the Auto pool, and not on the pool for named models.
pub fn is_auto_pool(model: &str) -> bool {
    let model = model.to_ascii_lowercase();
    is_auto(&model) || OWN_MODELS.iter().any(|start| model.starts_with(start))
}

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

    /// Whether some of the allowance is known to be used.
    pub fn shows_usage(&self) -> bool {
        self.used_pct().is_some_and(|pct| pct > 0.0)
    }

    /// Whether the allowance is shared with Grok. Such accounts are on Billing V2.
    pub fn is_unified(&self) -> bool {
        let membership = self.membership.as_deref();
        membership.is_some_and(|name| name.starts_with(UNIFIED))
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
        reaches(self.used, self.limit, 100.0)
    }

    pub fn near_cap(&self) -> bool {
        reaches(self.used, self.limit, NEAR_CAP_PCT)
    }

    /// The whole team's cap stops each member too, whatever their own.
    pub fn team_at_cap(&self) -> bool {
        self.enabled != Some(false) && reaches(self.team_used, self.team_limit, 100.0)
    }

    pub fn team_near_cap(&self) -> bool {
        self.enabled != Some(false) && reaches(self.team_used, self.team_limit, NEAR_CAP_PCT)
    }
}

fn reaches(used: Option<Usd>, cap: Option<Usd>, pct: f64) -> bool {
    match (used, cap) {
        (Some(used), Some(cap)) => used >= cap || used.percent_of(cap) >= pct,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_and_cursors_own_models_share_a_pool() {
        for model in ["default", "Auto", "composer-2.5-fast", "cursor-grok-4.5"] {
            assert!(is_auto_pool(model), "{model}");
        }
        for model in ["claude-4.6-opus-high", "gpt-5.5", "unknown", ""] {
            assert!(!is_auto_pool(model), "{model}");
        }
    }

    #[test]
    fn the_teams_cap_matters_only_to_a_member_who_can_spend() {
        let member = |enabled, team_used| OnDemand {
            enabled: Some(enabled),
            team_used: Some(Usd::from_dollars(team_used)),
            team_limit: Some(Usd::from_dollars(500.0)),
            ..OnDemand::default()
        };
        assert!(!member(true, 449.0).team_near_cap());
        assert!(member(true, 499.0).team_near_cap() && !member(true, 499.0).team_at_cap());
        assert!(member(true, 500.0).team_at_cap());
        assert!(!member(false, 500.0).team_near_cap());
    }
}
