//! Why a period or a chat cost what it did.
//!
//! For each host, `usual` sets the period beside earlier ones, `causes` prices the habits that
//! made it expensive, and `story` tells how one chat went. The calls are read once: those of the
//! period, of the earlier periods, and of the 30 days that the best suggestion comes from.

mod causes;
mod compact_form;
mod mix;
mod story;
mod usual;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use cursor_usage::hosts::{Host, claude};
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;
use jiff::Timestamp;
use serde::Serialize;

pub use self::causes::{Cause, CauseKind};
pub use self::story::{Point, Story, Turn};
use self::usual::Calendar;
pub use self::usual::Usual;
use crate::analysis::history::{History, Query, TimeRange, Titles, Window};
use crate::analysis::optimize::chains::by_chat;
use crate::analysis::optimize::{self, Spent, Suggestion, Suggestions, by_source};
use crate::cost::Call;
use crate::sys::paths::short_path;
use crate::sys::when::{Days, When};

/// The most rows that a screen shows of one list.
pub const MOST_SHOWN: usize = 6;
const OVERLAP: &str = "The causes overlap, so do not add them up.";

#[derive(Serialize)]
pub struct Why {
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    /// Whether the period has not ended yet.
    pub running: bool,
    /// How much of Claude's limit is used, where the period is its 5-hour window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit_used_pct: Option<Figure>,
    /// Whose window it is, where several accounts are in force. Only its calls count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// Each host that has calls in the period, the most expensive first.
    pub sources: Vec<Explanation>,
    pub note: &'static str,
    pub suggestion: Option<Suggestion>,
    /// For a terminal, which may show a first prompt where a chat has no title.
    #[serde(skip)]
    pub titles: Titles,
}

#[derive(Serialize)]
pub struct Explanation {
    pub source: Host,
    #[serde(flatten)]
    pub spent: Spent,
    /// The part of the cost that Cursor bills on top of the plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_demand_usd: Option<Usd>,
    #[serde(flatten)]
    pub usual: Usual,
    /// Each of these lists has the largest first.
    pub chats: Vec<ChatCost>,
    pub models: Vec<ModelCost>,
    pub causes: Vec<Cause>,
    /// Only where one chat is explained.
    #[serde(flatten)]
    pub story: Option<Story>,
}

#[derive(Serialize)]
pub struct ChatCost {
    pub key: String,
    pub title: Option<String>,
    #[serde(flatten)]
    pub spent: Spent,
    pub project: String,
    /// `None` in Cursor, whose calls do not show it.
    pub largest_context_tokens: Option<u64>,
}

#[derive(Serialize)]
pub struct ModelCost {
    pub model: String,
    #[serde(flatten)]
    pub spent: Spent,
}

/// Fills in what the user left open: today, unless a chat is named, and the host of a window or
/// a cycle.
pub fn with_defaults(env: &Environment, query: Query) -> Query {
    let query = query.fitted_to_hosts(env);
    let today = When::Days(Days::Today);
    let source = match query.since {
        Some(When::Window) => Some(Host::Claude),
        Some(When::Cycle) => Some(Host::Cursor),
        Some(When::Days(_)) | None => None,
    };
    let query = Query {
        source: query.source.or(source),
        only_window_account: query.period() == Some(When::Window) && query.is_local(),
        ..query
    };
    // A file from elsewhere seldom reaches today, so all of it is explained.
    if query.has_dates() || query.chat.is_some() || !query.is_local() {
        query
    } else {
        query.during(today)
    }
}

