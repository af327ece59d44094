//! The columns of a report that say what each row is.

use cursor_usage::sys::environment::Environment;

use crate::analysis::history::History;
use crate::analysis::reports::{Grouping, Row};
use crate::cost::folder_name;
use crate::views::costs::names::{self, ShortIds};
use crate::views::costs::words::capitalized;
use crate::views::table::{Column, Cut};

/// What follows the name of a chat.
#[derive(Clone, Copy)]
enum Detail {
    Project,
    Branch,
    Started,
}

pub struct LabelColumns<'a> {
    env: &'a Environment,
    history: &'a History,
    by: Grouping,
    by_model: bool,
    details: Vec<Detail>,
    /// Only for a table of chats.
    short_ids: Option<ShortIds<'a>>,
}

impl<'a> LabelColumns<'a> {
    pub fn new(
        env: &'a Environment,
        history: &'a History,
        by: Grouping,
        rows: &[&Row],
        by_model: bool,
    ) -> Self {
        let chats = || rows.iter().filter_map(|row| row.chat.as_ref());
        let mut details = Vec::new();
        if by == Grouping::Chat {
            // The heading names the project where there is only one.
            if !history.query.is_for_one_project() {
                details.push(Detail::Project);
            }
            if chats().any(|chat| chat.branch.is_some()) {
                details.push(Detail::Branch);
            }
            details.push(Detail::Started);
        }
        Self {
            env,
            history,
            by,
            by_model,
            details,
            short_ids: (by == Grouping::Chat).then(|| ShortIds::among(&history.entries)),
        }
    }

    pub fn columns(&self) -> Vec<Column> {
        let title = capitalized(&self.by.to_string());
        let name = match self.by {
            Grouping::Week => Column::left("Week of").shrinks(28, Cut::End),
            Grouping::Chat => Column::left(&title).shrinks(34, Cut::End),
            // The end of a path says the most, and the start of anything else.
            Grouping::Project | Grouping::Folder if !self.by_model => {
                Column::left(&title).shrinks(28, Cut::Start)
            }
            _ => Column::left(&title).shrinks(28, Cut::End),
        };
        let detail = |detail: &Detail| match detail {
            Detail::Project => Column::left("Project").shrinks(13, Cut::End).optional(8),
            Detail::Branch => Column::left("Branch").shrinks(16, Cut::End).optional(7),
            Detail::Started => Column::left("Started").optional(9),
        };
        let mut columns = vec![name];
        columns.extend(self.details.iter().map(detail));
        columns
    }

    pub fn cells(&self, row: &'a Row) -> Vec<String> {
        let (Some(id), Some(chat), Some(ids)) = (row.chat_id(), &row.chat, &self.short_ids) else {
            return self.only(names::of_row(self.env, self.by, row));
        };
        let title = chat.title_or_prompt.as_deref().unwrap_or_default();
        let zone = &self.history.query.zone;
        let detail = |detail: &Detail| match detail {
            Detail::Project => folder_name(&chat.project).into(),
            Detail::Branch => chat.branch.clone().unwrap_or_default(),
            Detail::Started => match chat.started {
                Some(time) => zone.to_datetime(time).date().to_string(),
                None => String::new(),
            },
        };
        let mut cells = vec![format!("{} {title}", ids.of(id))];
        cells.extend(self.details.iter().map(detail));
        cells
    }

    /// The cells of a line that has a name and no details.
    pub fn only(&self, name: String) -> Vec<String> {
        let mut cells = vec![String::new(); 1 + self.details.len()];
        cells[0] = name;
        cells
    }
}
