//! What `doctor` prints.

use cursor_usage::hosts::Event;
use cursor_usage::state::check_code;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::printable;

use super::terminal::{self, BAD, DIM, GOOD, WARN, labelled, wrap};
use crate::setup::doctor::{Check, Checks, Health};

const DETAIL_COLUMN: usize = 25;

pub fn checks(env: &Environment, checks: &Checks) -> String {
    let width = terminal::width(env);
    let closing = if !checks.are_healthy() {
        "Fix what is marked ✗, then run this again."
    } else if checks.has(Health::Warning) {
        "No problem found, but read the lines marked with \"!\"."
    } else {
        "No problem found. A hook that ran is no proof that the model saw its text: \
         `cursor-usage doctor --confirm` tests that."
    };
    let lines = checks.0.iter().map(|check| line(check, width));
    format!("{}\n{}", String::from_iter(lines), wrap(closing, 0, width))
}

fn line(check: &Check, width: usize) -> String {
    let (mark, style) = match check.health {
        Health::Ok => ("✓", GOOD),
        Health::Note => ("-", DIM),
        Health::Warning => ("!", WARN),
        Health::Problem => ("✗", BAD),
    };
    let row = labelled(&printable(&check.name), &check.detail, DETAIL_COLUMN, width);
    // The mark takes the place of the row's first space.
    format!("{style}{mark}{style:#}{}", &row[1..])
}

/// The codes that the hook is now sending, and how to ask for them.
pub fn confirmation(env: &Environment) -> String {
    let code = |event| check_code::current(env, event).unwrap_or_default();
    let text = format!(
        "Within {} minutes, start a new chat and ask: \"What check codes did cursor-usage give \
         you?\"\n\n\
         {} shows that text sent with a prompt arrives.\n\
         {} shows that text sent when a chat starts arrives.\n\n\
         One is enough. With neither, only the rule is guiding the agent: see the host's own log \
         of hooks, or add the MCP server with `cursor-usage install --mcp`.",
        check_code::MINUTES,
        code(Event::Prompt),
        code(Event::Start),
    );
    wrap(&text, 0, terminal::width(env))
}
