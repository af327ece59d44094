//! The `compact` lever: replays each chat as if Claude Code had compacted it at 200k.
//!
//! Take a chat that starts at 20k and reaches 210k. There the replay pays for a summary, and goes
//! on from 44k and what the step added. Each later call is charged without the tokens that were
//! cut, until the chat reaches 200k again.

use cursor_usage::units::money::Usd;
use cursor_usage::units::text::counted;
use cursor_usage::units::tokens::Tokens;

use super::chains::{Chain, at_rates_of, read, written_like};
use super::{HostSetting, Proposal};
use crate::cost::Call;

/// The context at which the replay compacts.
pub const LIMIT: u64 = 200_000;
/// A real compaction between these two sizes is taken to come from the setting.
const NEAR_LIMIT: u64 = 180_000;
const PAST_LIMIT: u64 = 250_000;
/// Where Claude Code compacts without the setting, on a model with a window of 1M.
const LARGEST_WINDOW: u64 = 967_000;
/// The most of a first call that counts as the fixed start of every prompt.
const LARGEST_BASE: u64 = 100_000;
const SUMMARY_TOKENS: u64 = 9_400;
/// What one call that finds something again writes.
const EXTRA_CALL_TOKENS: u64 = 200;

/// What a compaction leaves behind. The figures come from 235 real compactions.
#[derive(Clone, Copy)]
struct Assumptions {
    /// The summary and the files that are read again.
    kept_tokens: u64,
    /// The calls that the agent needs to find what the summary left out.
    extra_calls: u64,
}

const EXPECTED: Assumptions = Assumptions {
    kept_tokens: 24_000,
    extra_calls: 5,
};
const CAUTIOUS: Assumptions = Assumptions {
    kept_tokens: 44_000,
    extra_calls: 15,
};

#[derive(Default)]
struct Replay {
    saving: Usd,
    compactions: u64,
}

/// `None` if no chat reached the limit. `days` is the time from the first call to the last.
pub fn propose(chains: &[Chain], days: f64) -> Option<Proposal> {
    let expected = replay(chains, EXPECTED);
    if expected.compactions == 0 {
        return None;
    }
    Some(Proposal {
        change: "Compact chats at 200k of context".into(),
        saving: expected.saving,
        cautious_saving: replay(chains, CAUTIOUS).saving,
        tradeoff: format!(
            "{}. A summary loses some detail.",
            waiting(expected.compactions, days)
        ),
        method: "A replay of your chats that pays for each summary, and for the calls that find \
                 things again."
            .into(),
        step: HostSetting::Compact.apply_command(),
        billing: None,
    })
}

/// What the compactions near the limit have saved in a chat that had the setting.
///
/// This is the replay the other way round. Without them each later call would have carried the
/// tokens that they dropped, until the model's own window was full.
pub fn saving_so_far(chain: &Chain) -> Usd {
    let mut saving = Usd::ZERO;
    let mut dropped = 0_u64;
    for step in chain.steps() {
        let call = step.call;
        let before = step.previous.tokens.context();
        let context = call.tokens.context();
        if step.follows_compaction() {
            let is_ours = (NEAR_LIMIT..=PAST_LIMIT).contains(&before);
            if is_ours && dropped + before < LARGEST_WINDOW {
                dropped += before.saturating_sub(context);
                // The extra calls are among the chat's own, but would not have been made.
                let mut paid = overhead(call, context, EXPECTED);
                paid += read(before);
                paid += written_like(call, call.tokens.cache_write);
                saving += at_rates_of(call, read(call.tokens.cache_write));
                saving = saving - at_rates_of(call, paid);
            } else {
                dropped = 0;
            }
        }
        let lost_the_cache = !step.follows_compaction() && is_cold(call);
        let carried = if lost_the_cache {
            written_like(call, dropped)
        } else {
            read(dropped)
        };
        saving += at_rates_of(call, carried);
    }
    saving
}

/// Whether the chat went on growing where the setting would have compacted it.
pub fn ran_past_the_limit(chain: &Chain) -> bool {
    let is_past = |call: &Call| call.tokens.context() > PAST_LIMIT;
    let mut steps = chain.steps();
    steps.any(|step| is_past(step.previous) && is_past(step.call))
}

fn waiting(compactions: u64, days: f64) -> String {
    let weekly = compactions as f64 * 7.0 / days;
    if days < 7.0 || weekly < 1.0 {
        let count = counted(compactions, "more compaction");
        return format!("{count} in this period, of 90 seconds each");
    }
    let count = counted(weekly.round() as u64, "more compaction");
    format!("About {count} a week, of 90 seconds each")
}

fn replay(chains: &[Chain], assumed: Assumptions) -> Replay {
    let mut replay = Replay::default();
    for chain in chains {
        replay.add(chain, assumed);
    }
    replay
}

