//! The page's section for one host.

use cursor_usage::hosts::Host;
use cursor_usage::state::reading::model_name;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::short_percent;
use cursor_usage::units::text::{abbreviated, grouped};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::chart;
use super::rankings::Rankings;
use crate::analysis::history::History;
use crate::analysis::reports::Subtotal;
use crate::analysis::reports::timeline::Timeline;
use crate::cost::{Entry, Figures, ModelShare, Summary};
use crate::views::costs::amounts::{self, Cost, Measure};
use crate::views::costs::captions;
use crate::views::costs::dates;

/// Models with a colour of their own.
const COLOURS: usize = 6;

pub fn of(
    env: &Environment,
    history: &History,
    part: &Subtotal,
    entries: &[Entry],
    rankings: &Rankings,
) -> Value {
    let zone = &history.query.zone;
    let summary = &part.summary;
    let figures = &summary.figures;
    let cost = Cost::of(summary);
    let coloured = largest_models(summary);
    let series = Vec::from_iter(coloured.iter().map(|share| &*share.model));
    // How much of the cost the user's plan covered is not for a client to read.
    let on_demand = amounts::on_demand(figures, cost).filter(|_| !history.query.is_filtered());
    json!({
        "title": part.source.title(),
        "key": part.source.key(),
        "dates": dates(entries, zone),
        "cost": cost.text(),
        "on_demand": on_demand,
        "requests": amounts::requests(figures),
        "tokens": cost.is_unknown().then(|| abbreviated(figures.total_tokens())),
        "calls": grouped(figures.calls),
        "chats": grouped(summary.sessions as u64),
        "cache_hit": summary.cache_hit_pct.map(|pct| short_percent(pct.0)),
        "chart": Timeline::of(entries, &series, zone).and_then(|line| chart::of(&line)),
        "models": models(entries, summary, &coloured),
        "rankings": rankings.of_host(env, history, part),
        "notes": notes(env, history, part),
    })
}

fn notes(env: &Environment, history: &History, part: &Subtotal) -> Vec<String> {
    if !history.query.is_filtered() {
        let mut notes = captions::about_figures(&part.basis, part);
        notes.extend(captions::about_gaps(env, history, part));
        return notes;
    }
    let basis = match part.source {
        Host::Cursor => "The cost that Cursor gives for each call.",
        Host::Claude => &part.basis,
    };
    captions::about_figures(basis, part)
}

fn largest_models(summary: &Summary) -> Vec<&ModelShare> {
    let measure = Measure::of(summary);
    let size = |share: &ModelShare| measure.value(&share.figures);
    let mut models = Vec::from_iter(&summary.models);
    models.sort_by(|a, b| size(b).total_cmp(&size(a)));
    models.truncate(COLOURS);
    models
}

/// The days of the first and the last entry.
fn dates(entries: &[Entry], zone: &TimeZone) -> Option<String> {
    let times = || entries.iter().filter_map(|entry| entry.time);
    let day = |time| dates::day_and_year(time, zone);
    let first = day(times().min()?);
    let last = day(times().max()?);
    if first == last {
        return Some(first);
    }
    Some(format!("{first} – {last}"))
}

/// The key to the chart: each coloured model, then the rest as one.
fn models(entries: &[Entry], total: &Summary, coloured: &[&ModelShare]) -> Vec<Value> {
    let measure = Measure::of(total);
    let line = |name: &str, figures: &Figures, cost: Cost| {
        let value = measure.value(figures);
        let pct = 100.0 * value / measure.value(&total.figures);
        json!({
            "name": model_name(name),
            "cost": measure.text(figures, cost),
            "pct": (value > 0.0).then(|| short_percent(pct)),
        })
    };
    let mut lines = Vec::new();
    for share in coloured {
        lines.push(line(&share.model, &share.figures, Cost::of_model(share)));
    }
    let is_other = |entry: &&Entry| coloured.iter().all(|share| *share.model != *entry.model);
    let rest = Summary::of(entries.iter().filter(is_other));
    let name = match &rest.models[..] {
        [] => return lines,
        [only] => only.model.clone(),
        several => format!("{} others", several.len()),
    };
    lines.push(line(&name, &rest.figures, Cost::of(&rest)));
    lines
}
