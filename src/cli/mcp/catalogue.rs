//! The list of tools. Every chat pays for it, so it is written by hand, briefly, and with no
//! output schemas.

use anyhow::Result;
use cursor_usage::settings::Key;
use rmcp::model::ToolAnnotations;
use serde_json::{Map, json};

use super::arguments::Kind::{Flag, Number, Percent, Seconds, Text};
use super::arguments::{Parameter, optional, required};
use super::reply::Reply;
use super::{ToolCall, costs, plan, settings};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    listed: Parameters,
    /// Those that it also takes, and that are not worth their tokens in the list.
    unlisted: Parameters,
    is_read_only: bool,
    /// It is not listed for someone who uses only Claude Code.
    is_for_cursor: bool,
    pub run: Run,
}

/// In groups, so that tools can share some.
type Parameters = &'static [&'static [Parameter]];
type Run = fn(&ToolCall) -> Result<Reply>;

/// Those of the command line, except `--from`: an agent does not choose files for us to read.
const FILTERS: &[Parameter] = &[
    optional("when", Text),
    optional("since", Text),
    optional("until", Text),
    optional("project", Text),
    optional("branch", Text),
    optional("model", Text),
    optional("session", Text),
    optional("source", Text),
];
const RARE_FILTERS: &[Parameter] = &[optional("timezone", Text)];

pub static TOOLS: [Tool; 13] = [
    Tool::new("get_usage", "Usage and advice.", plan::get_usage)
        .taking(&[&[optional("refresh", Flag)]])
        .also_taking(&[&[optional("raw", Flag)]])
        .read_only(),
    Tool::new(
        "usage_breakdown",
        "Cursor cycle by model.",
        plan::usage_breakdown,
    )
    .read_only()
    .for_cursor(),
    Tool::new(
        "report",
        "Costs by day, model, project or chat, or why. Dates: 2026-12, 7d, window.",
        costs::report,
    )
    .taking(&[&[optional("by", Text), optional("why", Flag)], FILTERS])
    .also_taking(&[RARE_FILTERS])
    .read_only(),
    Tool::new("optimize", "What would save most.", costs::optimize)
        .also_taking(&[FILTERS, RARE_FILTERS])
        .read_only(),
    Tool::new(
        "set_budget",
        "Set or tighten, per chat, day, week or month.",
        settings::set_budget,
    )
    .taking(&[&[
        required("usd", Number),
        required("period", Text),
        optional("enforce", Flag),
    ]])
    .also_taking(&[&[optional("source", Text)]]),
    Tool::new("set_threshold", "Conserve from this percent.", |call| {
        settings::set(call, Key::Threshold)
    })
    .taking(&[&[required("activationThresholdPct", Percent)]]),
    Tool::new("set_verbose", "Usage footer.", |call| {
        settings::set(call, Key::Verbose)
    })
    .taking(&[&[required("verbose", Flag)]]),
    Tool::new("set_followup", "Closing question.", |call| {
        settings::set(call, Key::Followup)
    })
    .taking(&[&[required("followup", Flag)]]),
    Tool::new("status", "Sign-in and settings.", settings::status).read_only(),
    Tool::new("login", "Sign in to Cursor.", plan::login)
        .taking(&[&[optional("timeoutSeconds", Seconds)]])
        .for_cursor(),
    Tool::new("logout", "Forget the login.", plan::logout)
        .taking(&[&[optional("forgetBrowser", Flag)]])
        .for_cursor(),
    Tool::new("check_update", "Newest release.", settings::check_update).read_only(),
    Tool::new("dismiss_update", "Skip it.", settings::dismiss_update),
];

/// The tools as the host is told of them.
pub fn list(has_cursor: bool) -> Vec<rmcp::model::Tool> {
    let tools = TOOLS
        .iter()
        .filter(|tool| has_cursor || !tool.is_for_cursor);
    tools.map(Tool::listing).collect()
}

impl Tool {
    const fn new(name: &'static str, description: &'static str, run: Run) -> Self {
        Self {
            name,
            description,
            listed: &[],
            unlisted: &[],
            is_read_only: false,
            is_for_cursor: false,
            run,
        }
    }

    const fn taking(self, listed: Parameters) -> Self {
        Self { listed, ..self }
    }

    const fn also_taking(self, unlisted: Parameters) -> Self {
        Self { unlisted, ..self }
    }

    const fn read_only(mut self) -> Self {
        self.is_read_only = true;
        self
    }

    const fn for_cursor(mut self) -> Self {
        self.is_for_cursor = true;
        self
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        [self.listed, self.unlisted].concat().concat()
    }

    fn listing(&self) -> rmcp::model::Tool {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for parameter in self.listed.concat() {
            properties.insert(parameter.name.into(), parameter.kind.schema());
            if parameter.is_required {
                required.push(parameter.name);
            }
        }
        let mut schema = Map::new();
        schema.insert("type".into(), json!("object"));
        schema.insert("properties".into(), properties.into());
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        let tool = rmcp::model::Tool::new(self.name, self.description, schema);
        if self.is_read_only {
            tool.annotate(ToolAnnotations::new().read_only(true))
        } else {
            tool
        }
    }
}
