//! The login that we keep ourselves, and the cookie that cursor-usage-optimizer kept.
//!
//! The login is apart from `store.json`, so that the hook never reads it and settings are safe to
//! share.

use anyhow::{Context, Result};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};
use cursor_usage::sys::jsonc;
use cursor_usage::sys::paths::OwnFile;
use serde_json::{Map, Value, json};

use super::token::{Token, cookie_value};
use super::{Credential, SignIn};
use crate::sys::fields;
use crate::sys::settings::store;

const OLD_KEYS: [&str; 3] = ["cookieHeader", "capturedAt", "endpoints"];

pub fn save(env: &Environment, token: &Token) -> Result<()> {
    let login = json!({
        "accessToken": token.secret.expose(),
        "userId": token.user_id,
        "capturedAt": env.now,
    });
    let text = format!("{login:#}\n");
    files::replace(&env.file(OwnFile::Login), text.as_bytes(), Kind::Private)
}

pub fn load(env: &Environment) -> Result<Option<Credential>> {
    let path = env.file(OwnFile::Login);
    let login = Value::Object(jsonc::read_object(&path)?);
    let Some(secret) = login["accessToken"].as_str() else {
        return Ok(None);
    };
    let user_id = login["userId"].as_str().unwrap_or_default();
    let token = Token::parse(&format!("{user_id}::{secret}")).with_context(|| {
        let path = path.display();
        format!("{path} holds no usable token; run `cursor-usage login`")
    })?;
    Ok(Some(Credential {
        captured_at: fields::time(&login["capturedAt"]),
        ..Credential::new(SignIn::Login, token)
    }))
}

/// The cookie that cursor-usage-optimizer left in `store.json`.
pub fn old_cookie(store: &Map<String, Value>) -> Option<Credential> {
    let header = store.get("cookieHeader")?.as_str()?;
    let team_in_cookie = cookie_value(header, "team_id").and_then(|id| id.parse().ok());
    Some(Credential {
        team_id: team_in_cookie.or_else(|| team_in_requests(store.get("endpoints")?)),
        captured_at: store.get("capturedAt").and_then(fields::time),
        ..Credential::new(SignIn::Login, Token::parse(header)?)
    })
}

/// The number after `teamId`, in the requests that it recorded.
fn team_in_requests(endpoints: &Value) -> Option<u64> {
    let mut texts = fields::list(endpoints)
        .iter()
        .flat_map(|endpoint| [&endpoint["url"], &endpoint["postData"]]);
    texts.find_map(|text| {
        let (_, rest) = text.as_str()?.split_once("teamId")?;
        let rest = rest.trim_start_matches(['"', ':', '=', ' ']);
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok()
    })
}

/// Deletes both, and says whether there was either.
pub fn forget(env: &Environment) -> Result<bool> {
    let had_cookie = store::edit(env, |store| {
        let had_cookie = store.get("cookieHeader").is_some();
        OLD_KEYS.into_iter().for_each(|key| store.remove(key));
        Ok(had_cookie)
    })?;
    Ok(files::remove(&env.file(OwnFile::Login))? || had_cookie)
}