impl Replay {
    fn add(&mut self, chain: &Chain, assumed: Assumptions) {
        let mut size = chain.calls[0].tokens.context();
        let base = size.min(LARGEST_BASE);
        let mut cut = 0;
        for step in chain.steps() {
            let call = step.call;
            let context = call.tokens.context();
            if step.has_shrunk() {
                cut = 0;
            }
            let previous_size = size;
            size = context.saturating_sub(cut);
            let growth = context.saturating_sub(step.previous.tokens.context());
            let restart = growth.saturating_add(base + assumed.kept_tokens);

            let replayed = if size > LIMIT && size > restart {
                self.compactions += 1;
                size = restart;
                cut = context - restart;
                let mut tokens = written_like(call, restart);
                tokens.output = call.tokens.output;
                // The summary is made by sending the whole chat once more.
                if is_cold(call) {
                    tokens.input = previous_size;
                } else {
                    tokens.cache_read = previous_size;
                }
                tokens += overhead(call, restart, assumed);
                tokens
            } else if cut > 0 {
                shortened(call.tokens, cut, base)
            } else {
                continue;
            };
            self.saving += at_rates_of(call, call.tokens) - at_rates_of(call, replayed);
        }
    }
}

/// The summary's output, and the extra calls in a chat that goes on from `restart`.
fn overhead(call: &Call, restart: u64, assumed: Assumptions) -> Tokens {
    let extra_output = assumed.extra_calls * EXTRA_CALL_TOKENS;
    let mut tokens = written_like(call, extra_output);
    tokens.output = SUMMARY_TOKENS + extra_output;
    tokens += read(restart.saturating_mul(assumed.extra_calls));
    tokens
}

/// Whether the call read under half of its context from the cache.
fn is_cold(call: &Call) -> bool {
    call.tokens.cache_read.saturating_mul(2) < call.tokens.context()
}

/// The call with `cut` tokens fewer. The reads of the prompt's fixed start, `base`, stay.
fn shortened(tokens: Tokens, cut: u64, base: u64) -> Tokens {
    let mut left = cut;
    let mut take = |available: u64| {
        let taken = available.min(left);
        left -= taken;
        taken
    };
    let reads = take(tokens.cache_read.saturating_sub(base));
    let short_writes = take(tokens.cache_write_5m());
    let long_writes = take(tokens.cache_write_1h);
    let input = take(tokens.input);
    Tokens {
        input: tokens.input - input,
        output: tokens.output,
        cache_write: tokens
            .cache_write
            .saturating_sub(short_writes + long_writes),
        cache_write_1h: tokens.cache_write_1h - long_writes,
        cache_read: tokens.cache_read - reads,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::analysis::optimize::invented::{Chat, seeded};

    fn replayed(chat: &Chat) -> Replay {
        replay(&Chain::all(&chat.calls()), EXPECTED)
    }

    #[test]
    fn one_compaction_worked_out_by_hand() {
        let chat = Chat::new().grows_through(&[20_000, 190_000, 210_000, 220_000]);
        // The third call read 190k and wrote 20k: $0.22. In its place come 190k and five times
        // 64k read, 65k written and 10,400 of output: $0.92125. The fourth reads 146k fewer.
        let replay = replayed(&chat);
        assert_eq!(replay.compactions, 1);
        assert_eq!(replay.saving, Usd::from_dollars(0.22 - 0.92125 + 0.073));
    }

    #[test]
    fn a_cold_chat_is_summarised_at_the_input_rate() {
        let start = || Chat::new().grows_through(&[20_000, 190_000]);
        let cold = replayed(&start().pauses(90).misses(210_000));
        // 210k written, against 190k of input, 320k read, 65k written and 10,400 of output.
        assert_eq!(cold.saving, Usd::from_dollars(1.3125 - 1.77625));
    }

    #[test]
    fn the_hosts_own_compaction_ends_the_saving() {
        let start = || Chat::new().grows_through(&[20_000, 190_000, 210_000]);
        let longer = start().misses(50_000).grows_through(&[60_000, 70_000]);
        assert_eq!(replayed(&longer).saving, replayed(&start()).saving);
    }

    #[test]
    fn a_real_compaction_pays_only_if_the_chat_goes_on() {
        let saved = |before: u64, later_calls: usize| {
            let chat = Chat::new().grows_through(&[20_000, before]).misses(50_000);
            let chat = chat.grows_through(&vec![50_000; later_calls]);
            saving_so_far(&Chain::all(&chat.calls())[0])
        };
        assert!(saved(200_000, 0) < Usd::ZERO);
        // Each later call would have read 150k more.
        let gain = saved(200_000, 40) - saved(200_000, 0);
        assert_eq!(gain, Usd::from_dollars(40.0 * 0.075));
        // The user made this one.
        assert_eq!(saved(120_000, 40), Usd::ZERO);
    }

    #[test]
    fn the_wait_is_weekly_only_when_there_are_weeks() {
        assert!(waiting(24, 28.0).starts_with("About 6 more compactions a week"));
        assert!(waiting(3, 0.0).starts_with("3 more compactions in this period"));
        assert!(waiting(1, 30.0).starts_with("1 more compaction in this period"));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn chats_within_the_limit_are_left_alone(sizes in prop::collection::vec(1..=LIMIT, 1..40)) {
            let replay = replayed(&Chat::new().grows_through(&sizes));
            prop_assert_eq!((replay.saving, replay.compactions), (Usd::ZERO, 0));
        }

        #[test]
        fn a_saving_never_exceeds_the_cost(sizes in prop::collection::vec(1..900_000u64, 1..40)) {
            let chat = Chat::new().grows_through(&sizes);
            let cost: Usd = chat.calls().iter().map(|call| call.cost).sum();
            prop_assert!(replayed(&chat).saving < cost);
        }
    }
}
