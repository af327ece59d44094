//! News about the plan, the budgets and our own health, which the user should hear once a day.

use strum::{IntoStaticStr, VariantArray};

use super::budgets;
use crate::state::reading::{Payer, Reading};
use crate::state::situation::Situation;
use crate::sys::clock::{MINUTE, within};

/// The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Notice {
    SettingsDamaged,
    SignIn,
    TrackingFailed,
    BudgetUnknown,
    CapNear,
    TeamCapNear,
    OnDemand,
    NamedPoolEmpty,
    Update,
}

impl Notice {
    /// Those that apply, the most pressing first.
    pub fn all(situation: &Situation) -> impl Iterator<Item = Self> {
        let all = Self::VARIANTS.iter().copied();
        all.filter(|notice| notice.applies(situation))
    }

    /// The most pressing one that `claim` grants. It is asked with each notice's key in turn.
    pub fn first_unheard(situation: &Situation, claim: impl Fn(&str) -> bool) -> Option<Self> {
        Self::all(situation).find(|notice| claim(notice.key()))
    }

    pub fn key(self) -> &'static str {
        self.into()
    }

    fn applies(self, situation: &Situation) -> bool {
        let reading = situation.reading();
        let trusted = situation.trusted_reading();
        match self {
            Self::SettingsDamaged => situation.settings.store_is_broken,
            Self::SignIn => needs_sign_in(situation),
            Self::TrackingFailed => situation.spend.tracking_error.is_some(),
            Self::BudgetUnknown => budgets::unknown(situation).is_some(),
            Self::CapNear => reading.is_some_and(|reading| reading.on_demand.near_cap()),
            Self::TeamCapNear => reading.is_some_and(|reading| reading.on_demand.team_near_cap()),
            Self::OnDemand => trusted.is_some_and(end_of_plan_affects_the_user),
            Self::NamedPoolEmpty => trusted.is_some_and(only_the_named_pool_is_empty),
            Self::Update => situation.update.is_some(),
        }
    }
}

/// An old failure does not count: the user may have signed in since, and a refresh has just begun.
fn needs_sign_in(situation: &Situation) -> bool {
    situation.cache().is_some_and(|cache| {
        let is_recent = within(cache.attempted_at, situation.now, 10 * MINUTE);
        is_recent && cache.failure.as_ref().is_some_and(|why| why.needs_login())
    })
}

/// Whether the plan is used up, and the user now either pays or must stop.
fn end_of_plan_affects_the_user(reading: &Reading) -> bool {
    let pays = reading.payer == Payer::User;
    let must_stop = reading.on_demand.enabled == Some(false);
    reading.exhausted() && (pays || must_stop) && !reading.on_demand.at_cap()
}

fn only_the_named_pool_is_empty(reading: &Reading) -> bool {
    !reading.exhausted() && reading.named_pct().is_some_and(|pct| pct >= 100.0)
}
