//! The cost and count of some calls, with what is not known about them.

use std::ops::AddAssign;

use cursor_usage::units::money::Usd;
use serde::Serialize;

use crate::cost::{Call, Pricing};

#[derive(Clone, Copy, Default, Serialize)]
pub struct Spent {
    /// `None` if no call has a cost.
    pub cost_usd: Option<Usd>,
    pub calls: u64,
    /// The cost leaves these out.
    pub unpriced_calls: u64,
    /// Some calls are counted at the price of a similar model.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
}

impl Spent {
    pub fn of<'a>(calls: impl IntoIterator<Item = &'a Call>) -> Self {
        let mut spent = Self::default();
        calls.into_iter().for_each(|call| spent.add(call));
        spent
    }

    pub fn add(&mut self, call: &Call) {
        let has_cost = call.is_priced() || call.cost > Usd::ZERO;
        *self += Self {
            cost_usd: has_cost.then_some(call.cost),
            calls: u64::from(!call.is_extra),
            unpriced_calls: u64::from(!call.is_priced()),
            estimated: call.pricing == Pricing::Estimated,
        };
    }

    /// The part of the cost that is known.
    pub fn known_cost(&self) -> Usd {
        self.cost_usd.unwrap_or_default()
    }

    /// For sorting: by cost, and by calls where costs are equal or unknown.
    pub fn size(&self) -> (Usd, u64) {
        (self.known_cost(), self.calls)
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        if let Some(cost) = other.cost_usd {
            *self.cost_usd.get_or_insert_default() += cost;
        }
        self.calls += other.calls;
        self.unpriced_calls += other.unpriced_calls;
        self.estimated |= other.estimated;
    }
}
