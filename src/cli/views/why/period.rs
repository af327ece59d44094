//! One host's period: its cost beside the usual, and the chats that made it up.

use std::cmp::Reverse;

use cursor_usage::state::reading::model_name;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{Figure, abbreviated, counted, grouped};

use super::Screen;
use super::shares::{Row, shares};
use crate::analysis::optimize::scaled;
use crate::analysis::why::{ChatCost, Explanation};
use crate::cost::{UNATTRIBUTED, folder_name};
use crate::views::costs::names::ShortIds;
use crate::views::costs::words::{self, cost};
use crate::views::table::{Column, Cut, Table};
use crate::views::terminal::{self, indented, wrap};

impl Screen<'_> {
    pub(super) fn period(&self, source: &Explanation) -> Vec<String> {
        let heading = format!(
            "{}, {}: {}",
            source.source,
            words::period(self.env, self.history),
            self.beside_the_usual(source)
        );
        let mut summary = terminal::heading(&heading, self.width);
        let mut say = |sentence: String| summary += &wrap(&sentence, 0, self.width);
        if let Some(pct) = self.why.limit_used_pct {
            say(format!("{pct}% of the 5-hour limit is used."));
        }
        if let Some(account) = &self.why.account {
            say(format!(
                "This is the window of {account}, so only its calls count."
            ));
        }
        if let Some(billed) = source.on_demand_usd {
            say(format!("{billed} of it is billed on demand."));
        }
        say(self.volume(source));

        let has_chats = source.chats.iter().any(|chat| chat.key != UNATTRIBUTED);
        let table = if has_chats {
            self.chats(source)
        } else {
            models(source)
        };
        vec![summary, indented(&table.render(self.width - 2))]
    }

    /// `$84.20, 3.1 times the usual $27.10`.
    fn beside_the_usual(&self, source: &Explanation) -> String {
        let so_far = if self.why.running { " so far" } else { "" };
        let spent = format!("{}{so_far}", cost(&source.spent));
        let usual = source.usual.usual_so_far_usd.or(source.usual.usual_usd);
        let (Some(cost), Some(usual)) = (source.spent.cost_usd, usual) else {
            return spent;
        };
        let by_now = if self.why.running { " by now" } else { "" };
        if usual.rounded_to_cents() == Usd::ZERO {
            return format!("{spent}, and usually nothing{by_now}");
        }
        let comparison = match cost.dollars() / usual.dollars() {
            ratio @ 9.95.. => format!("{ratio:.0} times"),
            ratio @ 1.15.. => format!("{} times", Figure::rounded(ratio, 1)),
            0.85.. => "near".into(),
            ratio => format!("{:.0}% of", 100.0 * ratio),
        };
        format!("{spent}, {comparison} the usual {usual}{by_now}")
    }

    /// Tells more work from more expensive work, and says what "usual" rests on.
    fn volume(&self, source: &Explanation) -> String {
        let (spent, usual) = (&source.spent, &source.usual);
        let mut text = counted(spent.calls, "call");
        let priced = spent.calls.saturating_sub(spent.unpriced_calls);
        text += &each(spent.cost_usd, priced);
        let unit = words::unit(self.history);
        let Some(usual_calls) = usual.usual_calls else {
            return match self.why.start {
                Some(_) => {
                    format!("{text}. There is no recent {unit} of use to compare with.")
                }
                None => format!("{text}. Name a period to set it beside the usual."),
            };
        };
        let usual_cost = usual.usual_so_far_usd.or(usual.usual_usd);
        if usual_calls > 0 {
            text += &format!("; usually {}", grouped(usual_calls));
            text += &each(usual_cost, usual_calls);
        }
        text += &match usual.usual_periods {
            1 => format!(". Usual is your one earlier {unit}"),
            count => format!(". Usual is the median of {count} earlier {unit}s"),
        };
        match usual.usual_usd.filter(|_| self.why.running) {
            Some(whole) => format!("{text}, where a whole {unit} is {whole}."),
            None => text + ".",
        }
    }

    fn chats(&self, source: &Explanation) -> Table {
        let has_context = |chat: &ChatCost| chat.largest_context_tokens.is_some();
        let shows_context = source.chats.iter().any(has_context);
        let mut columns = vec![
            Column::left("Chat"),
            Column::left("Title").shrinks(24, Cut::End),
            Column::left("Project").optional(2),
        ];
        if shows_context {
            columns.push(Column::right("Context").optional(1));
        }
        let ids = ShortIds::among(&self.history.entries);
        let row = |chat: &ChatCost| {
            let title = self.why.titles.or_first_prompt(&chat.key);
            let mut cells = if chat.key == UNATTRIBUTED {
                vec![String::new(), "Calls that name no chat".into()]
            } else {
                vec![ids.of(&chat.key), title.unwrap_or("(no title)").into()]
            };
            let project = terminal::shorten(folder_name(&chat.project), 16, Cut::End);
            cells.push(project.into());
            if shows_context {
                cells.push(
                    chat.largest_context_tokens
                        .map(abbreviated)
                        .unwrap_or_default(),
                );
            }
            cells
        };
        let rows = source.chats.iter().map(|chat| Row {
            cells: row(chat),
            spent: chat.spent,
        });
        shares(columns, rows.collect(), &source.spent)
    }

    /// The id to look at next. `None` on the screen of one chat.
    pub(super) fn most_expensive_chat(&self) -> Option<String> {
        let periods = self.why.sources.iter().filter(|s| s.story.is_none());
        let chats = periods.flat_map(|source| &source.chats);
        let named = chats.filter(|chat| chat.key != UNATTRIBUTED);
        // Of equal chats this takes the first, as the table does.
        let top = named.min_by_key(|chat| Reverse(chat.spent.size()))?;
        Some(ShortIds::among(&self.history.entries).of(&top.key))
    }
}

/// ` at $0.21 each`, or nothing where that is not known.
fn each(cost: Option<Usd>, calls: u64) -> String {
    match cost {
        Some(cost) if calls > 1 => format!(
            " at {} each",
            words::per_call(scaled(cost, 1.0 / calls as f64))
        ),
        _ => String::new(),
    }
}

/// An export names no chats, so its cost is split by model.
fn models(source: &Explanation) -> Table {
    let rows = source.models.iter().map(|model| Row {
        cells: vec![model_name(&model.model).into()],
        spent: model.spent,
    });
    let columns = vec![Column::left("Model").shrinks(24, Cut::End)];
    shares(columns, rows.collect(), &source.spent)
}
