//! A report as one web page, with no script and nothing to load.
//!
//! A filtered page may be sent to a client. So it has only the calls that the filter lets through,
//! and nothing about the plan, budgets or this machine's files.

mod chart;
mod limits;
mod rankings;
mod spending;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::VERSION;
use cursor_usage::units::text::printable;
use minijinja::AutoEscape;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::captions;
use crate::analysis::budgets::Budgets;
use crate::analysis::history::History;
use crate::analysis::optimize::{Suggestion, Suggestions};
use crate::analysis::reports::{Grouping, Report};
use crate::cost::folder_name;
use crate::views::costs::words::capitalized;

/// What a page shows beside the history. `None` leaves that part out.
#[derive(Default)]
pub struct Extras {
    /// The plan and Claude's limits are shown with these.
    pub budgets: Option<Result<Budgets>>,
    pub suggestions: Option<Suggestions>,
}

/// `top` is how many rows each ranking keeps.
pub fn render(
    env: &Environment,
    history: &History,
    top: Option<usize>,
    extras: &Extras,
) -> Result<String> {
    let query = &history.query;
    let report = Report::of(env, history, Grouping::Model, None);
    let rankings = rankings::Rankings::of(env, history, top);
    let sections = report.sources.iter().zip(history.by_source());
    let sections =
        sections.map(|(part, (_, entries))| spending::of(env, history, part, entries, &rankings));
    let cards = |budgets: &Result<Budgets>| limits::cards(env, history, budgets.as_ref().ok());
    let limits = extras.budgets.as_ref().map(cards);
    let best = extras.suggestions.as_ref().and_then(Suggestions::best);
    let made = query.zone.to_datetime(env.now);
    let period = captions::dates(history).unwrap_or("all history".into());
    fill(json!({
        "version": VERSION,
        "made": made.strftime("%b %-d, %Y at %H:%M").to_string(),
        "zone": query.zone_name(),
        "dates": capitalized(&period),
        "filters": captions::filters(history, |path| folder_name(path).into()),
        "warnings": warnings(history, extras),
        "limits": limits,
        "together": captions::grand_total(&report),
        "suggestion": best.as_ref().map(suggestion),
        "sources": Vec::from_iter(sections),
    }))
}

fn suggestion(best: &Suggestion) -> Value {
    json!({"sentence": best.sentence(), "tradeoff": best.tradeoff, "step": best.step})
}

fn warnings(history: &History, extras: &Extras) -> Vec<String> {
    let mut warnings = history.skipped.warnings.clone();
    // A warning can name another project's file.
    if history.query.is_filtered() && !warnings.is_empty() {
        return vec!["some history could not be read, so these figures may be too low".into()];
    }
    if let Some(Err(error)) = &extras.budgets {
        warnings.push(format!("budgets are left out: {error:#}"));
    }
    warnings
}

fn fill(mut page: Value) -> Result<String> {
    make_printable(&mut page);
    page["style"] = include_str!("style.css").into();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build()?;
    let mut engine = minijinja::Environment::new();
    engine.set_syntax(syntax);
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    engine.add_template("limits.html", limits::TEMPLATE)?;
    let page = minijinja::Value::from(Serde(&page));
    Ok(engine.render_named_str("report.html", include_str!("report.html.j2"), page)?)
}

/// Replaces control and direction marks in every text. The engine then escapes the markup.
fn make_printable(value: &mut Value) {
    match value {
        Value::String(text) => *text = printable(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(members) => members.values_mut().for_each(make_printable),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// A length in percent, for a style or a drawing.
fn extent(pct: f64) -> String {
    format!("{:.2}", pct.clamp(0.0, 100.0))
}
