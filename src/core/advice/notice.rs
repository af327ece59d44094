//! What the user should hear of.

use crate::state::reading::{Payer, Reading};
use crate::state::situation::Situation;
use crate::sys::clock::{MINUTE, within};

/// Something for the agent to pass on to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    SignIn,
    TrackingFailed,
    OnDemand,
    CapNear,
    NamedPoolEmpty,
    Update,
}

impl Notice {
    /// Those that apply, the most pressing first.
    pub fn all(situation: &Situation) -> impl Iterator<Item = Self> {
        let holds = |test: fn(&Reading) -> bool| situation.reading().is_some_and(test);
        // After a pause the user may well have signed in, and the refresh that would show it has only just begun.
        let recent = situation
            .cache()
            .filter(|cache| within(cache.attempted_at, situation.now, 10 * MINUTE));
        let failure = recent.and_then(|cache| cache.failure.as_ref());
        let on_demand = |reading: &Reading| {
            let own = reading.on_demand;
            let concerns_user = reading.payer == Payer::User || own.enabled == Some(false);
            reading.exhausted() && concerns_user && !own.at_cap()
        };
        [
            (
                Self::SignIn,
                failure.is_some_and(|failure| failure.needs_login()),
            ),
            (
                Self::TrackingFailed,
                situation.spend.tracking_error.is_some(),
            ),
            (Self::CapNear, holds(|reading| reading.on_demand.near_cap())),
            (Self::OnDemand, holds(on_demand)),
            (
                Self::NamedPoolEmpty,
                holds(|r| !r.exhausted() && r.named_pct() >= Some(100.0)),
            ),
            (Self::Update, situation.update.is_some()),
        ]
        .into_iter()
        .filter_map(|(notice, applies)| applies.then_some(notice))
    }

    /// The most pressing one that `claim` grants. It is asked with each notice's key in turn.
    pub fn first_unheard(situation: &Situation, claim: impl Fn(&str) -> bool) -> Option<Self> {
        Self::all(situation).find(|notice| claim(notice.key()))
    }

    pub fn key(self) -> &'static str {
        [
            "sign_in",
            "tracking_failed",
            "on_demand",
            "cap_near",
            "named_pool_empty",
            "update",
        ][self as usize]
    }
}
