//! The habits that made a period expensive, each in dollars. One call can count in several.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{abbreviated, counted};
use cursor_usage::units::tokens::Tokens;
use serde::Serialize;

use super::{mix, within};
use crate::analysis::history::TimeRange;
use crate::analysis::optimize::chains::{Step, at_rates_of, by_chat, read, written_like};
use crate::analysis::optimize::requests::{LaterRequests, charged};
use crate::analysis::optimize::{Spent, scaled};
use crate::cost::Call;

/// Context above this counts as long.
const LONG_CONTEXT: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    LongContext,
    /// Cursor's stand-in for long context, which its calls do not show.
    LongChats,
    CacheRewrites,
    Subagents,
    Model,
    MaxMode,
    FastMode,
}

#[derive(Serialize)]
pub struct Cause {
    pub cause: CauseKind,
    pub cost_usd: Usd,
    /// What happened, as a sentence.
    pub detail: String,
}

/// The causes in `range`, largest first. `all` also has the calls before it, so that a chat that
/// goes on from yesterday has a previous call. `earlier` are the calls that show what is usual.
pub fn of(source: Host, all: &[&Call], range: TimeRange, earlier: &[&Call]) -> Vec<Cause> {
    let calls = within(all, range);
    let mut causes = match source {
        Host::Claude => vec![long_context(&calls), cache_rewrites(all, range)],
        Host::Cursor => vec![long_chats(all, range)],
    };
    let made = |kind, is_so: fn(&Call) -> bool, lead: &str| {
        let spent = Spent::of(calls.iter().copied().filter(|call| is_so(call)));
        Cause {
            cause: kind,
            cost_usd: spent.known_cost(),
            detail: format!("{lead} {}.", counted(spent.calls, "call")),
        }
    };
    let by_subagent = |call: &Call| call.origin.subagent.is_some();
    causes.extend([
        made(CauseKind::Subagents, by_subagent, "Subagents made"),
        made(
            CauseKind::MaxMode,
            |call| call.max_mode,
            "Max Mode was on for",
        ),
        made(
            CauseKind::FastMode,
            |call| call.fast,
            "Fast mode was on for",
        ),
    ]);
    causes.extend(mix::cause(source, &calls, earlier));
    causes.retain(|cause| cause.cost_usd.rounded_to_cents() > Usd::ZERO);
    causes.sort_by_key(|cause| Reverse(cause.cost_usd));
    causes
}

/// The share of each call's prompt cost that its context above 100k makes up.
fn long_context(calls: &[&Call]) -> Cause {
    let mut cost = Usd::ZERO;
    let mut count = 0;
    let mut largest = 0;
    for call in calls.iter().filter(|c| c.tokens.context() > LONG_CONTEXT) {
        let context = call.tokens.context();
        let prompt = Tokens {
            output: 0,
            ..call.tokens
        };
        let share = (context - LONG_CONTEXT) as f64 / context as f64;
        cost += scaled(at_rates_of(call, prompt), share);
        count += 1;
        largest = largest.max(context);
    }
    Cause {
        cause: CauseKind::LongContext,
        cost_usd: cost,
        detail: format!(
            "Long context: {} carried over 100k tokens, and up to {}.",
            counted(count, "call"),
            abbreviated(largest)
        ),
    }
}

fn long_chats(all: &[&Call], range: TimeRange) -> Cause {
    let later = LaterRequests::of(&charged(all), |call| range.contains(call.time));
    Cause {
        cause: CauseKind::LongChats,
        cost_usd: later.extra,
        detail: format!(
            "Long chats: {} cost that much above their chat's first five.",
            counted(later.count, "later request")
        ),
    }
}

