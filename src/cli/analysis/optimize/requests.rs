//! The `max-mode` and `new-chat` levers. A call in Cursor is a whole request with all its steps,
//! and shows no context, so these compare requests with each other.

use std::collections::BTreeMap;

use cursor_usage::units::money::Usd;
use cursor_usage::units::text::counted;

use super::chains::by_chat;
use super::{Outcome, Proposal, half, scaled};
use crate::cost::{Call, UNATTRIBUTED};

/// The requests at the start of a chat that show what a fresh chat costs.
const FIRST_REQUESTS: u64 = 5;

/// The sum of some requests.
#[derive(Clone, Copy, Default)]
pub struct Requests {
    pub count: u64,
    pub cost: Usd,
    pub tokens: f64,
}

/// The requests that came after the first five of their chat.
#[derive(Default)]
pub struct LaterRequests {
    pub count: u64,
    /// What they cost above the average of those five. It is negative if they cost less.
    pub extra: Usd,
}

impl Requests {
    pub fn of<'a>(calls: impl IntoIterator<Item = &'a Call>) -> Self {
        let mut sum = Self::default();
        calls.into_iter().for_each(|call| sum.add(call));
        sum
    }

    pub fn add(&mut self, call: &Call) {
        self.count += 1;
        self.cost += call.cost;
        self.tokens += call.total_tokens() as f64;
    }

    /// What `count` requests would cost at the average of these. There must be some.
    fn cost_of(self, count: u64) -> Usd {
        scaled(self.cost, count as f64 / self.count as f64)
    }
}

/// The requests that cost something. One that failed, or has no price, would pass for a cheap one.
pub fn charged<'a>(calls: &[&'a Call]) -> Vec<&'a Call> {
    let calls = calls.iter().copied();
    calls.filter(|call| call.cost > Usd::ZERO).collect()
}

/// Prices each Max Mode request as an ordinary one.
pub(super) fn max_mode(calls: &[&Call]) -> Outcome {
    let in_max_mode = by_model(calls.iter().copied().filter(|call| call.max_mode));
    let ordinary = by_model(calls.iter().copied().filter(|call| !call.max_mode));
    let all_ordinary = Requests::of(calls.iter().copied().filter(|call| !call.max_mode));
    if in_max_mode.is_empty() {
        return Err("was not seen in any request");
    }
    if ordinary.is_empty() {
        return Err("was on in every request, so there is none to compare it with");
    }
    let mut saving = Usd::ZERO;
    let mut count = 0;
    for (model, max) in in_max_mode {
        let instead = match ordinary.get(model) {
            Some(same_model) => same_model.cost_of(max.count),
            // Other models have other prices, so only the size of their requests carries over.
            None if max.tokens > 0.0 && all_ordinary.tokens > 0.0 => {
                let size = all_ordinary.tokens / all_ordinary.count as f64;
                scaled(max.cost, size * max.count as f64 / max.tokens)
            }
            None => max.cost,
        };
        saving += max.cost - instead;
        count += max.count;
    }
    Ok(Proposal {
        change: "Turn Max Mode off".into(),
        saving,
        cautious_saving: half(saving),
        tradeoff: "The model sees less at once, and long chats are summarised sooner.".into(),
        method: format!(
            "{} in Max Mode, priced as your ordinary ones. The cautious figure is half, since \
             Max Mode tends to get the larger tasks.",
            counted(count, "request")
        ),
        step: "Switch off Max Mode in the model menu".into(),
        billing: None,
    })
}

/// Prices the later requests of each chat as its first five.
pub(super) fn new_chat(calls: &[&Call]) -> Outcome {
    if calls.iter().all(|c| &*c.origin.session == UNATTRIBUTED) {
        return Err("cannot be worked out, since these calls name no chats");
    }
    let later = LaterRequests::of(calls, |_| true);
    if later.count == 0 {
        return Err("has no chat of over five requests to shorten");
    }
    Ok(Proposal {
        change: "Start a new chat for each task".into(),
        saving: later.extra,
        cautious_saving: half(later.extra),
        tradeoff: "You tell each new chat what it needs to know.".into(),
        method: format!(
            "What {} in long chats cost above the first five on the same model. The cautious \
             figure is half.",
            counted(later.count, "later request")
        ),
        step: "Open a new chat when the task changes".into(),
        billing: None,
    })
}

impl LaterRequests {
    /// Only the later requests that are `wanted` count. Each model is compared with itself, so
    /// that a change of model is not taken for the cost of a long chat.
    pub fn of(calls: &[&Call], wanted: impl Fn(&Call) -> bool) -> Self {
        let mut later = Self::default();
        for chat in by_chat(calls).filter(|chat| &*chat[0].origin.session != UNATTRIBUTED) {
            let mut first_by_model = BTreeMap::<&str, Requests>::new();
            for call in chat.iter().filter(|call| call.is_main_step()) {
                let first = first_by_model.entry(&call.model).or_default();
                if first.count < FIRST_REQUESTS {
                    first.add(call);
                } else if wanted(call) {
                    later.count += 1;
                    later.extra += call.cost - first.cost_of(1);
                }
            }
        }
        later
    }
}

pub fn by_model<'a>(calls: impl IntoIterator<Item = &'a Call>) -> BTreeMap<&'a str, Requests> {
    let mut models = BTreeMap::<&str, Requests>::new();
    for call in calls {
        models.entry(&call.model).or_default().add(call);
    }
    models
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::optimize::invented::Chat;

    fn dollars(proposal: Outcome) -> [f64; 2] {
        let proposal = proposal.unwrap();
        [proposal.saving, proposal.cautious_saving].map(Usd::dollars)
    }

    #[test]
    fn later_requests_are_set_beside_the_first_five() {
        let chat = Chat::new().requests(&[1.0, 1.0, 2.0, 3.0, 3.0, 6.0, 8.0]);
        assert_eq!(dollars(new_chat(&chat.calls())), [10.0, 5.0]);
    }

    #[test]
    fn free_requests_do_not_make_the_rest_look_expensive() {
        let chat = Chat::new().requests(&[0.0; 4]).requests(&[2.0; 8]);
        assert_eq!(dollars(new_chat(&charged(&chat.calls()))), [0.0, 0.0]);
    }

    #[test]
    fn a_change_of_model_is_not_a_long_chat() {
        let chat = Chat::new().requests(&[1.0; 5]).on("other");
        assert!(new_chat(&chat.requests(&[9.0; 5]).calls()).is_err());
    }

    #[test]
    fn calls_without_a_chat_are_not_one_long_chat() {
        let chat = Chat::new().requests(&[1.0; 9]).named(UNATTRIBUTED);
        assert!(new_chat(&chat.calls()).is_err());
    }

    #[test]
    fn max_mode_is_set_beside_the_same_model() {
        let chat = Chat::new().on("cheap").requests(&[0.1]);
        let chat = chat.on("large").requests(&[1.0, 3.0]);
        let chat = chat.in_max_mode().requests(&[10.0, 6.0]);
        assert_eq!(dollars(max_mode(&chat.calls())), [12.0, 6.0]);
    }

    #[test]
    fn max_mode_alone_has_nothing_to_be_compared_with() {
        assert!(max_mode(&Chat::new().in_max_mode().requests(&[5.0]).calls()).is_err());
    }
}
