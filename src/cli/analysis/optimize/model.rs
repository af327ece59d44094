//! The `model` lever: the same tokens at the newest model of the next cheaper family.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cursor_usage::units::money::Usd;

use super::chains::at_rates_of;
use super::{Proposal, half, scaled};
use crate::cost::prices::{Billable, Prices, Tariff};
use crate::cost::{Call, Family};

/// `None` if no call has a cheaper model to move to.
pub fn propose(calls: &[&Call], prices: &Prices) -> Option<Proposal> {
    let mut moves = Vec::from_iter(savings_by_target(calls, prices));
    moves.retain(|(_, saving)| *saving > Usd::ZERO);
    moves.sort_by_key(|(_, saving)| Reverse(*saving));
    if moves.is_empty() {
        return None;
    }
    let saving = moves.iter().map(|(_, saving)| *saving).sum();
    let mut targets = Vec::new();
    let mut commands = Vec::new();
    for (target, part) in &moves {
        targets.push(match moves.len() {
            1 => target.to_string(),
            _ => format!("{target} (saves {part})"),
        });
        // `/model` takes a family's name on every cloud, where the ids differ.
        let family: &str = Family::of(target)?.into();
        commands.push(format!("/model {family}"));
    }
    let targets = targets.join(" and ");
    let step = match &commands[..] {
        [only] => only.clone(),
        several => format!("{}, whichever is next below yours", several.join(" or ")),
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
        step: format!("In Claude Code, type {step}"),
        billing: None,
    })
}

/// What moving to each cheaper model would save.
fn savings_by_target<'a>(calls: &[&Call], prices: &'a Prices) -> BTreeMap<&'a str, Usd> {
    let mut savings = BTreeMap::new();
    let mut moves = BTreeMap::new();
    for run in calls.chunk_by(|a, b| a.model == b.model) {
        let model = &*run[0].model;
        let found = moves
            .entry(model)
            .or_insert_with(|| Move::from(model, prices));
        let Some(found) = found else { continue };
        // Calls in a row that pay the same rates are priced as one, which is far quicker.
        for alike in run.chunk_by(|a, b| found.pay_alike(a, b)) {
            *savings.entry(found.target).or_default() += found.saving(alike);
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

    /// Whether two calls pay the same rates now, and would on the cheaper model too.
    fn pay_alike(&self, a: &Call, b: &Call) -> bool {
        let is_same_side = |size| (a.tokens.context() > size) == (b.tokens.context() > size);
        a.rates == b.rates && a.fast == b.fast && self.cheaper.thresholds().all(is_same_side)
    }

    /// The calls all pay the same rates. They keep any surcharge that their model does not explain,
    /// such as for US-only inference.
    fn saving(&self, calls: &[&Call]) -> Usd {
        let first = calls[0];
        let mut used = Billable {
            context: first.tokens.context(),
            fast: first.fast,
            ..Billable::default()
        };
        for call in calls {
            used.tokens += call.tokens;
        }
        let listed = self.present.charge(&used).split.total();
        let cheaper = self.cheaper.charge(&used).split.total();
        let share = (listed - cheaper).percent_of(listed) / 100.0;
        scaled(at_rates_of(first, used.tokens), share)
    }
}
