//! `why` in a terminal: a period or one chat, then its causes, then the best suggestion.

mod chart;
mod chat;
mod commands;
mod period;
mod shares;

use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::text::printable;

use super::costs::words;
use super::terminal::{self, ACCENT, BOLD, DIM, styled, wrap};
use crate::analysis::history::History;
use crate::analysis::optimize::Spent;
use crate::analysis::why::{CauseKind, Explanation, Why};

/// A cause below this percent of the cost is left to the JSON.
const NOTABLE_PCT: f64 = 2.0;

/// What every part of the screen draws from.
struct Screen<'a> {
    env: &'a Environment,
    history: &'a History,
    why: &'a Why,
    width: usize,
}

pub fn render(env: &Environment, history: &History, why: &Why) -> String {
    let screen = Screen {
        env,
        history,
        why,
        width: terminal::width(env).min(100),
    };
    let mut parts = Vec::new();
    for source in &why.sources {
        parts.extend(match &source.story {
            Some(story) => screen.chat(source, story),
            None => screen.period(source),
        });
        parts.push(screen.causes(source));
    }
    if why.sources.is_empty() {
        let period = words::period(env, history);
        let text = format!(
            "There are no calls for {period}. `cursor-usage report` shows the days that have some."
        );
        parts.push(wrap(&text, 0, screen.width));
    }
    parts.extend(screen.together());
    parts.push(screen.next_steps());
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

impl Screen<'_> {
    fn causes(&self, source: &Explanation) -> String {
        let Some(total) = source.spent.cost_usd else {
            let text = "None of these calls has a cost, so no cause can be priced.";
            return wrap(text, 0, self.width);
        };
        let causes = source.causes.iter();
        let causes = Vec::from_iter(causes.filter(|c| c.cost_usd.percent_of(total) >= NOTABLE_PCT));
        let mut text = match causes.len() {
            0 => wrap("No one habit stands out as a cause.", 0, self.width),
            1 => styled(BOLD, "Cause"),
            _ => {
                format!("{BOLD}Causes{BOLD:#} {DIM}(they overlap, so do not add them up){DIM:#}\n")
            }
        };
        let amount_width = causes.first().map_or(0, |c| c.cost_usd.to_string().len());
        let column = amount_width + 4;
        for cause in causes {
            let what = wrap(&cause.detail, column, self.width);
            text += &format!("  {:>amount_width$}  {}", cause.cost_usd, what.trim_start());
            let remedy = remedy(cause.cause, source.source);
            text += &styled(DIM, &wrap(remedy, column, self.width));
        }
        if let Some(note) = words::unpriced_note(&source.spent) {
            text += &wrap(&note, 0, self.width);
        }
        text
    }

    /// The sum of the hosts, if there are several.
    fn together(&self) -> Option<String> {
        if self.why.sources.len() < 2 {
            return None;
        }
        let mut total = Spent::default();
        for source in &self.why.sources {
            total += source.spent;
        }
        let line = format!("Together: {}", words::cost(&total));
        Some(terminal::heading(&line, self.width))
    }

    fn next_steps(&self) -> String {
        let mut parts = Vec::new();
        if let Some(id) = self.most_expensive_chat() {
            parts.push(self.hint(
                "Look into the top chat",
                commands::why(self.env, self.history, &id),
            ));
        }
        if let Some(suggestion) = &self.why.suggestion {
            let command = commands::optimize(self.env, self.history, suggestion.scope);
            let sentence = wrap(&suggestion.sentence(), 0, self.width);
            parts.push(sentence + &self.hint("See how, and what it costs you", command));
        }
        parts.join("\n")
    }

    /// A command is never broken across lines, so that it can be copied.
    fn hint(&self, label: &str, command: String) -> String {
        let fits = label.len() + 2 + terminal::visible_width(&command) <= self.width;
        let gap = if fits { " " } else { "\n  " };
        format!("{label}:{gap}{ACCENT}{}{ACCENT:#}\n", printable(&command))
    }
}

/// What the user can do about it.
fn remedy(cause: CauseKind, source: Host) -> &'static str {
    match cause {
        CauseKind::LongContext => "Use /clear between tasks, or /compact within one.",
        CauseKind::LongChats => "Open a new chat when the task changes.",
        CauseKind::CacheRewrites => {
            "Compact before a break. Within a chat, keep the same model and tools."
        }
        CauseKind::Subagents => "Ask for fewer, or give them a cheaper model.",
        CauseKind::Model => match source {
            Host::Claude => "Keep it for hard tasks, and switch back with /model.",
            Host::Cursor => "Keep it for hard tasks, and pick Auto for the rest.",
        },
        CauseKind::MaxMode => "Keep it for work that needs the larger context.",
        CauseKind::FastMode => "Switch it off with /fast when you are not waiting.",
    }
}
