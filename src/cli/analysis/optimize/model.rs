//! The `model` lever: the same tokens at the newest model of the next cheaper family.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cursor_usage::units::money::Usd;

use super::{Proposal, half};
use crate::cost::Call;
use crate::cost::prices::Prices;

/// `None` if no call has a cheaper model to move to.
pub fn propose(calls: &[&Call], prices: &Prices) -> Option<Proposal> {
    let mut moves = Vec::from_iter(savings_by_target(calls, prices));
    moves.retain(|(_, saving)| *saving > Usd::ZERO);
    moves.sort_by_key(|(_, saving)| Reverse(*saving));
    let (best_target, _) = moves.first()?;
    let saving = moves.iter().map(|(_, saving)| *saving).sum();

    let targets = match &moves[..] {
        [(target, _)] => target.to_string(),
        _ => {
            let with_saving = |(target, saving): &(&str, Usd)| format!("{target} ({saving})");
            Vec::from_iter(moves.iter().map(with_saving)).join(" or ")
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
        step: format!("/model {best_target}"),
    })
}

/// What moving to each cheaper model would save.
fn savings_by_target<'a>(calls: &[&Call], prices: &'a Prices) -> BTreeMap<&'a str, Usd> {
    let mut savings = BTreeMap::new();
    let mut targets = BTreeMap::new();
    for call in calls {
        let target = *targets
            .entry(&*call.model)
            .or_insert_with(|| prices.next_cheaper(&call.model));
        let (Some(target), Some(rates)) = (target, call.rates) else {
            continue;
        };
        let Some(cheaper) = prices.rates(target, call.tokens.context()) else {
            continue;
        };
        let saving = rates.cost(&call.tokens).total() - cheaper.cost(&call.tokens).total();
        *savings.entry(target).or_default() += saving;
    }
    savings
}
