//! What would save most, worked out from the user's own calls.
//!
//! Each lever makes a `Proposal` from one host's calls. Those whose cautious saving is large
//! enough become suggestions, and the rest are listed as checked. Savings overlap, so they are
//! never added up.

mod auto;
mod cache;
pub mod chains;
mod compact;
#[cfg(test)]
pub mod invented;
mod model;
pub mod observation;
pub mod requests;
mod setting;
mod spent;
mod suggestion;

use std::cmp::Reverse;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::days_between;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};

use self::chains::Chain;
pub use self::setting::HostSetting;
pub use self::spent::Spent;
use self::suggestion::Proposal;
pub use self::suggestion::{Billing, Lever, Scope, Suggestion};
use crate::analysis::history::{History, Query, TimeRange};
use crate::cost::Call;
use crate::sys::when::{Days, When};

/// The period that is replayed unless the user names one.
pub const USUAL_PERIOD: When = When::Days(Days::Latest(USUAL_DAYS));
const USUAL_DAYS: u16 = 30;
const BASIS: &str = "Savings overlap, so do not add them up. They are worked out from your \
                         own calls, and do not measure the quality of the work.";

/// With less than this, finding nothing says little about the user's habits.
const ENOUGH_CALLS: u64 = 100;
const ENOUGH_COST: Usd = Usd::from_nanos(5_000_000_000);

#[derive(Serialize)]
pub struct Suggestions {
    /// Largest first.
    pub suggestions: Vec<Suggestion>,
    /// Each host that has calls in the period.
    pub sources: Vec<Review>,
    pub basis: &'static str,
}

/// What was looked at in one host.
#[derive(Serialize)]
pub struct Review {
    pub source: Host,
    #[serde(flatten)]
    pub spent: Spent,
    pub billing: Billing,
    pub enough_history: bool,
    pub left_out: Vec<LeftOut>,
}

/// A lever that is not suggested.
#[derive(Serialize)]
pub struct LeftOut {
    pub name: Lever,
    /// Goes on from the name.
    pub reason: String,
}

/// A lever's proposal, or the reason why it has none.
type Outcome = Result<Proposal, &'static str>;

/// Takes the last 30 days if the user names no period. A file from elsewhere, or one chat, is
/// taken whole.
pub fn with_defaults(query: Query) -> Query {
    if query.has_dates() || query.chat.is_some() || !query.is_local() {
        query
    } else {
        query.during(USUAL_PERIOD)
    }
}

/// The changes worth making, by the calls of the history's period.
pub fn suggest(env: &Environment, history: &History) -> Result<Suggestions> {
    let calls = history.calls()?;
    let calls = Vec::from_iter(&calls);
    Ok(Suggestions::of(env, history, &calls, history.range))
}

/// The start of the last 30 days.
pub fn usual_start(env: &Environment, zone: &TimeZone) -> Option<Timestamp> {
    Days::Latest(USUAL_DAYS).start(env.now, zone)
}

/// Splits calls into those of each host. The history gives one host after the other.
pub fn by_source<'a, 'b>(calls: &'b [&'a Call]) -> impl Iterator<Item = (Host, &'b [&'a Call])> {
    let runs = calls.chunk_by(|a, b| a.origin.source == b.origin.source);
    runs.map(|calls| (calls[0].origin.source, calls))
}

pub fn scaled(amount: Usd, factor: f64) -> Usd {
    Usd::from_dollars(amount.dollars() * factor)
}

fn half(amount: Usd) -> Usd {
    scaled(amount, 0.5)
}

impl Suggestions {
    /// The same for the history's calls in any range, in the order in which it gives them.
    pub fn of(env: &Environment, history: &History, calls: &[&Call], range: TimeRange) -> Self {
        let mut found = Self {
            suggestions: Vec::new(),
            sources: Vec::new(),
            basis: BASIS,
        };
        let scope = Scope::of(env, history, range);
        for (source, calls) in by_source(calls) {
            let outcomes = match source {
                Host::Claude => claude_levers(env, history, calls),
                Host::Cursor => cursor_levers(env, history, calls, range),
            };
            let review = Review::of(source, calls, Billing::of(env, history, source));
            found.add(review, outcomes, scope);
        }
        found.suggestions.sort_by_key(|s| Reverse(s.saving_usd));
        found
    }

    /// The one to show where there is room for one. A cheaper model is nearly always the largest
    /// saving, and it is only arithmetic. So any other suggestion goes before it, and a few calls
    /// are not enough for it.
    pub fn best(&self) -> Option<Suggestion> {
        let is_sound = |s: &&Suggestion| s.name != Lever::Model || self.has_enough_of(s.source);
        let mut sound = self.suggestions.iter().filter(is_sound);
        let largest = sound.next()?;
        if largest.name == Lever::Model
            && let Some(next) = sound.next()
        {
            return Some(Suggestion {
                is_below_cheaper_model: true,
                ..next.clone()
            });
        }
        Some(largest.clone())
    }

