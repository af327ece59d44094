//! The `cache` lever: replays chats that had the five-minute cache with the one-hour cache.
//!
//! Every write then costs more, but a pause of up to an hour no longer loses the chat's cache.

use cursor_usage::units::money::Usd;
use cursor_usage::units::text::counted;
use cursor_usage::units::tokens::Tokens;

use super::chains::{Chain, at_rates_of};
use super::{HostSetting, Proposal};
use crate::cost::Call;

/// `None` if every chat already had the one-hour cache. The chains are in the order of their start.
pub fn propose(chains: &[Chain]) -> Option<Proposal> {
    let chains = Vec::from_iter(chains.iter().filter(|chain| !has_long_cache(chain)));
    if chains.is_empty() {
        return None;
    }
    let savings = Vec::from_iter(chains.iter().map(|chain| saving(chain)));
    // A habit shows in both halves of the history. One lucky day shows in only one.
    let (earlier, later) = savings.split_at(savings.len() / 2);
    let earlier: Usd = earlier.iter().copied().sum();
    let later: Usd = later.iter().copied().sum();
    let smaller = earlier.min(later);

    let steps = chains.iter().flat_map(|chain| chain.steps());
    let pauses = steps.filter(|step| step.needs_the_long_cache() && step.rewritten() > 0);
    Some(Proposal {
        change: "Keep the cache for an hour, not five minutes".into(),
        saving: earlier + later,
        cautious_saving: smaller + smaller,
        tradeoff: "Each cache write costs more, which is counted here. It pays only while you \
                   keep taking such pauses."
            .into(),
        method: format!(
            "A replay of your chats, which lost their cache in {} of 5 to 60 minutes.",
            counted(pauses.count() as u64, "pause")
        ),
        step: HostSetting::Cache.apply_command(),
        billing: None,
    })
}

/// What the one-hour cache has saved in a chat that had it. This is the replay the other way
/// round: cheaper writes, and after each pause a write of all that was read.
pub fn saving_so_far(chain: &Chain) -> Usd {
    if !has_long_cache(chain) {
        return Usd::ZERO;
    }
    let saving_on = |call: &Call, lost: u64| {
        let replayed = Tokens {
            cache_write: call.tokens.cache_write.saturating_add(lost),
            cache_write_1h: 0,
            cache_read: call.tokens.cache_read - lost,
            ..call.tokens
        };
        at_rates_of(call, replayed) - at_rates_of(call, call.tokens)
    };
    let mut saving = saving_on(chain.calls[0], 0);
    for step in chain.steps() {
        let lost = if step.needs_the_long_cache() {
            step.call.tokens.cache_read
        } else {
            0
        };
        saving += saving_on(step.call, lost);
    }
    saving
}

pub fn has_only_the_short_cache(chain: &Chain) -> bool {
    let has_writes = chain.calls.iter().any(|call| call.tokens.cache_write > 0);
    has_writes && !has_long_cache(chain)
}

fn has_long_cache(chain: &Chain) -> bool {
    let mut calls = chain.calls.iter();
    calls.any(|call| call.tokens.cache_write_1h > 0)
}

fn saving(chain: &Chain) -> Usd {
    let mut saving = saving_on(chain.calls[0], 0);
    for step in chain.steps() {
        let still_cached = if step.needs_the_long_cache() {
            step.rewritten()
        } else {
            0
        };
        saving += saving_on(step.call, still_cached);
    }
    saving
}

fn saving_on(call: &Call, still_cached: u64) -> Usd {
    let written = call.tokens.cache_write - still_cached;
    let replayed = Tokens {
        cache_write: written,
        cache_write_1h: written,
        cache_read: call.tokens.cache_read.saturating_add(still_cached),
        ..call.tokens
    };
    at_rates_of(call, call.tokens) - at_rates_of(call, replayed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::optimize::invented::Chat;

    fn with_pause(minutes: i64) -> Chat {
        Chat::new().misses(100_000).pauses(minutes).misses(100_000)
    }

    fn proposed(chats: &[Chat]) -> Option<Proposal> {
        let calls = Vec::from_iter(chats.iter().flat_map(Chat::calls));
        propose(&Chain::all(&calls))
    }

    #[test]
    fn only_a_pause_of_five_to_sixty_minutes_gains() {
        // Two writes of $0.625 become one of $1 and a read of $0.05, or else two of $1.
        for (minutes, dollars) in [(5, -0.75), (6, 0.2), (60, 0.2), (61, -0.75)] {
            let saving = proposed(&[with_pause(minutes)]).unwrap().saving;
            assert_eq!(saving, Usd::from_dollars(dollars), "{minutes} minutes");
        }
    }

    #[test]
    fn another_model_or_a_compaction_has_no_cache_to_keep() {
        let start = || Chat::new().misses(100_000).pauses(10);
        for chat in [start().on("other").misses(100_000), start().misses(60_000)] {
            assert!(proposed(&[chat]).unwrap().saving < Usd::ZERO);
        }
    }

    #[test]
    fn the_cautious_figure_doubles_the_worse_half() {
        let chats = [
            with_pause(10).named("a"),
            with_pause(10).named("b"),
            with_pause(10).named("c"),
        ];
        let proposal = proposed(&chats).unwrap();
        assert_eq!(proposal.saving, Usd::from_dollars(0.6));
        assert_eq!(proposal.cautious_saving, Usd::from_dollars(0.4));
    }

    #[test]
    fn the_replay_back_finds_the_same_saving() {
        let chat = Chat::new().with_long_cache().misses(100_000);
        let chat = chat.pauses(10).grows_through(&[100_000]);
        let saved = saving_so_far(&Chain::all(&chat.calls())[0]);
        assert_eq!(saved, proposed(&[with_pause(10)]).unwrap().saving);
    }

    #[test]
    fn a_chat_that_has_it_already_is_left_out() {
        assert!(proposed(&[Chat::new().with_long_cache().misses(100_000)]).is_none());
    }
}