fn cache_rewrites(all: &[&Call], range: TimeRange) -> Cause {
    let mut cost = Usd::ZERO;
    let mut losses = Losses::default();
    for chat in by_chat(all) {
        // Each subagent has a cache of its own.
        let mut latest = BTreeMap::new();
        for &call in chat.iter().filter(|call| !call.is_extra) {
            let previous = latest.insert(call.origin.subagent.as_deref(), call);
            let Some(previous) = previous.filter(|_| range.contains(call.time)) else {
                continue;
            };
            let step = Step { previous, call };
            cost += rewrite_cost(step);
            if has_lost_the_cache(step) {
                losses.add(step);
            }
        }
    }
    Cause {
        cause: CauseKind::CacheRewrites,
        cost_usd: cost,
        detail: losses.sentence(),
    }
}

/// How often a cache was lost, by the reason that the calls show.
#[derive(Default)]
struct Losses {
    pauses: u64,
    model_changes: u64,
    others: u64,
}

impl Losses {
    fn add(&mut self, step: Step) {
        if step.outlasts_the_cache() {
            self.pauses += 1;
        } else if step.changes_model() {
            self.model_changes += 1;
        } else {
            self.others += 1;
        }
    }

    fn sentence(&self) -> String {
        let reasons = [
            (self.pauses, "after a pause"),
            (self.model_changes, "on a change of model"),
            (self.others, "for no reason seen"),
        ];
        let seen = reasons.iter().filter(|(count, _)| *count > 0);
        let parts = Vec::from_iter(seen.map(|(count, why)| format!("{} {why}", times(*count))));
        if parts.is_empty() {
            return "Small parts of chats were written to the cache again.".into();
        }
        format!("The cache was lost {}.", parts.join(", "))
    }
}

fn times(count: u64) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => counted(count, "time"),
    }
}

/// What writing the previous call's tokens again cost, above reading them. A summary is new text.
pub fn rewrite_cost(step: Step) -> Usd {
    let rewritten = step.rewritten();
    if rewritten == 0 || step.follows_compaction() {
        return Usd::ZERO;
    }
    let written = at_rates_of(step.call, written_like(step.call, rewritten));
    written - at_rates_of(step.call, read(rewritten))
}

/// Whether a quarter or more of the chat was written again. Most calls rewrite a few tokens.
pub fn has_lost_the_cache(step: Step) -> bool {
    let large_part = (step.previous.tokens.context() / 4).max(1);
    step.rewritten() >= large_part && !step.follows_compaction()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::optimize::invented::Chat;

    fn dollars(chat: &Chat, range: TimeRange, kind: CauseKind) -> Option<f64> {
        let causes = of(Host::Claude, &chat.calls(), range, &[]);
        let cause = causes.iter().find(|cause| cause.cause == kind)?;
        Some(cause.cost_usd.dollars())
    }

    #[test]
    fn only_the_context_above_100k_is_long() {
        let chat = Chat::new().misses(100_000).misses(400_000);
        // Three quarters of $2.50.
        let cost = dollars(&chat, TimeRange::ALL, CauseKind::LongContext);
        assert_eq!(cost, Some(1.875));
    }

    #[test]
    fn a_rewrite_counts_though_the_previous_call_was_before_the_period() {
        let chat = Chat::new().misses(80_000).pauses(600).misses(90_000);
        let range = TimeRange {
            start: chat.calls()[1].time,
            end: None,
        };
        // 80k at $6.25 less $0.50.
        assert_eq!(dollars(&chat, range, CauseKind::CacheRewrites), Some(0.46));
    }

    #[test]
    fn a_pause_within_the_caches_life_is_not_blamed() {
        let chat = Chat::new().with_long_cache().misses(80_000);
        let chat = chat.pauses(20).on("other").misses(80_000);
        let chat = chat.pauses(90).misses(80_000);
        assert_eq!(
            cache_rewrites(&chat.calls(), TimeRange::ALL).detail,
            "The cache was lost once after a pause, once on a change of model."
        );
    }

    #[test]
    fn growth_and_compaction_are_no_rewrites() {
        let chat = Chat::new().grows_through(&[20_000, 90_000]).misses(30_000);
        let cost = dollars(&chat, TimeRange::ALL, CauseKind::CacheRewrites);
        assert_eq!(cost, None);
    }
}