    fn has_enough_of(&self, source: Host) -> bool {
        let mut reviews = self.sources.iter();
        reviews.any(|review| review.source == source && review.enough_history)
    }

    /// For an agent, which pays for every token on each later step.
    pub fn compact(&self) -> Value {
        let short = |suggestion: &Suggestion| {
            json!({
                "name": suggestion.name,
                "source": suggestion.source,
                "saving_usd": suggestion.saving_usd.rounded_to_cents(),
                "cautious_saving_usd": suggestion.cautious_saving_usd.rounded_to_cents(),
                "of_usd": suggestion.of_usd.rounded_to_cents(),
                "change": suggestion.change,
                "tradeoff": suggestion.tradeoff,
                "step": suggestion.step,
            })
        };
        let suggestions = Vec::from_iter(self.suggestions.iter().map(short));
        let has_enough = self.sources.iter().any(|review| review.enough_history);
        let note = match (suggestions.is_empty(), has_enough) {
            (false, _) => self.basis,
            (true, true) => "Nothing is worth changing.",
            (true, false) => "There is too little history to find a saving.",
        };
        json!({"suggestions": suggestions, "note": note})
    }

    /// Sorts one host's outcomes into suggestions and levers that are left out.
    fn add(&mut self, mut review: Review, outcomes: Vec<(Lever, Outcome)>, scope: Scope) {
        let cost = review.spent.known_cost();
        for (name, outcome) in outcomes {
            let reason = match outcome {
                _ if review.spent.cost_usd.is_none() => "needs calls that have a cost".into(),
                Ok(proposal) if is_worth_it(proposal.cautious_saving, cost) => {
                    let suggestion = Suggestion::new(name, proposal, &review, scope);
                    self.suggestions.push(suggestion);
                    continue;
                }
                Ok(proposal) => proposal.shortcoming(),
                Err(reason) => reason.into(),
            };
            review.left_out.push(LeftOut { name, reason });
        }
        self.sources.push(review);
    }
}

impl Review {
    fn of(source: Host, calls: &[&Call], billing: Billing) -> Self {
        let spent = Spent::of(calls.iter().copied());
        let priced = spent.calls.saturating_sub(spent.unpriced_calls);
        Self {
            source,
            spent,
            billing,
            enough_history: priced >= ENOUGH_CALLS && spent.known_cost() >= ENOUGH_COST,
            left_out: Vec::new(),
        }
    }
}

/// At least $1, and 2% of the cost.
fn is_worth_it(amount: Usd, cost: Usd) -> bool {
    amount >= Usd::from_dollars(1.0) && amount.percent_of(cost) >= 2.0
}

fn claude_levers(env: &Environment, history: &History, calls: &[&Call]) -> Vec<(Lever, Outcome)> {
    let chains = Chain::all(calls);
    // This machine's settings say nothing about a history that came from elsewhere.
    let is_set = |setting: HostSetting| history.query.is_local() && setting.is_in_effect(env);
    let compact = if is_set(HostSetting::Compact) {
        Err("is set already")
    } else {
        compact::propose(&chains, days_of_use(calls)).ok_or("has no chat over 200k to shorten")
    };
    let cache = if is_set(HostSetting::Cache) {
        Err("is set already")
    } else {
        cache::propose(&chains).ok_or("lasts an hour in your chats already")
    };
    let model = model::propose(calls, &history.prices).ok_or("has none cheaper to move to");
    vec![
        (Lever::Compact, compact),
        (Lever::Cache, cache),
        (Lever::Model, model),
    ]
}

fn cursor_levers(
    env: &Environment,
    history: &History,
    calls: &[&Call],
    range: TimeRange,
) -> Vec<(Lever, Outcome)> {
    let calls = &requests::charged(calls);
    // The plan's pace says nothing about a period that is over, or about someone else's calls.
    let shortfall = if history.query.is_local() && range.contains(Some(env.now)) {
        auto::Shortfall::forecast(env, history.plan.as_ref())
    } else {
        auto::Shortfall::billed(calls)
    };
    let auto = shortfall.and_then(|shortfall| auto::propose(calls, &shortfall));
    vec![
        (Lever::Auto, auto),
        (Lever::MaxMode, requests::max_mode(calls)),
        (Lever::NewChat, requests::new_chat(calls)),
    ]
}

/// The days from the first call to the last.
fn days_of_use(calls: &[&Call]) -> f64 {
    let times = || calls.iter().filter_map(|call| call.time);
    match (times().min(), times().max()) {
        (Some(first), Some(last)) => days_between(first, last),
        _ => 0.0,
    }
}
