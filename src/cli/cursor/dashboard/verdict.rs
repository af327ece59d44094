//! Naming what a reply means. No message quotes a reply, which could echo a credential.

use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::sys::clock::DAY;
use jiff::Timestamp;
use jiff::fmt::rfc2822;
use serde_json::Value;
use ureq::Body;
use ureq::http::Response;

use super::{Answer, TIME_LIMIT, unknown_shape};
use crate::sys::http;

pub fn of(outcome: Result<Response<Body>, ureq::Error>) -> Answer {
    let mut response = outcome.map_err(no_reply)?;
    let body = http::body(&mut response, http::REPLY_LIMIT).map_err(no_reply)?;
    let json = serde_json::from_slice(&body).ok().filter(Value::is_object);
    let error = json
        .as_ref()
        .and_then(|json| json["error"].as_str())
        .unwrap_or_default();
    let page = body.trim_ascii_start().starts_with(b"<");
    let status = response.status().as_u16();

    let rejected = || {
        let message =
            "Cursor no longer accepts this session; sign in again, or run `cursor-usage login`";
        Failure::new(Cause::SessionExpired, message)
    };
    let mut failure = match status {
        302 | 303 | 307 | 401 | 204 => rejected(),
        _ if error == "not_authenticated" => rejected(),
        403 | 429 if page => Failure::new(
            Cause::BotWall,
            "cursor.com's bot wall blocked the request; your session is not at fault, so try again later",
        ),
        403 if error.starts_with("Invalid origin") => unknown_shape("it refused our origin"),
        403 if json.is_some() => rejected(),
        429 => Failure::new(
            Cause::RateLimited,
            "Cursor's rate limit was reached; try again later",
        ),
        200 if page => unknown_shape("a web page"),
        200 => return json.ok_or_else(|| unknown_shape("not a JSON object")),
        _ => Failure::new(
            Cause::Outage,
            format!("Cursor is unavailable (HTTP {status}); try again later"),
        ),
    };
    let asked = response
        .headers()
        .get("retry-after")
        .and_then(|value| value.to_str().ok());
    failure.status = Some(status);
    failure.retry_after_seconds = asked.and_then(seconds_to_wait);
    Err(failure)
}

fn seconds_to_wait(header: &str) -> Option<i64> {
    let until = || rfc2822::DateTimeParser::new().parse_timestamp(header).ok();
    let seconds = header
        .parse()
        .ok()
        .or_else(|| Some(until()?.as_second() - Timestamp::now().as_second()));
    seconds.map(|seconds| seconds.clamp(0, DAY))
}

pub fn timed_out() -> Failure {
    let seconds = TIME_LIMIT.as_secs();
    Failure::new(
        Cause::Outage,
        format!("Cursor timed out after {seconds} s; try again later"),
    )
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
