//! What each tool does. Arguments have been checked against the catalogue.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use cursor_usage::hosts::Host;
use cursor_usage::settings::Key;
use cursor_usage::sys::environment::Environment;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::analysis::answer::{Answer, failure_json};
use crate::analysis::budgets::Budgets;
use crate::analysis::reports::{self, Grouping, History, Query};
use crate::analysis::status::Status;
use crate::cursor::credentials::Source;
use crate::cursor::credentials::browser::BrowserLogin;
use crate::refresh::plan::{self, Freshness};
use crate::refresh::{account, login};
use crate::setup::updates;
use crate::sys::settings;
use cursor_usage::advice::Notice;
use cursor_usage::state::account::Account;
use cursor_usage::state::load;
use cursor_usage::state::notices;

/// The agent pays for every row on each later step.
const REPORT_ROWS: usize = 15;

/// How a login that went on in the background failed, until `get_usage` has said so.
static LOGIN_FAILURE: Mutex<Option<String>> = Mutex::new(None);

pub struct Call {
    pub env: Environment,
    pub host: Host,
    pub arguments: Value,
}

pub struct Reply {
    pub prose: Option<String>,
    pub json: Value,
}

fn reply(prose: impl Into<String>, json: Value) -> Result<Reply> {
    Ok(Reply {
        prose: Some(prose.into()),
        json,
    })
}

pub fn get_usage(
    Call {
        env,
        host,
        arguments,
    }: &Call,
) -> Result<Reply> {
    let raw = arguments["raw"] == true;
    let current = plan::current(
        env,
        if raw || arguments["refresh"] == true {
            Freshness::Now
        } else {
            Freshness::Recent
        },
    )?;
    let situation = &current.situation(env);
    // With no hook there is no refresher, so the daily look for a release starts here.
    if updates::is_due(env, &situation.settings) {
        let (env, settings) = (env.clone(), situation.settings.clone());
        std::thread::spawn(move || updates::check_if_due(&env, &settings));
    }
    let mut answer = Answer::new(
        env,
        situation,
        (*host == Host::Cursor)
            .then(|| Notice::first_unheard(situation, |key| notices::claim(env, key)))
            .flatten(),
    );
    if *host == Host::Claude {
        answer.advise_as(Answer::new(
            env,
            &load::situation(
                env,
                situation.settings.clone(),
                &Account::in_force(env, *host),
                "",
            ),
            None,
        ));
    }
    let login_failure = LOGIN_FAILURE.lock().ok().and_then(|mut last| last.take());
    reply(
        login_failure.unwrap_or_else(|| answer.usage.summary()),
        answer.to_json(&current, raw),
    )
}

pub fn usage_breakdown(Call { env, .. }: &Call) -> Result<Reply> {
    match account::breakdown(env) {
        Ok(used) => reply(
            format!(
                "{} consumed this cycle, included usage too.",
                used.total_cost_dollars
            ),
            json!(used),
        ),
        Err(error) => reply(format!("{error:#}"), failure_json(&error)),
    }
}

/// Only reads: an agent must not be able to lift the budget that restrains it.
pub fn report(Call { env, arguments, .. }: &Call) -> Result<Reply> {
    let word = |name: &str| arguments[name].as_str().unwrap_or_default();
    let day = |name: &str| {
        arguments[name]
            .as_str()
            .map(reports::day)
            .transpose()
            .map_err(|help| anyhow!("{name}: {help}"))
    };
    let (by, source) = (
        Grouping::from_str(word("by"), true).unwrap_or_default(),
        word("source").parse().ok(),
    );
    let query = Query {
        source,
        since: day("since")?,
        until: day("until")?,
        zone: TimeZone::system(),
    };
    let history = History::load(env, query, &mut |_, _| {})?;
    let report = history.report(by);
    let left_out = report.rows.len().saturating_sub(REPORT_ROWS);
    // The latest periods, or the dearest of anything else.
    let rows = report
        .rows
        .iter()
        .skip(if by.is_period() { left_out } else { 0 })
        .take(REPORT_ROWS);
    let brief = |mut full: Value| {
        let kept = [
            "key",
            "source",
            "project",
            "cost_usd",
            "on_demand_usd",
            "unpriced_models",
        ];
        let wanted =
            |name: &String, value: &mut Value| kept.contains(&name.as_str()) && *value != json!([]);
        full.as_object_mut()
            .into_iter()
            .for_each(|members| members.retain(wanted));
        full
    };
    let budgets = Budgets::check(env, None, &mut |_, _| {})?.to_json();
    let json = json!({
        "rows": Vec::from_iter(rows.map(|row| brief(json!(row)))),
        "rows_left_out": left_out,
        "totals": brief(json!(report.totals)),
        "basis": report.basis,
        "warnings": report.skipped.warnings,
        "level": budgets["level"],
        "budgets": budgets["budgets"],
    });
    Ok(Reply { prose: None, json })
}

pub fn set(Call { env, arguments, .. }: &Call, key: Key) -> Result<Reply> {
    let choice = key
        .parse(&arguments[key.stored_name()].to_string())
        .map_err(anyhow::Error::msg)?;
    let saved = settings::save(env, key, Some(choice))?;
    let json = json!({key.stored_name(): choice.to_json(), "effective": saved.effective.to_json(), "overridden": saved.overridden});
    reply(saved.message, json)
}

pub fn status(Call { env, .. }: &Call) -> Result<Reply> {
    Ok(Reply {
        prose: None,
        json: Status::new(env)?.to_json(),
    })
}

pub fn login(Call { env, arguments, .. }: &Call) -> Result<Reply> {
    let seconds = arguments["timeoutSeconds"]
        .as_f64()
        .unwrap_or(login::DEFAULT_PATIENCE_SECONDS as f64);
    let (flow, env) = (BrowserLogin::begin(env)?, env.clone());
    let (opened, address) = (flow.open(&env), flow.address.clone());
    let finish = move || -> Result<Reply> {
        let (message, current) =
            login::complete(&env, flow.wait(Duration::from_secs_f64(seconds))?)?;
        let answer = Answer::new(&env.later(), &current.situation(&env), None);
        reply(
            format!("{message} {}", answer.usage.summary()),
            answer.to_json(&current, false),
        )
    };
    if opened {
        return finish();
    }
    std::thread::spawn(move || {
        let failure = finish()
            .err()
            .map(|error| format!("The last login failed: {error:#}."));
        _ = LOGIN_FAILURE.lock().map(|mut last| *last = failure);
    });
    let prose = format!(
        "No browser started. Ask the user to open {address} within {seconds} s, then call get_usage."
    );
    reply(prose, json!({"ok": false, "pending": true, "url": address}))
}

pub fn logout(Call { env, arguments, .. }: &Call) -> Result<Reply> {
    let (message, remaining) = login::forget(env, arguments["forgetBrowser"] == true)?;
    reply(
        message,
        json!({"authSource": remaining.map_or("none", Source::key)}),
    )
}

pub fn check_update(Call { env, .. }: &Call) -> Result<Reply> {
    let finding = updates::check(env);
    reply(finding.describe(), finding.to_json())
}

pub fn dismiss_update(Call { env, .. }: &Call) -> Result<Reply> {
    let (message, version) = updates::dismiss(env)?;
    reply(message, json!({"dismissed": version}))
}
