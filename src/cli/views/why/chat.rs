//! One chat: its chart, its most expensive turns, its compactions and its pauses.

use cursor_usage::state::reading::model_name;
use cursor_usage::units::text::{abbreviated, counted};

use super::shares::{Row, shares};
use super::{Screen, chart};
use crate::analysis::why::{Explanation, MOST_SHOWN, Story, Turn};
use crate::cost::{UNATTRIBUTED, folder_name};
use crate::sys::times;
use crate::views::costs::amounts::amount;
use crate::views::costs::words::{cost, day_and_time};
use crate::views::table::{Column, Cut};
use crate::views::terminal::{self, BOLD, DIM, indented, styled, wrap};

/// The lines of a list. The rest are counted.
const MOST_LINES: usize = 5;

impl Screen<'_> {
    pub(super) fn chat(&self, source: &Explanation, story: &Story) -> Vec<String> {
        vec![
            self.introduction(source, story),
            chart::render(self.history, &story.points, self.width),
            self.turns(source, story),
            self.compactions(story),
            self.pauses(story),
        ]
    }

    fn introduction(&self, source: &Explanation, story: &Story) -> String {
        let chat = &source.chats[0];
        let title = self.why.titles.or_first_prompt(&chat.key);
        let title = terminal::shorten(title.unwrap_or(&chat.key), self.width - 14, Cut::End);
        let heading = format!("{title}: {}", cost(&source.spent));

        let mut facts = source.source.to_string();
        if chat.project != UNATTRIBUTED {
            facts += &format!(" in {}", folder_name(&chat.project));
        }
        let models = Vec::from_iter(source.models.iter().map(|m| model_name(&m.model)));
        facts += &format!(
            ": {} in {}, on {}.",
            counted(source.spent.calls, "call"),
            counted(story.turns.len() as u64, "turn"),
            models.join(", ")
        );
        terminal::heading(&heading, self.width) + &wrap(&facts, 0, self.width)
    }

    fn turns(&self, source: &Explanation, story: &Story) -> String {
        let has_context = |turn: &Turn| turn.largest_context_tokens.is_some();
        let shows_context = story.turns.iter().any(has_context);
        let shown = story.turns.iter().take(MOST_SHOWN);
        let prompts = Vec::from_iter(shown.map(|turn| self.prompt(turn)));
        let shows_prompts = prompts.iter().any(Option::is_some);

        let about = if shows_prompts { "Prompt" } else { "Model" };
        let mut columns = vec![
            Column::left("Turn"),
            Column::left("Started").optional(2),
            Column::left(about).shrinks(26, Cut::End),
        ];
        if shows_context {
            columns.push(Column::right("Context").optional(1));
        }
        let row = |(place, turn): (usize, &Turn)| {
            let about = if shows_prompts {
                prompts.get(place).cloned().flatten().unwrap_or_default()
            } else {
                model_name(&turn.model).into()
            };
            let started = day_and_time(self.history, turn.started);
            let mut cells = vec![turn.number.to_string(), started, about];
            if shows_context {
                cells.push(
                    turn.largest_context_tokens
                        .map(abbreviated)
                        .unwrap_or_default(),
                );
            }
            Row {
                cells,
                spent: turn.spent,
            }
        };
        let rows = story.turns.iter().enumerate().map(row).collect();
        let table = shares(columns, rows, &source.spent);
        styled(BOLD, "Most expensive turns") + &indented(&table.render(self.width - 2))
    }

    fn prompt(&self, turn: &Turn) -> Option<String> {
        self.history.prompt(self.history.chat()?, turn.started?)
    }

    fn compactions(&self, story: &Story) -> String {
        let lines = story.compactions.iter().map(|compaction| {
            format!(
                "{}: from {} to {} tokens",
                day_and_time(self.history, compaction.time),
                abbreviated(compaction.from_tokens),
                abbreviated(compaction.to_tokens)
            )
        });
        self.list("Compactions", lines.collect())
    }

    fn pauses(&self, story: &Story) -> String {
        let lines = story.pauses.iter().map(|pause| {
            let cost = pause.cost_usd.map(|usd| format!(" for {}", amount(usd)));
            format!(
                "{}: after {}, {} tokens were written again{}",
                day_and_time(self.history, pause.time),
                times::length(pause.seconds),
                abbreviated(pause.rewritten_tokens),
                cost.unwrap_or_default()
            )
        });
        self.list("Pauses that lost the cache", lines.collect())
    }

    /// Nothing, if there are no lines.
    fn list(&self, heading: &str, lines: Vec<String>) -> String {
        if lines.is_empty() {
            return String::new();
        }
        let mut text = styled(BOLD, heading);
        for line in lines.iter().take(MOST_LINES) {
            text += &wrap(line, 2, self.width);
        }
        if lines.len() > MOST_LINES {
            let more = lines.len() - MOST_LINES;
            text += &styled(DIM, &format!("  and {more} more, which --json lists"));
        }
        text
    }
}
