//! The `model` lever: the same tokens at the newest model of the next cheaper family.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cursor_usage::units::money::Usd;

use super::{Proposal, half, scaled};
use crate::cost::prices::{Billable, Prices, Tariff};
use crate::cost::{Call, Family};

/// `None` if no call has a cheaper model to move to.
pub fn propose(calls: &[&Call], prices: &Prices) -> Option<Proposal> {
    let mut moves = Vec::from_iter(savings_by_target(calls, prices));
    moves.retain(|(_, saving)| *saving > Usd::ZERO);
    moves.sort_by_key(|(_, saving)| Reverse(*saving));
    let (best_target, _) = moves.first()?;
    // `/model` takes a family's name on every cloud, where the ids differ.
    let family: &str = Family::of(best_target)?.into();
    let saving = moves.iter().map(|(_, saving)| *saving).sum();

    let targets = match &moves[..] {
        [(target, _)] => target.to_string(),
        _ => {
            let with_saving = |(target, saving): &(&str, Usd)| format!("{target} ({saving})");
            Vec::from_iter(moves.iter().map(with_saving)).join(" and ")
        }
    };
    Some(Proposal {
        change: "Use the next cheaper model".into(),
        saving,
        cautious_saving: half(saving),
        tradeoff: "It may need more steps, or do worse work. Only you can judge that.".into(),
        method: format!(
            "Arithmetic, not a replay: the same tokens on {targets}. The cautious figure moves \
             half of the work."
        ),
        step: format!("In Claude Code, type /model {family}"),
    })
}

/// What moving to each cheaper model would save.
fn savings_by_target<'a>(calls: &[&Call], prices: &'a Prices) -> BTreeMap<&'a str, Usd> {
    let mut savings = BTreeMap::new();
    let mut moves = BTreeMap::new();
    for call in calls {
        let found = moves.entry(&*call.model);
        if let Some(found) = found.or_insert_with(|| Move::from(&call.model, prices))
            && let Some(saving) = found.saving(call)
        {
            *savings.entry(found.target).or_default() += saving;
        }
    }
    savings
}

/// From one model to the next cheaper one.
struct Move<'a> {
    target: &'a str,
    present: Tariff<'a>,
    cheaper: Tariff<'a>,
}

impl<'a> Move<'a> {
    fn from(model: &str, prices: &'a Prices) -> Option<Self> {
        let target = prices.next_cheaper(model)?;
        // A cloud's id starts with its region, which the cheaper model would pay for too.
        let route = model.split_once("claude-").map_or("", |(route, _)| route);
        Some(Self {
            target,
            present: prices.tariff(model),
            cheaper: prices.tariff(&format!("{route}{target}")),
        })
    }

    /// The call keeps any surcharge that its model does not explain, such as for US-only inference.
    fn saving(&self, call: &Call) -> Option<Usd> {
        let used = Billable {
            tokens: call.tokens,
            context: call.tokens.context(),
            fast: call.fast,
            ..Billable::default()
        };
        let listed = self.present.charge(&used).split.total();
        let cheaper = self.cheaper.charge(&used).split.total();
        let paid = call.rates?.cost(&call.tokens).total();
        Some(scaled(paid, (listed - cheaper).percent_of(listed) / 100.0))
    }
}
