//! The `auto` lever: how much named-model work must move to Auto for the named pool to last.

use cursor_usage::advice::pace::{self, Forecast};
use cursor_usage::state::cache::Cache;
use cursor_usage::state::reading::is_auto_pool;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;

use super::requests::Requests;
use super::{Billing, Outcome, Proposal, half, scaled};
use crate::cost::Call;
use crate::sys::times;

/// The work that the named pool has no room for.
pub struct Shortfall {
    /// Of the named models' work, from 0 to 1.
    share: f64,
    /// How that is known, as a sentence.
    evidence: String,
    billing: Billing,
}

impl Shortfall {
    /// From the pace of the present cycle.
    pub fn forecast(env: &Environment, plan: Option<&Cache>) -> Result<Self, &'static str> {
        let reading = plan.and_then(|plan| plan.reading_at(env.now));
        let reading = reading.ok_or("cannot be worked out without the plan's figures")?;
        let pool = Forecast::of_named_pool(reading).ok_or("has no pool of its own on this plan")?;
        let Some(share) = pace::share_to_move_to_auto(reading) else {
            return Err(match pool.share_to_cut() {
                Some(_) => "has no room left either",
                None => "is not needed for the named models to last this cycle",
            });
        };
        let evidence = match pool.runs_out_at() {
            Some(moment) => format!(
                "At your pace the named models run out on {}. With this share moved, they last \
                 until {}.",
                times::day(moment),
                times::day(pool.period.end)
            ),
            None => "The named models' pool is used up for this cycle.".into(),
        };
        Ok(Self {
            share,
            evidence,
            billing: Billing::Pool,
        })
    }

    /// From the calls alone, for an export: the named models' work that was billed on demand.
    pub fn billed(calls: &[&Call]) -> Result<Self, &'static str> {
        let on_demand = || calls.iter().copied().filter(|call| call.on_demand);
        if on_demand().any(|call| is_auto_pool(&call.model)) {
            return Err("would not have helped, since Auto was billed on demand too");
        }
        let billed: Usd = on_demand().map(|call| call.cost).sum();
        if billed == Usd::ZERO {
            return Err("was not needed, since nothing was billed on demand");
        }
        Ok(Self {
            share: billed.percent_of(named(calls).cost) / 100.0,
            evidence: "That much of it was billed on demand, while Auto was still included.".into(),
            billing: Billing::Bill,
        })
    }
}

fn named(calls: &[&Call]) -> Requests {
    Requests::of(calls.iter().copied().filter(|c| !is_auto_pool(&c.model)))
}

pub fn propose(calls: &[&Call], shortfall: &Shortfall) -> Outcome {
    let named = named(calls);
    let auto = Requests::of(calls.iter().copied().filter(|c| is_auto_pool(&c.model)));
    if named.count == 0 {
        return Err("has no named-model work to take over");
    }
    let Shortfall {
        share, evidence, ..
    } = shortfall;
    let moved = scaled(named.cost, *share);
    let (cautious_saving, caution) = if auto.tokens > 0.0 {
        let on_auto = scaled(auto.cost, share * named.tokens / auto.tokens);
        (moved - on_auto, "takes off what Auto would use instead")
    } else {
        (half(moved), "is half")
    };
    // Rounded up, as on the home screen, since any less would not last.
    let pct = (100.0 * share).ceil();
    Ok(Proposal {
        change: format!("Move {pct}% of your named-model work to Auto"),
        saving: moved,
        cautious_saving,
        tradeoff: "Auto picks the model, and may do worse on hard tasks.".into(),
        method: format!("{evidence} The cautious figure {caution}."),
        step: "Pick Auto in the model menu for routine work".into(),
        billing: Some(shortfall.billing),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::optimize::invented::Chat;

    #[test]
    fn work_moved_to_auto_is_not_free_there() {
        let chat = Chat::new().requests(&[10.0, 10.0]);
        let chat = chat.on("default").requests(&[2.0]);
        let shortfall = Shortfall {
            billing: Billing::Pool,
            share: 0.5,
            evidence: String::new(),
        };
        let proposal = propose(&chat.calls(), &shortfall).unwrap();
        assert_eq!(proposal.saving, Usd::from_dollars(10.0));
        assert_eq!(proposal.cautious_saving, Usd::from_dollars(8.0));
    }
}
