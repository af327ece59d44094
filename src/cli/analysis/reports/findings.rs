//! Shares of one source's cost that are large enough to act on.

use cursor_usage::units::money::Usd;
use cursor_usage::units::text::grouped;
use cursor_usage::units::tokens::Tokens;

use super::Row;
use crate::cost::{Entry, Summary, UNATTRIBUTED};

const NOTABLE_PCT: f64 = 5.0;
const MOST: usize = 4;
const FEW_CHATS: usize = 5;

pub struct Finding {
    pub pct: f64,
    /// Goes on from the percent.
    pub headline: String,
    pub detail: String,
}

/// `chats` are the entries' rows by session.
pub fn of(entries: &[Entry], summary: &Summary, chats: &[Row]) -> Vec<Finding> {
    let total = summary.figures;
    let mut findings = Vec::new();
    let mut note = |cost: Usd, headline: &str, detail: String| {
        let pct = cost.percent_of(total.cost);
        if pct >= NOTABLE_PCT {
            findings.push(Finding {
                pct,
                headline: headline.into(),
                detail,
            });
        }
    };
    let part = |marked: fn(&Entry) -> bool| {
        let figures = || {
            entries
                .iter()
                .filter(|entry| marked(entry))
                .map(|entry| &entry.figures)
        };
        let calls = grouped(figures().map(|figures| figures.calls).sum());
        let cost: Usd = figures().map(|figures| figures.cost).sum();
        (
            cost,
            format!("{cost} for {calls} of {} calls", grouped(total.calls)),
        )
    };

    let (cost, calls) = part(|entry| entry.habits.max_mode);
    note(
        cost,
        "went to Max Mode",
        format!("{calls}. Keep it for work that needs the context."),
    );
    let (cost, calls) = part(|entry| entry.habits.cold_cache);
    let size = grouped(Tokens::LARGE_PROMPT);
    let detail = format!("{calls}: {size} prompt tokens or more, under a tenth of them cached.");
    note(cost, "went to cold caches", detail);
    if let Some(split) = total.split {
        let (write, read) = (split.cache_write, split.cache_read);
        let detail = format!("{write}, for new context and for any that expired in a pause.");
        note(write, "went to filling the cache", detail);
        let detail = format!("{read}. Every step reads the chat again, so short chats cost less.");
        note(read, "went to rereading context", detail);
    }

    let chats = chats.iter().filter(|row| row.key != UNATTRIBUTED);
    let cost: Usd = chats
        .take(FEW_CHATS)
        .map(|row| row.summary.figures.cost)
        .sum();
    let even_pct = 100.0 * FEW_CHATS as f64 / summary.sessions as f64;
    if cost.percent_of(total.cost) > 2.0 * even_pct {
        let detail = format!(
            "{cost}, out of {} chats in all.",
            grouped(summary.sessions as u64)
        );
        note(cost, &format!("went to {FEW_CHATS} chats"), detail);
    }
    if let Some(dearest) = summary.models.first().filter(|_| total.calls > 0) {
        let (cost, calls) = (dearest.figures.cost, dearest.figures.calls);
        let pct_of_calls = 100.0 * calls as f64 / total.calls as f64;
        if cost.percent_of(total.cost) > 1.25 * pct_of_calls {
            let (model, calls, all) = (&dearest.model, grouped(calls), grouped(total.calls));
            note(
                cost,
                "went to one model",
                format!("{model} made {calls} of {all} calls."),
            );
        }
    }
    findings.truncate(MOST);
    findings
}