/// Explains the history's period, or its chat if it names one. Load it `with_defaults`.
pub fn explain(env: &Environment, history: &History) -> Result<Why> {
    let is_one_chat = history.chat().is_some();
    let calendar = Calendar::of(env, history).filter(|_| !is_one_chat);
    let habits = range_of_habits(env, history);
    let loaded = history.calls_in(TimeRange {
        start: match &calendar {
            Some(calendar) => habits.start.map(|start| start.min(calendar.start())),
            None => habits.start,
        },
        end: habits.end,
    })?;
    let loaded = Vec::from_iter(&loaded);

    let mut sources = Vec::new();
    for (source, all) in by_source(&loaded) {
        let calls = within(all, history.range);
        if calls.is_empty() {
            continue;
        }
        let earlier = calendar.as_ref().map(|calendar| calendar.earlier(all));
        let earlier = earlier.unwrap_or_default();
        sources.push(Explanation {
            source,
            spent: Spent::of(calls.iter().copied()),
            on_demand_usd: Spent::of(calls.iter().copied().filter(|call| call.on_demand)).cost_usd,
            usual: earlier.usual,
            chats: chats(source, &calls),
            models: models(&calls),
            causes: causes::of(source, all, history.range, &earlier.calls),
            story: is_one_chat.then(|| Story::of(source, &calls)),
        });
    }
    sources.sort_by_key(|explanation| Reverse(explanation.spent.known_cost()));

    let suggestions = Suggestions::of(env, history, &within(&loaded, habits), habits);
    let window = history.window.as_ref();
    let mut why = Why {
        start: history.range.start,
        end: history.range.end,
        running: calendar.is_some_and(|calendar| calendar.is_running()),
        limit_used_pct: window.map(|window| Figure::percent(window.used_pct, 0)),
        account: window.and_then(|window| named_account(env, window)),
        titles: Titles::default(),
        sources,
        note: OVERLAP,
        suggestion: suggestions.best(),
    };
    why.read_titles(env, history, MOST_SHOWN);
    Ok(why)
}

/// The calls that the best suggestion comes from. For a recent period they are the ones that
/// `optimize` replays, so that the two commands agree. Otherwise they are the period's own.
fn range_of_habits(env: &Environment, history: &History) -> TimeRange {
    let month_ago = optimize::usual_start(env, &history.query.zone);
    match (history.range.start, month_ago) {
        (Some(start), Some(month_ago)) if start >= month_ago && history.chat().is_none() => {
            TimeRange {
                start: Some(month_ago),
                end: None,
            }
        }
        _ => history.range,
    }
}

/// The window's account, for a user who has several.
fn named_account(env: &Environment, window: &Window) -> Option<String> {
    if claude::config_folders(env).len() < 2 {
        return None;
    }
    Some(short_path(env, &window.account))
}

fn within<'a>(calls: &[&'a Call], range: TimeRange) -> Vec<&'a Call> {
    let calls = calls.iter().copied();
    calls.filter(|call| range.contains(call.time)).collect()
}

fn chats(source: Host, calls: &[&Call]) -> Vec<ChatCost> {
    let describe = |chat: &[&Call]| ChatCost {
        key: chat[0].origin.session.to_string(),
        title: None,
        spent: Spent::of(chat.iter().copied()),
        project: chat[0].origin.project.to_string(),
        largest_context_tokens: chat.iter().filter_map(|c| context_of(source, c)).max(),
    };
    let mut chats = Vec::from_iter(by_chat(calls).map(describe));
    chats.sort_by_key(|chat| Reverse(chat.spent.size()));
    chats
}

fn models(calls: &[&Call]) -> Vec<ModelCost> {
    let mut by_model = BTreeMap::<&str, Spent>::new();
    for call in calls {
        by_model.entry(&call.model).or_default().add(call);
    }
    let describe = |(model, spent): (&str, Spent)| ModelCost {
        model: model.into(),
        spent,
    };
    let mut models = Vec::from_iter(by_model.into_iter().map(describe));
    models.sort_by_key(|model| Reverse(model.spent.size()));
    models
}

/// The chat's context at this call. A call in Cursor adds up many steps, so it shows none.
fn context_of(source: Host, call: &Call) -> Option<u64> {
    match source {
        Host::Claude if call.is_main_step() => Some(call.tokens.context()),
        Host::Claude | Host::Cursor => None,
    }
}

impl Why {
    /// Reads the titles of the first `count` chats of each host. `explain` reads only those that
    /// a screen has room for, since each takes a look into the host's files.
    pub fn read_titles(&mut self, env: &Environment, history: &History, count: usize) {
        let mut ids = Vec::new();
        for Explanation { source, chats, .. } in &self.sources {
            let first = chats.iter().take(count);
            ids.extend(first.map(|chat| (*source, chat.key.as_str())));
        }
        self.titles = history.titles(env, ids);
        for chat in self.sources.iter_mut().flat_map(|s| &mut s.chats) {
            chat.title = self.titles.given(&chat.key).map(String::from);
        }
    }
}
