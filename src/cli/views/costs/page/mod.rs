//! A report as one web page, with no script and nothing to load.

mod limits;
mod spending;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::VERSION;
use cursor_usage::units::text::printable;
use minijinja::AutoEscape;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use serde_json::json;

use crate::analysis::budgets::Budgets;
use crate::analysis::reports::History;

pub fn render(env: &Environment, history: &History, budgets: Result<Budgets>) -> Result<String> {
    let query = &history.query;
    let unchecked = budgets
        .as_ref()
        .err()
        .map(|error| format!("budgets are left out: {error:#}"));
    let warnings = history.skipped.warnings.iter().chain(&unchecked);
    let sources = history.by_source();
    let page = json!({
        "style": include_str!("style.css"),
        "version": VERSION,
        "made": query.zone.to_datetime(env.now).strftime("%b %-d, %Y at %H:%M").to_string(),
        "zone": query.zone_name(),
        "since": query.since,
        "until": query.until,
        "warnings": Vec::from_iter(warnings.map(|warning| printable(warning))),
        "plan": history.plan.as_ref().and_then(|cache| limits::plan(env, cache, &query.zone)),
        "budgets": budgets.map(|all| limits::budgets(&all, query.source)).unwrap_or_default(),
        "sources": Vec::from_iter(sources.map(|(_, entries)| spending::of(env, history, entries))),
    });
    let mut engine = minijinja::Environment::new();
    engine.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?,
    );
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    let page = minijinja::Value::from(Serde(&page));
    Ok(engine.render_named_str("report.html", include_str!("report.html.j2"), page)?)
}

/// A length in percent, for a style or a drawing.
fn extent(pct: f64) -> String {
    format!("{:.2}", pct.clamp(0.0, 100.0))
}

/// The least round number that is no smaller, and whose half is round too.
fn round_up(value: f64) -> f64 {
    let unit = 10f64.powf(value.log10().floor());
    let steps = [1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].map(|step| step * unit);
    steps
        .into_iter()
        .find(|top| *top >= value)
        .unwrap_or(10.0 * unit)
}
