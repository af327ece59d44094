//! A session's record in cost-track's Markdown.

use std::cmp::Reverse;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;

use crate::cost::prices::Prices;
use crate::refresh::tracking::Record;

/// What became of a record.
pub struct Storage {
    /// `namespace:key`.
    address: String,
    places: Vec<&'static str>,
    failure: Option<String>,
}

impl Storage {
    pub fn new(address: String, stores: &[(&'static str, Result<()>)], dry_run: bool) -> Self {
        let places = stores
            .iter()
            .filter(|(_, stored)| stored.is_ok() && !dry_run);
        let errors = stores
            .iter()
            .filter_map(|(_, stored)| stored.as_ref().err());
        let reasons: Vec<_> = errors
            .map(|error| format!("{error:#}"))
            .chain(dry_run.then(|| "dry-run".into()))
            .collect();
        let failure = (!reasons.is_empty()).then(|| reasons.join("; "));
        Self {
            address,
            places: places.map(|(place, _)| *place).collect(),
            failure,
        }
    }
}

pub fn render(env: &Environment, prices: &Prices, record: &Record, storage: &Storage) -> String {
    let id = record.session_id.as_deref().unwrap_or("unknown");
    let heading = format!("# cost-track — session {id:.8}");
    let mut sections = vec![
        printable(&heading).into_owned(),
        overview(record, storage),
        "## Per-model breakdown".into(),
        models(record),
        "## Per-tier breakdown".into(),
        tiers(record),
    ];
    let mut notes = super::notes(env, prices, &record.unpriced_models, record.skipped.lines);
    if record
        .host_total
        .is_some_and(|theirs| gap(record, theirs).is_some())
    {
        notes.push(
            "Claude Code's total dates from the end of its last run. It includes calls that leave \
             no line in the transcript and, in a fork, the parent's cost."
                .into(),
        );
    }
    sections.extend(notes.iter().map(|note| printable(note).into_owned()));
    sections.join("\n\n")
}

fn overview(record: &Record, storage: &Storage) -> String {
    let plain = |value: &Option<String>| value.clone().unwrap_or_else(|| "unknown".into());
    let code = |value: &Option<String>| format!("`{}`", plain(value).replace('`', "'"));
    let unpriced = if record.unpriced_models.is_empty() {
        ""
    } else {
        " + unpriced"
    };
    let mut rows = vec![
        ("Session ID", code(&record.session_id)),
        ("Project", code(&record.cwd)),
        ("First message", plain(&record.started_at)),
        ("Last message", plain(&record.ended_at)),
        ("Assistant messages", record.message_count.to_string()),
        (
            "**Total cost**",
            format!("**{}**{unpriced}", dollars(record.total)),
        ),
    ];
    if let Some(theirs) = record.host_total {
        let gap = gap(record, theirs).unwrap_or_else(|| "the same".into());
        rows.push((
            "Claude Code's own total",
            format!("{} ({gap})", dollars(theirs)),
        ));
    }
    let failed = storage
        .failure
        .as_ref()
        .map(|reason| format!("**FAILED** ({reason})"));
    rows.push((
        "Persisted",
        failed.unwrap_or_else(|| format!("`{}`", storage.address)),
    ));
    if !storage.places.is_empty() {
        rows.push(("Stored in", storage.places.join(", ")));
    }
    table(
        &["Metric", "Value"],
        2,
        rows.into_iter()
            .map(|(name, value)| vec![name.into(), value]),
    )
}

/// How Claude Code's total differs from ours, if it does by enough to show.
fn gap(record: &Record, theirs: Usd) -> Option<String> {
    let nanos = (theirs - record.total).nanos();
    let (size, way) = (
        Usd::from_nanos(nanos.saturating_abs()),
        if nanos > 0 { "more" } else { "less" },
    );
    (size.nanos() >= 1000).then(|| format!("{} {way}", dollars(size)))
}

fn models(record: &Record) -> String {
    let rows = record.by_model.iter().map(|(id, model)| {
        let mut cells = vec![
            format!("`{}`", id.replace('`', "'")),
            model.tier.into(),
            model.messages.to_string(),
        ];
        cells.extend(model.tokens.counts().map(|count| count.to_string()));
        cells.push(match (model.unpriced, model.cost_usd) {
            (true, Usd::ZERO) => "unpriced".into(),
            (true, cost) => dollars(cost) + " + unpriced",
            (false, cost) => dollars(cost),
        });
        cells
    });
    let titles = [
        "Model",
        "Tier",
        "Messages",
        "Input",
        "Output",
        "Cache write",
        "Cache read",
        "Cost",
    ];
    table(&titles, 2, rows)
}

fn tiers(record: &Record) -> String {
    let mut tiers: Vec<_> = record
        .by_tier
        .iter()
        .filter(|(_, cost)| *cost > Usd::ZERO)
        .collect();
    tiers.sort_by_key(|(_, cost)| Reverse(*cost));
    table(
        &["Tier", "Cost"],
        1,
        tiers
            .into_iter()
            .map(|&(tier, cost)| vec![tier.into(), dollars(cost)]),
    )
}

fn dollars(amount: Usd) -> String {
    format!("${:.6}", amount.dollars())
}

/// Columns after the first `labels` hold numbers.
fn table(titles: &[&str], labels: usize, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule: String = (0..titles.len())
        .map(|index| if index < labels { "---|" } else { "---:|" })
        .collect();
    let rows = rows.map(|cells| {
        let cells: Vec<_> = cells
            .iter()
            .map(|cell| printable(cell).replace('|', "\\|"))
            .collect();
        format!("\n| {} |", cells.join(" | "))
    });
    format!(
        "| {} |\n|{rule}{}",
        titles.join(" | "),
        String::from_iter(rows)
    )
}
