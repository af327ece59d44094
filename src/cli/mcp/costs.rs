//! The tools for the history: `report`, with its `why`, and `optimize`.

use anyhow::{Result, anyhow, ensure};
use cursor_usage::state::reading::model_name;
use cursor_usage::sys::environment::Environment;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::ToolCall;
use super::arguments::Arguments;
use super::reply::Reply;
use crate::analysis::budgets::Budgets;
use crate::analysis::history::{self, History, Query};
use crate::analysis::reports::{Grouping, Report};
use crate::analysis::{optimize, why};
use crate::sys::when::{Days, When};

/// The agent pays for every row on each later step.
const MOST_ROWS: usize = 15;
/// What is kept of each row, and of the totals.
const KEPT: [&str; 10] = [
    "key",
    "source",
    "title",
    "project",
    "branch",
    "started",
    "cost_usd",
    "on_demand_usd",
    "unpriced_models",
    "estimated_models",
];

pub fn report(call: &ToolCall) -> Result<Reply> {
    let env = &call.env;
    let query = query(&call.arguments)?;
    let by: Option<Grouping> = call.arguments.parse("by")?;
    if call.arguments.is_on("why") {
        ensure!(by.is_none(), "give either `by` or `why`, not both");
        let history = load(env, why::with_defaults(env, query))?;
        return Ok(with_warnings(
            why::explain(env, &history)?.compact(),
            &history,
        ));
    }
    let mut json = rows(env, &load(env, query)?, by.unwrap_or_default());
    let mut budgets = Budgets::check(env, None, &mut |_, _| {})?.to_json();
    json["level"] = budgets["level"].take();
    json["budgets"] = budgets["budgets"].take();
    Ok(Reply::of(json))
}

/// Lists the suggestions. Only the user applies one, with the command that it gives.
pub fn optimize(call: &ToolCall) -> Result<Reply> {
    let history = load(&call.env, optimize::with_defaults(query(&call.arguments)?))?;
    let suggestions = optimize::suggest(&call.env, &history)?;
    Ok(with_warnings(suggestions.compact(), &history))
}

/// What stands in for a billing cycle's breakdown where there is no cycle.
pub fn this_month_by_model(env: &Environment) -> Result<Reply> {
    let history = load(env, Query::default().during(When::Days(Days::ThisMonth)))?;
    let json = rows(env, &history, Grouping::Model);
    Ok(Reply::saying("This month's cost by model.", json))
}

fn query(arguments: &Arguments) -> Result<Query> {
    let zone = match arguments.text("timezone") {
        Some(name) => history::zone(&name).map_err(|help| anyhow!("timezone: {help}"))?,
        None => TimeZone::system(),
    };
    let when: Option<When> = arguments.parse("when")?;
    let since = arguments.parse("since")?;
    let until = arguments.parse("until")?;
    ensure!(
        when.is_none() || (since.is_none() && until.is_none()),
        "give either `when`, or `since` and `until`"
    );
    Ok(Query {
        source: arguments.parse("source")?,
        since: when.or(since),
        until: when.or(until),
        zone,
        projects: Vec::from_iter(arguments.text("project")),
        branch: arguments.text("branch"),
        model: arguments.text("model"),
        chat: arguments.text("session"),
        ..Query::default()
    })
}

fn load(env: &Environment, query: Query) -> Result<History> {
    History::load(env, query, &mut |_| {})
}

fn with_warnings(mut json: Value, history: &History) -> Reply {
    if !history.skipped.warnings.is_empty() {
        json["warnings"] = json!(history.skipped.warnings);
    }
    Reply::of(json)
}

/// The latest periods, or the most expensive of anything else.
fn rows(env: &Environment, history: &History, by: Grouping) -> Value {
    // Titles are read for each row, so a long list is cut before it is made.
    let top = if by.is_period() {
        None
    } else {
        Some(MOST_ROWS)
    };
    let mut report = Report::of(env, history, by, top);
    if by == Grouping::Model {
        // The agent repeats a key to the user, who knows `default` as Auto.
        for row in &mut report.rows {
            row.key = model_name(&row.key).into();
        }
    }
    let count: usize = report.rows.iter().map(|row| row.folded.unwrap_or(1)).sum();
    let left_out = count.saturating_sub(MOST_ROWS);
    let first = if by.is_period() { left_out } else { 0 };
    let rows = report.rows.iter().skip(first).take(MOST_ROWS);
    let mut json = json!({
        "rows": Vec::from_iter(rows.map(|row| shortened(json!(row)))),
        "rows_left_out": left_out,
        "totals": shortened(json!(report.totals)),
        "basis": report.basis,
        "warnings": report.skipped.warnings,
    });
    if let Some(usd) = report.in_no_project_usd {
        json["in_no_project_usd"] = json!(usd);
    }
    if let Some(filters) = report.filters {
        json["filters"] = json!(filters);
    }
    json
}

/// A cost that is not known stays, so that it is not taken for nothing.
fn shortened(mut row: Value) -> Value {
    if let Value::Object(members) = &mut row {
        members.retain(|key, value| {
            let is_empty = value.is_null() || *value == json!([]);
            KEPT.contains(&key.as_str()) && (!is_empty || key == "cost_usd")
        });
    }
    row
}
