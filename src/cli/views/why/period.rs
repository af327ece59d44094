//! One host's period: its cost beside the usual, and the chats that made it up.

use anstyle::Style;
use cursor_usage::state::reading::model_name;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{Figure, abbreviated, counted, grouped};

use super::Screen;
use super::words::{self, cost, indented};
use crate::analysis::optimize::{Spent, scaled};
use crate::analysis::why::{ChatCost, Explanation};
use crate::cost::UNATTRIBUTED;
use crate::views::costs::names::{ShortIds, folder_name};
use crate::views::table::{Column, Cut, Table};
use crate::views::terminal::{self, DIM, wrap};

/// The rows of a table. The rest are folded into one more.
const MOST_ROWS: usize = 5;

impl Screen<'_> {
    pub(super) fn period(&self, source: &Explanation) -> Vec<String> {
        let heading = format!(
            "{}, {}: {}",
            source.source,
            words::period(self.env, self.history),
            self.beside_the_usual(source)
        );
        let mut summary = terminal::heading(&heading, self.width);
        if let Some(pct) = self.why.limit_used_pct {
            summary += &wrap(
                &format!("{pct}% of the 5-hour limit is used."),
                0,
                self.width,
            );
        }
        summary += &wrap(&self.volume(source), 0, self.width);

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
                    format!("{text}. No {unit} shortly before it had any, so nothing is usual yet.")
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
            Column::left("Project").optional(1),
        ];
        if shows_context {
            columns.push(Column::right("Context").optional(0));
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
        let top = named.max_by_key(|chat| chat.spent.size())?;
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

pub(super) struct Row {
    pub cells: Vec<String>,
    pub spent: Spent,
}

/// A table of the first rows, each with its calls, its cost and a bar for its share of `total`.
pub(super) fn shares(mut columns: Vec<Column>, mut rows: Vec<Row>, total: &Spent) -> Table {
    let named_columns = columns.len();
    columns.extend([Column::right("Calls").optional(2), Column::right("Cost")]);
    let mut table = Table::new(columns);
    let mut add = |row: Row, style: Style| {
        let share = match total.cost_usd {
            Some(total) => row.spent.known_cost().percent_of(total) / 100.0,
            None => row.spent.calls as f64 / total.calls.max(1) as f64,
        };
        let figures = [grouped(row.spent.calls), cost(&row.spent)];
        table.row(row.cells.into_iter().chain(figures), style, Some(share));
    };

    // One row is never folded, since the fold would take its place.
    let shown = if rows.len() > MOST_ROWS + 1 {
        MOST_ROWS
    } else {
        rows.len()
    };
    let rest = rows.split_off(shown);
    rows.into_iter().for_each(|row| add(row, Style::new()));
    if !rest.is_empty() {
        let mut cells = vec![String::new(); named_columns];
        cells[0] = format!("{} more", grouped(rest.len() as u64));
        let mut spent = Spent::default();
        rest.iter().for_each(|row| spent += row.spent);
        add(Row { cells, spent }, DIM);
    }
    table
}
