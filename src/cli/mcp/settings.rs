//! The tools for settings, budgets and updates.

use anyhow::{Context, Result};
use cursor_usage::settings::Key;
use cursor_usage::units::typed;
use serde_json::json;

use super::ToolCall;
use super::reply::Reply;
use crate::analysis::budgets::Budgets;
use crate::analysis::status::Status;
use crate::refresh::spend::{self, Wanted};
use crate::setup::install::{self, Target};
use crate::setup::updates;
use crate::sys::settings;
use crate::sys::settings::budgets::Loosening;

pub fn set(call: &ToolCall, key: Key) -> Result<Reply> {
    let given = call.arguments.get(key.stored_name()).to_string();
    let choice = key.parse(&given).map_err(anyhow::Error::msg)?;
    let saved = settings::save(&call.env, key, Some(choice))?;
    let json = json!({
        key.stored_name(): choice.to_json(),
        "effective": saved.effective.to_json(),
        "overridden": saved.overridden,
    });
    Ok(Reply::saying(saved.message, json))
}

/// An agent must not be able to lift the budget that restrains it, so a higher amount is refused.
pub fn set_budget(call: &ToolCall) -> Result<Reply> {
    let ToolCall { env, arguments, .. } = call;
    let period = arguments.parse("period").ok().flatten();
    let wanted = Wanted {
        source: arguments.parse("source")?,
        period: period.context("period must be chat, day, week, month or cycle")?,
        usd: typed::dollars(&arguments.get("usd").to_string()).map_err(anyhow::Error::msg)?,
        enforce: arguments.is_on("enforce"),
    };
    let new = wanted.budgets(env)?;
    spend::set_budgets(env, &new, Loosening::Refused, &mut |_, _| {})?;

    let mut sentence =
        String::from("Saved. Only the user can raise it, clear it or end its enforcement.");
    if let Err(error) = install::follow_budgets(env) {
        sentence += &format!(" The hook's entries are not up to date: {error:#}.");
    }
    for budget in &new {
        let target = Target::user(env, budget.source);
        if !install::is_installed(&target) {
            let command = target.install_command();
            sentence += &format!(" It acts only after the user runs `{command}`.");
        }
    }
    let budgets = Budgets::check(env, None, &mut |_, _| {})?;
    Ok(Reply::saying(sentence, budgets.to_json()))
}

pub fn status(call: &ToolCall) -> Result<Reply> {
    Ok(Reply::of(Status::new(&call.env, call.host)?.to_json()))
}

pub fn check_update(call: &ToolCall) -> Result<Reply> {
    let finding = updates::check(&call.env);
    Ok(Reply::saying(finding.describe(), finding.to_json()))
}

pub fn dismiss_update(call: &ToolCall) -> Result<Reply> {
    let (message, version) = updates::dismiss(&call.env)?;
    Ok(Reply::saying(message, json!({"dismissed": version})))
}
