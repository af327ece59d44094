//! The tools for the plan and the sign-in.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::advice::Notice;
use cursor_usage::state::notices;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use serde_json::json;

use super::reply::Reply;
use super::{ToolCall, costs, figures, has_cursor, is_hooked};
use crate::analysis::answer::{Answer, failure_json};
use crate::cursor::credentials::SignIn;
use crate::cursor::credentials::browser::BrowserLogin;
use crate::refresh::plan::Freshness;
use crate::refresh::{account, login};
use crate::setup::updates;

/// How a login that went on in the background failed, until `get_usage` has said so.
static LOGIN_FAILURE: Mutex<Option<String>> = Mutex::new(None);

pub fn get_usage(call: &ToolCall) -> Result<Reply> {
    let env = &call.env;
    let with_raw = call.arguments.is_on("raw");
    let freshness = if with_raw || call.arguments.is_on("refresh") {
        Freshness::Now
    } else {
        Freshness::Recent
    };
    let answer = Answer::load(env, call.host, freshness)?;

    // With no hook there is no refresher, so the daily look for a release starts here.
    if updates::is_due(env, &answer.advised.settings) {
        let env = env.clone();
        let settings = answer.advised.settings.clone();
        std::thread::spawn(move || updates::check_if_due(&env, &settings));
    }
    let mut json = answer.to_json(env, notice(env, &answer.advised), with_raw);
    figures::shorten(&mut json, answer.advised.host());
    let login_failure = LOGIN_FAILURE.lock().ok().and_then(|mut last| last.take());
    Ok(match login_failure {
        Some(failure) => Reply::saying(failure, json),
        // It has its own `summary`, which the agent should not pay for twice.
        None => Reply::of(json),
    })
}

/// For a user with no hook. It is counted apart, so that looking takes no notice from a later hook.
fn notice(env: &Environment, situation: &Situation) -> Option<Notice> {
    if is_hooked(env, situation.host()) {
        return None;
    }
    Notice::first_unheard(situation, |key| notices::claim(env, &format!("mcp-{key}")))
}

pub fn usage_breakdown(call: &ToolCall) -> Result<Reply> {
    if !has_cursor(&call.env, call.host) {
        return costs::this_month_by_model(&call.env);
    }
    Ok(match account::breakdown(&call.env) {
        Ok(used) => {
            let sentence = match used.total().cost {
                Some(cost) => format!("{cost} consumed this cycle, included usage too."),
                None => "Cursor does not say what this cycle's calls cost.".into(),
            };
            Reply::saying(sentence, json!(used))
        }
        Err(error) => Reply::saying(format!("{error:#}"), failure_json(&error)),
    })
}

pub fn login(call: &ToolCall) -> Result<Reply> {
    let asked = call.arguments.get("timeoutSeconds").as_f64();
    let seconds = asked.unwrap_or(login::TIMEOUT_SECONDS as f64);
    let env = call.env.clone();
    let flow = BrowserLogin::begin(&env)?;
    let has_opened = flow.open(&env);
    let address = flow.address.clone();
    let finish = move || -> Result<Reply> {
        let token = flow.wait(Duration::from_secs_f64(seconds))?;
        let (message, current) = login::complete(&env, token)?;
        let env = env.later();
        let answer = Answer::of_cursor(&env, current);
        let sentence = format!("{message} {}", answer.summary());
        Ok(Reply::saying(sentence, answer.to_json(&env, None, false)))
    };
    if has_opened {
        return finish();
    }

    // The user cannot see the address until we reply, so the wait goes on in the background.
    std::thread::spawn(move || {
        let error = finish().err();
        if let Ok(mut last) = LOGIN_FAILURE.lock() {
            *last = error.map(|error| format!("The last login failed: {error:#}."));
        }
    });
    let sentence = format!(
        "No browser started. Ask the user to open {address} within {seconds} s, then call get_usage."
    );
    let json = json!({"ok": false, "pending": true, "url": address});
    Ok(Reply::saying(sentence, json))
}

pub fn logout(call: &ToolCall) -> Result<Reply> {
    let with_browser = call.arguments.is_on("forgetBrowser");
    if !has_cursor(&call.env, call.host) && !with_browser {
        let json = json!({"authSource": "none"});
        return Ok(Reply::saying("There is no stored login.", json));
    }
    let (message, remaining) = login::forget(&call.env, with_browser)?;
    let json = json!({"authSource": remaining.map_or("none", SignIn::key)});
    Ok(Reply::saying(message, json))
}
