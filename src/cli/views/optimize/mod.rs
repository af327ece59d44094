//! The changes worth making, for each host, and what has come of those that were made.

pub mod edits;
mod observed;

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::counted;

use super::costs::words::{cost, period, unpriced_note};
use super::terminal::{self, ACCENT, BOLD, DIM, GOOD, labelled, styled, wrap};
use crate::analysis::history::History;
use crate::analysis::optimize::observation::Observation;
use crate::analysis::optimize::{Billing, Review, Suggestion, Suggestions};

/// Where the text beside a label starts.
const TEXT_COLUMN: usize = 13;

pub fn render(
    env: &Environment,
    history: &History,
    found: &Suggestions,
    applied: &[Observation],
) -> String {
    let width = terminal::width(env).min(100);
    let period = period(env, history);
    let way_out = if history.range.contains(Some(env.now)) {
        "Name a longer period, as in `cursor-usage optimize 90d`, or come back after a few days of \
         work."
    } else {
        "Name a longer period."
    };
    let mut parts = Vec::new();
    for review in &found.sources {
        let spent = &review.spent;
        let calls = counted(spent.calls, "call");
        let heading = match spent.cost_usd {
            Some(_) => format!("{}, {period}: {} in {calls}", review.source, cost(spent)),
            None => format!("{}, {period}: {calls}", review.source),
        };
        parts.push(terminal::heading(&heading, width));
        parts.extend(reviewed(review, &found.suggestions, way_out, width));
    }
    if found.sources.is_empty() {
        let text = format!("There is too little history: no calls for {period}. {way_out}");
        parts.push(wrap(&text, 0, width));
    }
    parts.extend(applied.iter().map(|o| observed::render(history, o, width)));
    if !found.suggestions.is_empty() {
        parts.push(styled(DIM, &wrap(&footnote(history, found), 0, width)));
    }
    parts.join("\n")
}

/// The paragraphs for one host. `way_out` says what to do about too little history.
fn reviewed(
    review: &Review,
    suggestions: &[Suggestion],
    way_out: &str,
    width: usize,
) -> Vec<String> {
    if review.spent.cost_usd.is_none() {
        let text = "None of these calls has a cost, so no saving can be worked out.";
        return vec![wrap(text, 2, width)];
    }
    let suggestions = suggestions.iter().filter(|s| s.source == review.source);
    let numbered = (1..).zip(suggestions);
    let mut parts = Vec::from_iter(numbered.map(|(n, s)| suggestion(n, s, width)));
    let heading = if !parts.is_empty() {
        "Also checked:"
    } else if review.enough_history {
        "Nothing is worth changing: no cautious saving reaches both $1 and 2%."
    } else {
        &format!("There is too little history to find a saving. {way_out}")
    };

    let mut rest = String::new();
    if parts.is_empty() || !review.left_out.is_empty() {
        rest += &wrap(heading, 0, width);
    }
    // On too little history the levers' figures would pass for findings.
    if !parts.is_empty() || review.enough_history {
        for lever in &review.left_out {
            let name = lever.name.to_string();
            rest += &labelled(&name, &lever.reason, TEXT_COLUMN, width);
        }
    }
    if let Some(note) = unpriced_note(&review.spent) {
        rest += &wrap(&note, 0, width);
    }
    parts.extend(Some(rest).filter(|rest| !rest.is_empty()));
    parts
}

fn suggestion(number: usize, suggestion: &Suggestion, width: usize) -> String {
    let expected = expected_saving(suggestion);
    let cautious = cautious_saving(suggestion);
    let line = |label: &str, text: &str| labelled(label, text, TEXT_COLUMN, width);
    let title = wrap(&format!("{number}. {}", suggestion.change), 0, width);
    let saves = line("Saves", &format!("{expected}, or cautiously {cautious}"));
    let step = line("To do it", &suggestion.step);
    [
        styled(BOLD, &title),
        saves.replacen(&expected, &format!("{GOOD}{expected}{GOOD:#}"), 1),
        line("Costs you", &suggestion.tradeoff),
        line("Method", &suggestion.method),
        step.replace(
            &suggestion.step,
            &format!("{ACCENT}{}{ACCENT:#}", suggestion.step),
        ),
    ]
    .concat()
}

fn expected_saving(suggestion: &Suggestion) -> String {
    let usd = suggestion.saving_usd;
    let pct = suggestion.saving_pct;
    match suggestion.billing {
        Billing::Plan => format!("{pct}% of your use (worth {usd})"),
        Billing::Pool => format!("{usd} of the named pool ({pct}% of your use)"),
        Billing::Bill => format!("{usd} of the on-demand bill ({pct}% of your use)"),
        Billing::Unknown => format!("{usd} ({pct}%)"),
    }
}

fn cautious_saving(suggestion: &Suggestion) -> String {
    let usd = suggestion.cautious_saving_usd;
    let pct = suggestion.cautious_saving_pct;
    match suggestion.billing {
        Billing::Plan => format!("{pct}% ({usd})"),
        Billing::Pool | Billing::Bill | Billing::Unknown => format!("{usd} ({pct}%)"),
    }
}

fn footnote(history: &History, found: &Suggestions) -> String {
    let mut sentences = vec![found.basis.to_owned()];
    for review in &found.sources {
        match review.source {
            Host::Claude => sentences.push(history.basis(review.source)),
            Host::Cursor => {}
        }
    }
    sentences
        .push("Saving what a plan includes makes it last longer, and is not money back.".into());
    sentences.join(" ")
}
