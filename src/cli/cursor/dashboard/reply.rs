//! What a reply means. No message quotes a reply, because it could repeat a credential.

use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::sys::clock::DAY;
use jiff::Timestamp;
use jiff::fmt::rfc2822;
use serde_json::Value;
use ureq::Body;
use ureq::http::Response;

use super::{TIME_LIMIT, outage, unknown_shape};
use crate::sys::http;

/// The JSON object in a reply, or why there is none.
pub fn read(outcome: Result<Response<Body>, ureq::Error>) -> Result<Value, Failure> {
    let mut response = outcome.map_err(no_reply)?;
    let body = http::body(&mut response, http::REPLY_LIMIT).map_err(no_reply)?;
    let status = response.status().as_u16();
    judge(status, &body).map_err(|failure| {
        let retry_after = response.headers().get("retry-after");
        Failure {
            status: Some(status),
            retry_after_seconds: retry_after
                .and_then(|value| seconds_to_wait(value.to_str().ok()?)),
            ..failure
        }
    })
}

fn judge(status: u16, body: &[u8]) -> Result<Value, Failure> {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let error = json["error"].as_str().unwrap_or_default();
    let is_page = http::is_web_page(body);
    Err(match status {
        302 | 303 | 307 | 401 | 204 => rejected(),
        _ if error == "not_authenticated" => rejected(),
        403 | 429 if is_page => Failure::new(
            Cause::BotWall,
            "cursor.com's bot wall blocked the request; your session is not at fault, so try \
             again later",
        ),
        403 if error.starts_with("Invalid origin") => unknown_shape("it refused our origin"),
        403 if json.is_object() => rejected(),
        429 => Failure::new(
            Cause::RateLimited,
            "Cursor's rate limit was reached; try again later",
        ),
        200 if json.is_object() => return Ok(json),
        200 if is_page => unknown_shape("a web page"),
        200 => unknown_shape("not a JSON object"),
        _ => outage(&format!("Cursor is unavailable (HTTP {status})")),
    })
}

fn rejected() -> Failure {
    Failure::new(
        Cause::SessionExpired,
        "Cursor no longer accepts this session; sign in again, or run `cursor-usage login`",
    )
}

/// `Retry-After` holds either a number of seconds or a date.
fn seconds_to_wait(header: &str) -> Option<i64> {
    let seconds: i64 = match header.parse() {
        Ok(seconds) => seconds,
        Err(_) => {
            let until = rfc2822::DateTimeParser::new().parse_timestamp(header);
            until.ok()?.as_second() - Timestamp::now().as_second()
        }
    };
    Some(seconds.clamp(0, DAY))
}

pub fn timed_out() -> Failure {
    let message = format!("Cursor timed out after {} s", TIME_LIMIT.as_secs());
    Failure {
        timed_out: true,
        ..outage(&message)
    }
}

fn no_reply(error: ureq::Error) -> Failure {
    match error {
        ureq::Error::Timeout(_) => timed_out(),
        ureq::Error::BodyExceedsLimit(limit) => {
            unknown_shape(&format!("larger than the limit of {} MB", limit >> 20))
        }
        other => Failure::new(
            Cause::Outage,
            format!("could not reach Cursor ({other}); check your connection"),
        ),
    }
}
