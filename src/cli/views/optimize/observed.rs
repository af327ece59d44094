//! The calls before and since a setting was applied, and whether it still pays.

use anstyle::Style;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{abbreviated, grouped};

use crate::analysis::history::History;
use crate::analysis::optimize::observation::{Observation, Observed, Verdict};
use crate::views::costs::dates;
use crate::views::costs::words::per_call;
use crate::views::table::{Column, Table};
use crate::views::terminal::{self, DIM, GOOD, WARN, indented, styled, wrap};

pub fn render(history: &History, observation: &Observation, width: usize) -> String {
    let since = dates::day(observation.applied_at, &history.query.zone);
    let heading = format!("Applied on {since}: {}", observation.name);
    let mut text = terminal::heading(&heading, width);
    let Some(after) = &observation.since else {
        return text + &wrap("There have been no calls since.", 2, width);
    };

    let mut table = Table::new(vec![
        Column::left(""),
        Column::right("Calls").optional(0),
        Column::right("Largest context").optional(2),
        Column::right("Cost per call"),
        Column::right("Compactions").optional(1),
    ]);
    if let Some(before) = &observation.before {
        table.row(cells("30 days before", before), Style::new(), None);
    }
    table.row(cells("Since", after), Style::new(), None);
    text += &indented(&table.render(width - 2));
    let label = "This is an observation, not a measured saving: the work was different too.";
    text += &styled(DIM, &wrap(label, 2, width));
    text + &verdict(observation, width)
}

fn cells(label: &str, observed: &Observed) -> [String; 5] {
    [
        label.into(),
        grouped(observed.calls),
        abbreviated(observed.largest_context_tokens),
        observed
            .cost_per_call_usd
            .map_or("unpriced".into(), per_call),
        grouped(observed.compactions),
    ]
}

fn verdict(observation: &Observation, width: usize) -> String {
    let saving = observation.replayed_saving_usd;
    let replayed = "Replayed without it, your latest calls would have cost";
    let paragraph = |style, text: &str| styled(style, &wrap(text, 2, width));
    match observation.verdict {
        Verdict::Pays => paragraph(GOOD, &format!("It pays. {replayed} {saving} more.")),
        Verdict::NoLongerPays => {
            let loss = Usd::ZERO - saving;
            let undo = format!("To undo it: {}", observation.name.undo_command());
            paragraph(
                WARN,
                &format!("It no longer pays. {replayed} {loss} less.\n{undo}"),
            )
        }
        Verdict::LittleDifference => paragraph(
            Style::new(),
            &format!("It makes little difference. {replayed} about the same."),
        ),
        Verdict::NotInEffect => paragraph(
            WARN,
            &format!(
                "Your latest chat ran as if it were not set. Update Claude Code, and look for \
                 \"{}\" in the project's own settings.",
                observation.name.key()
            ),
        ),
    }
}
