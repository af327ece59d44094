//! The `model` cause: what the period's models cost above the user's usual mix of models.
//!
//! Someone who usually works half on Opus and half on Sonnet has a usual price between the two.
//! A day on Opus alone costs that much more for each token. A day of the usual mix costs nothing
//! more, however busy it was.

use std::collections::BTreeMap;

use cursor_usage::hosts::Host;
use cursor_usage::state::reading::model_name;
use cursor_usage::units::money::Usd;

use super::{Cause, CauseKind};
use crate::analysis::optimize::chains::at_rates_of;
use crate::analysis::optimize::requests::{Requests, by_model};
use crate::analysis::optimize::scaled;
use crate::cost::{Call, Rates};

/// A model must have gained this share of the work to be named as the cause.
const NOTABLE_GAIN: f64 = 0.01;

/// What each model cost above the same tokens at the usual price.
type Extras<'a> = BTreeMap<&'a str, Usd>;

/// `None` if nothing is usual yet, or if no expensive model did more of the work than usual.
pub fn cause(source: Host, calls: &[&Call], earlier: &[&Call]) -> Option<Cause> {
    let earlier = comparable(earlier);
    if earlier.is_empty() {
        return None;
    }
    let calls = comparable(calls);
    let now = shares(&calls);
    let usual = shares(&earlier);
    let usual_share = |model: &str| usual.get(model).copied().unwrap_or(0.0);

    let has_gained = |model: &str| now[model] - usual_share(model) >= NOTABLE_GAIN;
    if !now.keys().any(|model| has_gained(model)) {
        return None;
    }
    let extras = match source {
        Host::Claude => extras_by_rates(&calls, &earlier),
        Host::Cursor => extras_by_averages(&calls, &earlier),
    };
    let gained = extras.iter().filter(|(model, _)| has_gained(model));
    let (model, extra) = gained.max_by_key(|(_, extra)| **extra)?;
    // Cheap models in the same period make up for some of it.
    let net: Usd = extras.values().copied().sum();
    Some(Cause {
        cause: CauseKind::Model,
        cost_usd: net.min(*extra),
        detail: format!(
            "A costlier model: {} did {:.0}% of the work, and usually does {:.0}%.",
            model_name(model),
            100.0 * now[model],
            100.0 * usual_share(model)
        ),
    })
}

/// Fast mode and Max Mode are causes of their own, and would pass for a more expensive model.
fn comparable<'a>(calls: &[&'a Call]) -> Vec<&'a Call> {
    let is_plain = |call: &&Call| !call.fast && !call.max_mode;
    let has_figures =
        |call: &&Call| call.is_priced() && call.cost > Usd::ZERO && call.total_tokens() > 0;
    let calls = calls.iter().copied();
    calls.filter(is_plain).filter(has_figures).collect()
}

/// Each model's share of the tokens.
fn shares<'a>(calls: &[&'a Call]) -> BTreeMap<&'a str, f64> {
    let models = by_model(calls.iter().copied());
    let all: f64 = models.values().map(|model| model.tokens).sum();
    let share = |(name, model): (&'a str, Requests)| (name, model.tokens / all);
    models.into_iter().map(share).collect()
}

/// In Claude Code the usual price is the average of the earlier calls' rates, by their size.
fn extras_by_rates<'a>(calls: &[&'a Call], earlier: &[&Call]) -> Extras<'a> {
    let all = Requests::of(earlier.iter().copied()).tokens;
    let mut usual = Rates::default();
    for call in earlier {
        let weight = call.total_tokens() as f64 / all;
        let rates = call.rates.unwrap_or_default();
        usual.input += weight * rates.input;
        usual.output += weight * rates.output;
        usual.cache_write_5m += weight * rates.cache_write_5m;
        usual.cache_write_1h += weight * rates.cache_write_1h;
        usual.cache_read += weight * rates.cache_read;
    }
    let mut extras = Extras::new();
    for call in calls {
        let extra = at_rates_of(call, call.tokens) - usual.cost(&call.tokens).total();
        *extras.entry(&call.model).or_default() += extra;
    }
    extras
}

/// Cursor gives no rates, so a model's price is what its tokens cost on average, then and now.
fn extras_by_averages<'a>(calls: &[&'a Call], earlier: &[&'a Call]) -> Extras<'a> {
    let overall = by_model(calls.iter().chain(earlier).copied());
    let cost_on = |model: &str, tokens: f64| {
        let model = overall[model];
        scaled(model.cost, tokens / model.tokens)
    };
    let usual = shares(earlier);
    let extra = |(model, used): (&'a str, Requests)| {
        let part = |(other, share): (&&str, &f64)| cost_on(other, share * used.tokens);
        let at_usual_price = usual.iter().map(part).sum();
        (model, cost_on(model, used.tokens) - at_usual_price)
    };
    let models = by_model(calls.iter().copied());
    models.into_iter().map(extra).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::optimize::invented::Chat;

    fn dollars(source: Host, now: &Chat, earlier: &Chat) -> Option<f64> {
        Some(
            cause(source, &now.calls(), &earlier.calls())?
                .cost_usd
                .dollars(),
        )
    }

    fn half_and_half(tokens: u64) -> Chat {
        let on_opus = Chat::new().misses(tokens);
        on_opus.on_half_price_model().misses(tokens)
    }

    #[test]
    fn the_expensive_model_costs_what_it_is_above_the_mix() {
        // $6.25 a million, where the mix is $4.6875.
        let now = Chat::new().misses(1_000_000);
        assert_eq!(
            dollars(Host::Claude, &now, &half_and_half(50)),
            Some(1.5625)
        );
    }

    #[test]
    fn more_of_the_usual_mix_is_no_cause() {
        let busy = half_and_half(900_000);
        assert_eq!(dollars(Host::Claude, &busy, &half_and_half(50)), None);
    }

    #[test]
    fn cursors_models_are_priced_by_their_averages() {
        let earlier = Chat::new().on("default").requests(&[1.0, 1.0]);
        let now = Chat::new().requests(&[4.0, 6.0]);
        assert_eq!(dollars(Host::Cursor, &now, &earlier), Some(8.0));
    }
}
