//! The tools and their arguments. Every chat pays for this list, so it is written by hand, briefly,
//! and with no output schemas.

use anyhow::{Result, bail, ensure};
use cursor_usage::settings::Key;
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

use self::Kind::{Flag, Percent, Seconds, Text, Word};
use super::tools::{self, Call, Reply};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    effect: Effect,
    arguments: &'static [(&'static str, Kind)],
    pub run: fn(&Call) -> Result<Reply>,
}

#[derive(PartialEq)]
enum Effect {
    Reads,
    /// Its one argument is required.
    Sets,
    Acts,
}

enum Kind {
    Flag,
    Percent,
    Seconds,
    Text,
    Word(&'static [&'static str]),
}

pub static TOOLS: [Tool; 11] = [
    Tool {
        name: "get_usage",
        description: "Plan usage, pace and advice on how to work.",
        effect: Effect::Reads,
        arguments: &[("refresh", Flag), ("raw", Flag)],
        run: tools::get_usage,
    },
    Tool {
        name: "usage_breakdown",
        description: "This Cursor cycle's cost by model.",
        effect: Effect::Reads,
        arguments: &[],
        run: tools::usage_breakdown,
    },
    Tool {
        name: "report",
        description: "Cost history and budgets. Days are YYYY-MM-DD.",
        effect: Effect::Reads,
        arguments: &[
            (
                "by",
                Word(&["day", "week", "month", "model", "project", "session"]),
            ),
            ("source", Word(&["cursor", "claude"])),
            ("since", Text),
            ("until", Text),
        ],
        run: tools::report,
    },
    Tool {
        name: "set_threshold",
        description: "Conserve from this percent on.",
        effect: Effect::Sets,
        arguments: &[("activationThresholdPct", Percent)],
        run: |call| tools::set(call, Key::Threshold),
    },
    Tool {
        name: "set_verbose",
        description: "Turn the usage footer on or off.",
        effect: Effect::Sets,
        arguments: &[("verbose", Flag)],
        run: |call| tools::set(call, Key::Verbose),
    },
    Tool {
        name: "set_followup",
        description: "Turn the closing question on or off.",
        effect: Effect::Sets,
        arguments: &[("followup", Flag)],
        run: |call| tools::set(call, Key::Followup),
    },
    Tool {
        name: "status",
        description: "Sign-in source and settings.",
        effect: Effect::Reads,
        arguments: &[],
        run: tools::status,
    },
    Tool {
        name: "login",
        description: "Sign in to Cursor in the user's browser.",
        effect: Effect::Acts,
        arguments: &[("timeoutSeconds", Seconds)],
        run: tools::login,
    },
    Tool {
        name: "logout",
        description: "Delete the stored login.",
        effect: Effect::Acts,
        arguments: &[("forgetBrowser", Flag)],
        run: tools::logout,
    },
    Tool {
        name: "check_update",
        description: "Look for a newer release.",
        effect: Effect::Reads,
        arguments: &[],
        run: tools::check_update,
    },
    Tool {
        name: "dismiss_update",
        description: "Skip the offered release.",
        effect: Effect::Acts,
        arguments: &[],
        run: tools::dismiss_update,
    },
];

impl Tool {
    pub fn listing(&self) -> rmcp::model::Tool {
        let properties: Map<_, _> = self
            .arguments
            .iter()
            .map(|(name, kind)| ((*name).into(), kind.schema()))
            .collect();
        let mut schema = Map::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), properties.into()),
        ]);
        if self.effect == Effect::Sets {
            schema.insert("required".into(), json!([self.arguments[0].0]));
        }
        let tool = rmcp::model::Tool::new(self.name, self.description, schema);
        if self.effect == Effect::Reads {
            tool.annotate(ToolAnnotations::new().read_only(true))
        } else {
            tool
        }
    }

    /// Unknown arguments pass: some clients add a dummy one to a tool that takes none.
    pub fn check(&self, arguments: &Value) -> Result<()> {
        for (name, kind) in self.arguments {
            match &arguments[name] {
                Value::Null if self.effect == Effect::Sets => bail!("{name} is required"),
                Value::Null => {}
                value => ensure!(kind.admits(value), "{name} must match {}", kind.schema()),
            }
        }
        Ok(())
    }
}

impl Kind {
    fn schema(&self) -> Value {
        match self {
            Flag => json!({"type": "boolean"}),
            Percent => json!({"type": "number", "minimum": 0, "maximum": 100}),
            Seconds => json!({"type": "integer", "minimum": 30, "maximum": 600}),
            Text => json!({"type": "string"}),
            Word(words) => json!({"type": "string", "enum": words}),
        }
    }

    fn admits(&self, value: &Value) -> bool {
        match self {
            Flag => value.is_boolean(),
            Percent => value
                .as_f64()
                .is_some_and(|pct| (0.0..=100.0).contains(&pct)),
            Seconds => value
                .as_f64()
                .is_some_and(|s| s.fract() == 0.0 && (30.0..=600.0).contains(&s)),
            Text => value.is_string(),
            Word(words) => words.iter().any(|word| value == word),
        }
    }
}
