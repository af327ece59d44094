//! Telling which of the calls that Cursor lists are already stored, although they have no ids.
//!
//! A stored call is dropped only when a listed one takes its place. A reply that merely lacks it
//! proves nothing. With calls written as `time:dollars`:
//!
//! ```text
//! stored       listed       afterwards
//! 1:$2 2:$3    2:$3 3:$4    1:$2 2:$3 3:$4    the first is kept, and the last is new
//! 1:$2         1:$5         1:$5              Cursor has revised it
//! 1:$2         1:$2 1:$2    1:$2 1:$2         there were two calls alike
//! ```

use std::collections::BTreeMap;

use super::rows::{Facts, StoredCall};
use crate::cursor::dashboard::history::SKEW_MS;
use crate::ledger::UNDATED;

/// Stored calls that no listed call has been matched with yet, by time.
struct Unmatched(BTreeMap<i64, Vec<StoredCall>>);

/// A listed call, and the stored one that is the same call.
pub struct Match {
    pub listed: Facts,
    pub stored: Option<StoredCall>,
}

/// Matches each listed call with at most one stored call, and each stored call at most once.
pub fn match_up(listed: &[Facts], stored: Vec<StoredCall>) -> Vec<Match> {
    let mut unmatched = Unmatched::of(stored);
    // Equal calls go first, so that no revised call takes the place of one that has not changed.
    let mut matches = Vec::from_iter(listed.iter().map(|&listed| Match {
        listed,
        stored: unmatched.take(listed.time, 0, |stored| *stored == listed),
    }));
    for Match { listed, stored } in &mut matches {
        if stored.is_none() && listed.time != UNDATED {
            *stored = unmatched.take_other_version(listed);
        }
    }
    matches
}

impl Unmatched {
    fn of(stored: Vec<StoredCall>) -> Self {
        let mut by_time = BTreeMap::<_, Vec<_>>::new();
        for call in stored {
            by_time.entry(call.facts.time).or_default().push(call);
        }
        Self(by_time)
    }

    /// The call as it was before a revision, or as Cursor's other list gave it.
    fn take_other_version(&mut self, listed: &Facts) -> Option<StoredCall> {
        let may_be_same_chat = |stored: &Facts| match (stored.chat, listed.chat) {
            (Some(one), Some(other)) => one == other,
            _ => true,
        };
        let is_from_other_list = |stored: &Facts| stored.from_billing_v2 != listed.from_billing_v2;
        self.take(listed.time, 0, may_be_same_chat)
            .or_else(|| self.take(listed.time, SKEW_MS, is_from_other_list))
    }

    /// Takes the first call that fits, of those within `margin` of a time.
    fn take(
        &mut self,
        time: i64,
        margin: i64,
        fits: impl Fn(&Facts) -> bool,
    ) -> Option<StoredCall> {
        let mut near = self.0.range_mut(time - margin..=time + margin);
        near.find_map(|(_, calls)| {
            let place = calls.iter().position(|call| fits(&call.facts))?;
            Some(calls.swap_remove(place))
        })
    }
}

#[cfg(test)]
mod tests {
    use cursor_usage::units::money::Usd;

    use super::*;
    use crate::cost::Id;

    fn call(time: i64, dollars: f64) -> Facts {
        Facts {
            time,
            cost: Some(Usd::from_dollars(dollars)),
            ..Facts::default()
        }
    }

    /// For each listed call, the place of the stored call that it is.
    fn places(listed: &[Facts], stored: &[Facts]) -> Vec<Option<i64>> {
        let stored = (0..).zip(stored).map(|(number, &facts)| StoredCall {
            account: Id(1),
            number,
            facts,
        });
        let matches = match_up(listed, stored.collect());
        Vec::from_iter(matches.iter().map(|found| Some(found.stored?.number)))
    }

    #[test]
    fn a_revision_never_takes_the_place_of_an_equal_call() {
        let listed = [call(1, 9.0), call(1, 2.0), call(1, 2.0), call(2, 3.0)];
        let stored = [call(1, 2.0), call(1, 3.0)];
        assert_eq!(places(&listed, &stored), [Some(1), Some(0), None, None]);
    }

    #[test]
    fn calls_of_other_chats_or_without_a_time_are_not_revisions() {
        let in_chat = |id, dollars| Facts {
            chat: Some(Id(id)),
            ..call(1, dollars)
        };
        assert_eq!(places(&[in_chat(1, 2.0)], &[in_chat(2, 2.0)]), [None]);
        assert_eq!(places(&[call(UNDATED, 1.0)], &[call(UNDATED, 2.0)]), [None]);
    }

    #[test]
    fn the_two_lists_may_differ_a_little_on_a_calls_time() {
        let billed = |time| Facts {
            from_billing_v2: true,
            ..call(time, 1.0)
        };
        assert_eq!(places(&[call(0, 1.0)], &[billed(5)]), [Some(0)]);
        assert_eq!(places(&[call(0, 1.0)], &[billed(SKEW_MS + 1)]), [None]);
        assert_eq!(places(&[call(0, 1.0)], &[call(5, 1.0)]), [None]);
    }
}
