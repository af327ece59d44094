//! The page's lists of the most expensive users, projects, branches and chats.

use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::counted;
use serde_json::{Value, json};

use super::extent;
use crate::analysis::history::History;
use crate::analysis::reports::{Grouping, Report, Row, Subtotal};
use crate::cost::{UNATTRIBUTED, UNKNOWN, folder_name};
use crate::views::costs::amounts::{Cost, Measure};
use crate::views::costs::dates;
use crate::views::costs::names::{self, ShortIds};

/// The rows of a list on a page that is about everything.
const FEW: usize = 6;

pub struct Rankings<'a> {
    reports: Vec<Report<'a>>,
    short_ids: ShortIds<'a>,
}

impl<'a> Rankings<'a> {
    /// A filtered page lists every row, since it may back an invoice. So does a list of users.
    pub fn of(env: &Environment, history: &'a History, top: Option<usize>) -> Self {
        let place = if history.query.is_for_one_project() {
            Grouping::Branch
        } else {
            Grouping::Project
        };
        let report = |by| {
            let lists_all = history.query.is_filtered() || by == Grouping::User;
            let usual = if lists_all { None } else { Some(FEW) };
            Report::of(env, history, by, top.or(usual))
        };
        Self {
            reports: [Grouping::User, place, Grouping::Chat].map(report).into(),
            short_ids: ShortIds::among(&history.entries),
        }
    }

    /// A list in which no row has a name says nothing, and is left out.
    pub fn of_host(&self, env: &Environment, history: &History, part: &Subtotal) -> Vec<Value> {
        let measure = Measure::of(&part.summary);
        let mut lists = Vec::new();
        for report in &self.reports {
            let rows = Vec::from_iter(report.rows_of(part.source));
            if !rows.iter().any(|row| is_named(row)) {
                continue;
            }
            let size = |row: &Row| measure.value(&row.summary.figures);
            let unfolded = rows.iter().filter(|row| row.folded.is_none());
            let largest = unfolded.map(|row| size(row));
            let largest = largest.fold(f64::MIN_POSITIVE, f64::max);
            let line = |row: &&Row| {
                let label = self.label(env, history, report.by, row);
                json!({
                    "name": label.name,
                    "about": label.about.join(" · "),
                    "unnamed": !is_named(row),
                    "cost": measure.text(&row.summary.figures, Cost::of(&row.summary)),
                    "width": row.folded.is_none().then(|| extent(100.0 * size(row) / largest)),
                })
            };
            lists.push(json!({
                "title": format!("By {}", report.by),
                "rows": Vec::from_iter(rows.iter().map(line)),
            }));
        }
        lists
    }

    fn label(&self, env: &Environment, history: &History, by: Grouping, row: &Row) -> Label {
        let mut label = Label {
            name: names::of_row(env, by, row),
            about: Vec::new(),
        };
        if by == Grouping::Project && is_named(row) {
            let path = std::mem::replace(&mut label.name, folder_name(&row.key).into());
            if path != label.name && !history.query.is_filtered() {
                label.about.push(path);
            }
        }
        if let (Some(id), Some(chat)) = (row.chat_id(), &row.chat) {
            label.name = chat.title.clone().unwrap_or_else(|| self.short_ids.of(id));
            if history.query.is_for_one_project() {
                label.about.extend(chat.branch.clone());
            } else {
                label.about.push(folder_name(&chat.project).into());
            }
            label.about.push(counted(row.summary.figures.calls, "call"));
            if let Some(time) = chat.started {
                label
                    .about
                    .push(dates::day_and_time(time, &history.query.zone));
            }
        }
        label
    }
}

struct Label {
    name: String,
    about: Vec<String>,
}

fn is_named(row: &Row) -> bool {
    row.folded.is_none() && row.key != UNATTRIBUTED && row.key != UNKNOWN
}
