//! A Cursor session token, and the cookie made from it.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cursor_usage::sys::clock::{MINUTE, after};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

const COOKIE: &str = "WorkosCursorSessionToken";
const ID_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');

/// Cannot be printed or serialised by accident.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("<secret>")
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    pub secret: Secret,
    pub user_id: String,
    pub expires_at: Option<Timestamp>,
}

impl Token {
    /// Takes a bare token, `<id>::<token>`, or a whole Cookie header.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\u{feff}'));
        let value = cookie_value(text, COOKIE).unwrap_or(text);
        let value = percent_decode_str(value).decode_utf8().ok()?;
        let (given_id, secret) = value.rsplit_once("::").unwrap_or(("", &value));
        // It goes into a header, so it must hold nothing that could end one.
        let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.=".contains(&byte);
        if !secret.bytes().all(is_safe) {
            return None;
        }
        let claims = claims(secret).unwrap_or_default();
        let subject = claims["sub"].as_str().unwrap_or(given_id);
        if subject.is_empty() {
            return None;
        }
        let expiry = claims["exp"].as_f64();
        Some(Self {
            secret: Secret::new(secret),
            user_id: user_id(subject).into(),
            expires_at: expiry.and_then(|second| Timestamp::from_second(second as i64).ok()),
        })
    }

    /// A token in its last minute counts as expired.
    pub fn expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|at| at <= after(now, MINUTE))
    }

    pub fn cookie(&self) -> Secret {
        let id = utf8_percent_encode(&self.user_id, ID_ESCAPES);
        Secret(format!("{COOKIE}={id}%3A%3A{}", self.secret.expose()))
    }
}

/// `auth0|user_01` is `user_01`. Where the end is no such id, Cursor takes the whole subject.
fn user_id(subject: &str) -> &str {
    match subject.rsplit_once('|') {
        Some((_provider, id)) if id.starts_with("user_") => id,
        _ => subject,
    }
}

fn claims(jwt: &str) -> Option<Value> {
    let encoded = jwt.split('.').nth(1)?.trim_end_matches('=');
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()
}

pub fn cookie_value<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    let pairs = header.trim_start_matches("Cookie:").split(';');
    pairs
        .filter_map(|pair| pair.trim().split_once('='))
        .find(|(key, _)| *key == name)
        .map(|(_, value)| value)
}
