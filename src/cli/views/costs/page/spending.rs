//! The page's view of one source's history.

use std::path::Path;

use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::short_percent;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{grouped, printable};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{extent, round_up};
use crate::analysis::reports::timeline::{Step, Timeline};
use crate::analysis::reports::{Grouping, History, Row, findings};
use crate::cost::{Entry, Figures, Summary, UNATTRIBUTED};
use crate::sys::paths::short_path;
use crate::views::costs::{amount, cost, folder_name, source_notes};

/// Models with a colour of their own.
const COLOURS: usize = 6;
const RANKED: usize = 6;
const TICKS: usize = 4;

/// The entries are all of one source, and there are some.
pub fn of(env: &Environment, history: &History, entries: &[Entry]) -> Value {
    let (source, zone, summary) = (entries[0].source, &history.query.zone, Summary::of(entries));
    let [projects, chats] = [Grouping::Project, Grouping::Session].map(|by| by.rows(entries, zone));
    let findings = findings::of(entries, &summary, &chats)
        .into_iter()
        .map(|finding| {
            let (pct, detail) = (short_percent(finding.pct), printable(&finding.detail));
            json!({"pct": pct, "headline": finding.headline, "detail": detail})
        });
    let coloured = Vec::from_iter(
        summary
            .models
            .iter()
            .take(COLOURS)
            .map(|share| &*share.model),
    );
    let models = models(&summary);
    let project = |row: &Row| {
        let path = short_path(env, Path::new(&row.key));
        (folder_name(&row.key).into(), path)
    };
    let chat = |row: &Row| {
        let place = folder_name(row.project.as_deref().unwrap_or_default());
        let calls = row.summary.figures.calls;
        let calls = format!(
            "{} call{}",
            grouped(calls),
            if calls == 1 { "" } else { "s" }
        );
        let own = entries.iter().filter(|entry| *entry.session == row.key);
        let start = own
            .filter_map(|entry| entry.time)
            .min()
            .map(|time| zone.to_datetime(time));
        let start = start.map(|time| time.strftime(" · %b %-d, %H:%M").to_string());
        (
            format!("{:.8}", row.key),
            format!("{place} · {calls}{}", start.unwrap_or_default()),
        )
    };
    json!({
        "title": source.title(),
        "key": source.key(),
        "dates": dates(entries, zone),
        "cost": cost(&summary.figures, !summary.unpriced_models.is_empty()),
        "on_demand": summary.figures.on_demand.map(amount),
        "calls": grouped(summary.figures.calls),
        "chats": grouped(summary.sessions as u64),
        "cache_hit": summary.cache_hit_pct.map(|pct| short_percent(pct.0)),
        "chart": Timeline::of(entries, &coloured, zone).and_then(|line| chart(&line)),
        "models": models,
        "findings": Vec::from_iter(findings),
        "projects": ranking(&projects, project),
        "dearest_chats": ranking(&chats, chat),
        "notes": Vec::from_iter(source_notes(env, history, source, &summary).iter().map(|note| printable(note))),
    })
}

fn dates(entries: &[Entry], zone: &TimeZone) -> Option<String> {
    let times = || entries.iter().filter_map(|entry| entry.time);
    let [first, last] = [times().min()?, times().max()?]
        .map(|time| zone.to_datetime(time).strftime("%b %-d, %Y").to_string());
    Some(if first == last {
        first
    } else {
        format!("{first} – {last}")
    })
}

/// In the order of the chart's series.
fn models(summary: &Summary) -> Vec<Value> {
    let view = |name: &str, figures: &Figures, unpriced| {
        let pct = figures.cost.percent_of(summary.figures.cost);
        let pct = (figures.cost > Usd::ZERO).then(|| short_percent(pct));
        json!({"name": printable(name), "cost": cost(figures, unpriced), "pct": pct})
    };
    let (named, rest) = summary.models.split_at(summary.models.len().min(COLOURS));
    let mut views = Vec::from_iter(
        named
            .iter()
            .map(|one| view(&one.model, &one.figures, one.unpriced)),
    );
    if let [first, more @ ..] = rest {
        let mut figures = first.figures;
        more.iter().for_each(|share| figures += share.figures);
        let name = if more.is_empty() {
            first.model.clone()
        } else {
            format!("{} others", rest.len())
        };
        views.push(view(
            &name,
            &figures,
            rest.iter().any(|share| share.unpriced),
        ));
    }
    views
}

/// `None` where there is no cost to draw.
fn chart(
    Timeline {
        step,
        slots,
        left_out,
    }: &Timeline,
) -> Option<Value> {
    let total = |costs: &[Usd]| costs.iter().copied().sum::<Usd>();
    let tallest = slots
        .iter()
        .map(|(_, costs)| total(costs))
        .max()
        .filter(|usd| *usd > Usd::ZERO)?;
    let top = round_up(tallest.dollars().max(0.1));
    let label = |start: &DateTime| {
        let format = match step {
            Step::Hour if slots.len() <= 24 => "%H:%M",
            Step::Hour => "%a %H:%M",
            Step::Period(Grouping::Month) => "%b %Y",
            Step::Period(_) => "%b %-d",
        };
        start.strftime(format).to_string()
    };
    let every = slots.len().div_ceil(TICKS);
    let columns = slots.iter().enumerate().map(|(place, (start, costs))| {
        let parts = costs.iter().enumerate().filter(|(_, cost)| **cost > Usd::ZERO);
        let parts = parts.map(|(series, cost)| {
            json!({"series": series, "cost": amount(*cost), "height": extent(100.0 * cost.dollars() / top)})
        });
        json!({
            "label": label(start),
            "ticked": place % every == (every - 1) / 2,
            "total": amount(total(costs)),
            "parts": Vec::from_iter(parts),
        })
    });
    let scale = [top, top / 2.0, 0.0].map(|dollars| {
        Usd::from_dollars(dollars)
            .to_string()
            .trim_end_matches(".00")
            .to_owned()
    });
    Some(json!({
        "step": step.name(),
        "scale": scale,
        "columns": Vec::from_iter(columns),
        "left_out": (*left_out > Usd::ZERO).then(|| amount(*left_out)),
    }))
}

/// The dearest rows, then what could not be traced. `label` gives a name and a line about it.
fn ranking(rows: &[Row], label: impl Fn(&Row) -> (String, String)) -> Value {
    let dearest = rows
        .first()
        .map_or(Usd::ZERO, |row| row.summary.figures.cost);
    let (untraced, traced): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.key == UNATTRIBUTED);
    let shown = RANKED - untraced.len();
    let view = |row: &&Row| {
        let (
            Summary {
                figures,
                unpriced_models,
                ..
            },
            (name, about),
        ) = (&row.summary, label(row));
        json!({
            "name": printable(&name),
            "about": printable(&about),
            "untraced": row.key == UNATTRIBUTED,
            "cost": cost(figures, !unpriced_models.is_empty()),
            "width": extent(figures.cost.percent_of(dearest)),
        })
    };
    json!({
        "rows": Vec::from_iter(traced.iter().take(shown).chain(&untraced).map(view)),
        "of": (traced.len() > shown).then(|| format!("{shown} of {}", grouped(traced.len() as u64))),
    })
}
