//! What the hosts' payloads mean.

use cursor_usage::state::claude::{Limit, Limits};
use cursor_usage::sys::clock::{DAY, HOUR, after};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::jsonc;
use cursor_usage::units::period::Period;
use cursor_usage::units::typed;
use jiff::Timestamp;
use serde_json::Value;

use crate::payload::Payload;

impl Payload {
    pub fn workspace<'a>(&'a self, env: &'a Environment) -> Option<&'a str> {
        match self.get("workspace_roots") {
            // On Windows, Cursor writes a root as in a URL: /c:/code/shop.
            Value::Array(roots) => roots.first()?.as_str().map(|root| match root.as_bytes() {
                [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => &root[1..],
                _ => root,
            }),
            // Claude Code's `cwd` follows the shell into subfolders.
            _ => env.variable("CLAUDE_PROJECT_DIR").or(self.text("cwd")),
        }
    }

    /// `None` where the event does not show it. A model's name is no sign: some end in `-max` anyway.
    pub fn max_mode(&self) -> Option<bool> {
        let turns_it_on = |parameter: &Value| {
            let id = parameter["id"].as_str().unwrap_or_default();
            let value = jsonc::text(&parameter["value"]).unwrap_or_default();
            ["max_mode", "max"]
                .iter()
                .any(|name| jsonc::same_name(id, name))
                && typed::switch(&value) == Ok(true)
        };
        let listed = self
            .get("model_params")
            .as_array()
            .map(|all| all.iter().any(turns_it_on));
        self.get("max_mode").as_bool().or(listed)
    }

    pub fn limits(&self) -> Limits {
        let limit = |name: &str, seconds: i64| {
            let window = &self.get("rate_limits")[name];
            let end = Timestamp::from_second(window["resets_at"].as_f64()? as i64).ok()?;
            let used_pct = window["used_percentage"]
                .as_f64()
                .filter(|pct| *pct >= 0.0)?;
            Some(Limit {
                used_pct,
                period: Period::new(after(end, -seconds), end)?,
            })
        };
        Limits {
            five_hour: limit("five_hour", 5 * HOUR),
            seven_day: limit("seven_day", 7 * DAY),
        }
    }
}
