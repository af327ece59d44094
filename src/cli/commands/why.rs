use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::builder::NonEmptyStringValueParser as NotEmpty;
use cursor_usage::sys::environment::Environment;

use super::filters::{self, Filters};
use crate::analysis::history::Query;
use crate::analysis::why;
use crate::sys::usage_error::UsageError;
use crate::sys::when::When;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage why yesterday   The day beside the usual, with its chats and causes
  cursor-usage why window      What used up Claude's 5-hour window
  cursor-usage why 6513270e    One chat: its chart, turns, compactions and pauses";

/// Explain what made a period or a chat expensive
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Why {
    /// A period, such as yesterday, 7d, 2026-12, cycle or window, or the start of a chat's id
    /// [default: today]
    #[arg(value_name = "WHEN|CHAT", value_parser = NotEmpty::new())]
    subject: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

impl Why {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let query = match self.subject {
            None => self.filters.query(None)?,
            Some(subject) => query_about(subject, self.filters)?,
        };
        let history = filters::load(env, why::with_defaults(env, query))?;
        let mut why = why::explain(env, &history)?;
        if self.json {
            why.read_titles(env, &history, usize::MAX);
            terminal::print_json(&why)?;
        } else {
            terminal::print(&views::why::render(env, &history, &why))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn query_about(subject: String, filters: Filters) -> Result<Query> {
    match subject.parse::<When>() {
        Ok(when) if !is_short_id(&subject) => return filters.query(Some(when)),
        Err(forms) if is_meant_as_period(&subject) => {
            bail!(UsageError(format!("{subject} is no period; {forms}")))
        }
        _ => {}
    }
    let query = filters.query(None)?;
    if query.chat.is_some() {
        let message = format!("give either {subject} or --session, not both");
        bail!(UsageError(message));
    }
    Ok(Query {
        chat: Some(subject),
        ..query
    })
}

/// Tables show eight characters of an id. A few of those, such as `0000012d`, read as days too.
fn is_short_id(text: &str) -> bool {
    text.len() == 8 && text.ends_with(['d', 'D'])
}

/// Whether a text that is no period looks more like a mistyped one than like a chat's id.
fn is_meant_as_period(text: &str) -> bool {
    let text = text.to_lowercase();
    let words = ["day", "week", "month", "year", "hour"];
    let is_date = matches!(text.find(['-', '/', '.']), Some(1..=4))
        && text.starts_with(|c: char| c.is_ascii_digit());
    is_date || words.iter().any(|word| text.ends_with(word))
}
