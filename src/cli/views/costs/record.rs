//! A session's record in cost-track's Markdown.

use std::cmp::Reverse;

use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;

use super::captions;
use crate::cost::prices::Prices;
use crate::refresh::tracking::Record;
use crate::refresh::tracking::storing::Tracked;

/// The smallest amount that six decimals show.
const SMALLEST_SHOWN: Usd = Usd::from_nanos(1000);

pub fn render(env: &Environment, prices: &Prices, tracked: &Tracked) -> String {
    let record = &tracked.record;
    let id = record.session_id.as_deref().unwrap_or("unknown");
    let mut sections = vec![
        printable(&format!("# cost-track — session {id:.8}")).into_owned(),
        overview(tracked),
        "## Per-model breakdown".into(),
        models(record),
        "## Per-tier breakdown".into(),
        tiers(record),
    ];
    for note in notes(env, prices, record) {
        sections.push(printable(&note).into_owned());
    }
    sections.join("\n\n")
}

fn notes(env: &Environment, prices: &Prices, record: &Record) -> Vec<String> {
    let mut notes = captions::notes(env, prices, &record.unpriced_models, record.skipped.lines);
    if !record.estimated_models.is_empty() {
        let models = record.estimated_models.join(", ");
        notes.push(format!(
            "The cost of {models} is an estimate, at the newest price of its family."
        ));
    }
    if difference_from_host(record).is_some() {
        notes.push(
            "Claude Code's total dates from the end of its last run. It includes calls that leave \
             no line in the transcript and, in a fork, the parent's cost."
                .into(),
        );
    }
    notes
}

fn overview(tracked: &Tracked) -> String {
    let record = &tracked.record;
    let known = |value: &Option<String>| value.clone().unwrap_or_else(|| "unknown".into());
    let mut total = format!("**{}**", dollars(record.total));
    if !record.unpriced_models.is_empty() {
        total += " + unpriced";
    }
    let mut table = Table::new(&["Metric", "Value"], &[]);
    let mut add = |name: &str, value: String| table.add(&[name.into(), value]);
    add("Session ID", code(&known(&record.session_id)));
    add("Project", code(&known(&record.cwd)));
    add("First message", known(&record.started_at));
    add("Last message", known(&record.ended_at));
    add("Assistant messages", record.message_count.to_string());
    add("**Total cost**", total);
    if let Some(theirs) = record.host_total {
        let difference = difference_from_host(record).unwrap_or_else(|| "the same".into());
        add(
            "Claude Code's own total",
            format!("{} ({difference})", dollars(theirs)),
        );
    }
    add("Persisted", persisted(tracked));
    if !tracked.stored_in.is_empty() {
        add("Stored in", tracked.stored_in.join(", "));
    }
    table.text
}

fn persisted(tracked: &Tracked) -> String {
    let mut reasons = Vec::from_iter(tracked.failures.iter().map(|error| format!("{error:#}")));
    if tracked.dry_run {
        reasons.push("dry-run".into());
    }
    if !reasons.is_empty() {
        format!("**FAILED** ({})", reasons.join("; "))
    } else if tracked.is_left_to_the_hook {
        "Left to the hook, when this turn ends".into()
    } else {
        format!("`{}`", tracked.address)
    }
}

/// How Claude Code's total differs from ours, if it does by enough to show.
fn difference_from_host(record: &Record) -> Option<String> {
    let theirs = record.host_total?;
    let size = theirs.max(record.total) - theirs.min(record.total);
    if size < SMALLEST_SHOWN {
        return None;
    }
    let direction = if theirs > record.total {
        "more"
    } else {
        "less"
    };
    Some(format!("{} {direction}", dollars(size)))
}

fn models(record: &Record) -> String {
    let mut table = Table::new(
        &["Model", "Tier"],
        &[
            "Messages",
            "Input",
            "Output",
            "Cache write",
            "Cache read",
            "Cost",
        ],
    );
    for (id, model) in &record.by_model {
        let mut cells = vec![code(id), model.tier.into(), model.messages.to_string()];
        cells.extend(model.tokens.counts().map(|count| count.to_string()));
        cells.push(match model.cost_usd {
            Usd::ZERO if model.unpriced => "unpriced".into(),
            cost if model.unpriced => dollars(cost) + " + unpriced",
            cost => dollars(cost),
        });
        table.add(&cells);
    }
    table.text
}

fn tiers(record: &Record) -> String {
    let mut tiers = record.by_tier.to_vec();
    tiers.retain(|(_, cost)| *cost > Usd::ZERO);
    tiers.sort_by_key(|(_, cost)| Reverse(*cost));
    let mut table = Table::new(&["Tier"], &["Cost"]);
    for (tier, cost) in tiers {
        table.add(&[tier.into(), dollars(cost)]);
    }
    table.text
}

fn dollars(amount: Usd) -> String {
    format!("${:.6}", amount.dollars())
}

fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

/// A Markdown table.
struct Table {
    text: String,
}

impl Table {
    /// The columns of numbers come last, and are aligned to the right.
    fn new(of_words: &[&str], of_numbers: &[&str]) -> Self {
        let titles = [of_words, of_numbers].concat().join(" | ");
        let rule = "---|".repeat(of_words.len()) + &"---:|".repeat(of_numbers.len());
        Self {
            text: format!("| {titles} |\n|{rule}"),
        }
    }

    fn add(&mut self, cells: &[String]) {
        let cells = cells.iter().map(|cell| printable(cell).replace('|', "\\|"));
        self.text += &format!("\n| {} |", Vec::from_iter(cells).join(" | "));
    }
}
