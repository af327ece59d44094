//! A report as CSV that a spreadsheet can open safely.

use anyhow::Result;
use cursor_usage::state::reading::model_name;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;

use super::amounts::{self, Cost};
use crate::analysis::history::{History, Query};
use crate::analysis::reports::{Grouping, Report, Row};
use crate::cost::{Figures, ModelShare, folder_name};

/// One line of the file: a row, or one model's share of a row.
struct Line<'a> {
    by: Grouping,
    query: &'a Query,
    row: &'a Row,
    share: Option<&'a ModelShare>,
}

/// A column's name, and how to fill it. `None` is an empty cell, which stands for unknown.
type Column = (&'static str, fn(&Line) -> Option<String>);

const NAMES: [Column; 2] = [
    ("key", |line| Some(line.key())),
    ("source", |line| Some(line.row.source.key().into())),
];
const CHAT: [Column; 4] = [
    ("project", |line| line.project()),
    ("title", |line| line.row.chat.as_ref()?.title.clone()),
    ("branch", |line| line.row.chat.as_ref()?.branch.clone()),
    ("started", |line| line.started()),
];
const MODEL: Column = ("model", |line| Some(model_name(&line.share?.model).into()));
const FIGURES: [Column; 9] = [
    ("calls", |line| Some(line.figures().calls.to_string())),
    ("input_tokens", |line| {
        line.count(line.figures().tokens.input)
    }),
    ("output_tokens", |line| {
        line.count(line.figures().tokens.output)
    }),
    ("cache_creation_input_tokens", |line| {
        line.count(line.figures().tokens.cache_write)
    }),
    ("cache_read_input_tokens", |line| {
        line.count(line.figures().tokens.cache_read)
    }),
    ("cache_hit_pct", |line| {
        Some(line.figures().tokens.cache_hit()?.to_string())
    }),
    ("cost_usd", |line| line.dollars(line.figures().cost)),
    ("on_demand_usd", |line| {
        line.dollars(line.figures().on_demand?)
    }),
    ("unpriced_models", |line| {
        line.models(|share| share.unpriced)
    }),
];
// Few histories can fill these three, so each is there only where it has something to say.
const ESTIMATED: Column = ("estimated_models", |line| {
    line.models(|share| share.estimated)
});
const TOTAL_TOKENS: Column = ("total_tokens", |line| {
    Some(line.figures().total_tokens().to_string())
});
const REQUESTS: Column = ("requests", |line| amounts::requests(line.figures()));

/// A line for each row, or with `by_model` for each model of each row. It has no total, which a
/// spreadsheet would add in a second time.
pub fn render(history: &History, report: &Report, by_model: bool) -> Result<String> {
    let columns = columns(report, by_model);
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(columns.iter().map(|(name, _)| name))?;
    for row in &report.rows {
        let shares = if by_model {
            row.summary.models.iter().map(Some).collect()
        } else {
            vec![None]
        };
        for share in shares {
            let line = Line {
                by: report.by,
                query: &history.query,
                row,
                share,
            };
            let cells = columns.iter().map(|(_, fill)| fill(&line));
            csv.write_record(cells.map(|cell| inert(&cell.unwrap_or_default())))?;
        }
    }
    Ok(String::from_utf8(csv.into_inner()?)?)
}

fn columns(report: &Report, by_model: bool) -> Vec<Column> {
    let totals = &report.totals;
    let mut columns = NAMES.to_vec();
    if report.by == Grouping::Chat {
        columns.extend(CHAT);
    }
    if by_model {
        columns.push(MODEL);
    }
    columns.extend(FIGURES);
    if !totals.estimated_models.is_empty() {
        columns.push(ESTIMATED);
    }
    if totals.figures.unsplit_tokens > 0 {
        columns.push(TOTAL_TOKENS);
    }
    if totals.figures.requests.is_some() {
        columns.push(REQUESTS);
    }
    columns
}

impl Line<'_> {
    fn key(&self) -> String {
        match self.by {
            Grouping::Model => model_name(&self.row.key).into(),
            _ => self.row.key.clone(),
        }
    }

    /// One project's file may go to a client, so it does not show where the project is kept.
    fn project(&self) -> Option<String> {
        let path = &self.row.chat.as_ref()?.project;
        if self.query.is_for_one_project() {
            return Some(folder_name(path).into());
        }
        Some(path.clone())
    }

    /// In the report's zone, and in a form that spreadsheets read as a time.
    fn started(&self) -> Option<String> {
        let started = self.row.chat.as_ref()?.started?;
        let time = self.query.zone.to_datetime(started);
        Some(time.strftime("%Y-%m-%d %H:%M:%S").to_string())
    }

    fn figures(&self) -> &Figures {
        match self.share {
            Some(share) => &share.figures,
            None => &self.row.summary.figures,
        }
    }

    /// One kind of token. It is unknown where an export gives only the total of all kinds.
    fn count(&self, tokens: u64) -> Option<String> {
        (self.figures().unsplit_tokens == 0).then(|| tokens.to_string())
    }

    fn dollars(&self, usd: Usd) -> Option<String> {
        let cost = match self.share {
            Some(share) => Cost::of_model(share),
            None => Cost::of(&self.row.summary),
        };
        (!cost.is_unknown()).then(|| usd.dollars().to_string())
    }

    /// The names of this line's models that have some mark.
    fn models(&self, is_marked: fn(&ModelShare) -> bool) -> Option<String> {
        let shares = match self.share {
            Some(share) => std::slice::from_ref(share),
            None => &self.row.summary.models,
        };
        let marked = shares.iter().filter(|share| is_marked(share));
        Some(Vec::from_iter(marked.map(|share| model_name(&share.model))).join(" "))
    }
}

/// Text that no spreadsheet runs as a formula, even one that splits lines at semicolons.
fn inert(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
        if is_formula {
            format!("'{part}")
        } else {
            part.into()
        }
    };
    Vec::from_iter(printable(text).split(';').map(guard)).join(";")
}
