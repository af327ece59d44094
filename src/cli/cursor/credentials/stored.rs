//! The login that we keep ourselves, and the cookie that cursor-usage-optimizer kept.
//!
//! The login is apart from `store.json`, so that the hook never reads it and settings are safe to
//! share.

use anyhow::{Context, Result};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};
use cursor_usage::sys::jsonc;
use serde_json::{Map, Value, json};

use super::token::{Token, cookie_value};
use super::{Credential, SignIn};
use crate::sys::fields;
use crate::sys::settings::store;
use cursor_usage::sys::paths::OwnFile;

const OLD_KEYS: [&str; 3] = ["cookieHeader", "capturedAt", "endpoints"];

pub fn save(env: &Environment, token: &Token) -> Result<()> {
    let login = json!({"accessToken": token.secret.expose(), "userId": token.user_id, "capturedAt": env.now});
    files::replace(
        &env.file(OwnFile::Login),
        format!("{login:#}\n").as_bytes(),
        Kind::Private,
    )
}

pub fn load(env: &Environment) -> Result<Option<Credential>> {
    let path = env.file(OwnFile::Login);
    let login = Value::Object(jsonc::read_object(&path)?);
    let Some(secret) = login["accessToken"].as_str() else {
        return Ok(None);
    };
    let token = Token::parse(&format!(
        "{}::{secret}",
        login["userId"].as_str().unwrap_or_default()
    ))
    .with_context(|| {
        format!(
            "{} holds no usable token; run `cursor-usage login`",
            path.display()
        )
    })?;
    Ok(Some(Credential {
        captured_at: fields::time(&login["capturedAt"]),
        ..Credential::new(SignIn::Login, token)
    }))
}

pub fn old_cookie(store: &Map<String, Value>) -> Option<Credential> {
    let header = store.get("cookieHeader")?.as_str()?;
    let endpoints = store
        .get("endpoints")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let mut requests = endpoints.flat_map(|endpoint| [&endpoint["url"], &endpoint["postData"]]);
    let in_requests = requests.find_map(|request| {
        let (_, rest) = request.as_str()?.split_once("teamId")?;
        let digits = rest.trim_start_matches(['"', ':', '=', ' ']);
        digits
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    });
    Some(Credential {
        team_id: cookie_value(header, "team_id")
            .and_then(|id| id.parse().ok())
            .or(in_requests),
        captured_at: store.get("capturedAt").and_then(fields::time),
        ..Credential::new(SignIn::Login, Token::parse(header)?)
    })
}

/// Says whether there was anything to forget.
pub fn forget(env: &Environment) -> Result<bool> {
    let had_cookie = store::edit(env, |store| {
        let had_cookie = store.get("cookieHeader").is_some();
        OLD_KEYS.into_iter().for_each(|key| store.remove(key));
        Ok(had_cookie)
    })?;
    Ok(files::remove(&env.file(OwnFile::Login))? || had_cookie)
}
