//! Cursor's dashboard service.
//!
//! Its endpoints are undocumented, so replies are read leniently. A shape that we do not know is
//! a failure, never a zero.

mod billing_items;
pub mod breakdown;
pub mod calls;
mod decision;
pub mod history;
mod paging;
pub mod plan;
mod reply;
pub mod team;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::sys::environment::Environment;
use serde_json::Value;

use super::credentials::Credential;
use crate::sys::http;

/// For all the requests behind one reading of the plan, or for one page of calls.
pub const TIME_LIMIT: Duration = Duration::from_secs(8);
const SITE: &str = "https://cursor.com";
const API: &str = "https://api2.cursor.sh";

/// The addresses of Cursor's two servers.
#[derive(Clone)]
pub struct Servers {
    pub site: String,
    pub api: String,
}

impl Servers {
    pub fn new(env: &Environment) -> Result<Self> {
        let Some(url) = env.variable("CURSOR_USAGE_API_URL") else {
            return Ok(Self {
                site: SITE.into(),
                api: API.into(),
            });
        };
        ensure!(
            http::is_loopback(url),
            "CURSOR_USAGE_API_URL would receive your token, so it must be a loopback address such \
             as http://127.0.0.1:8080; fix or unset it"
        );
        let url = url.trim_end_matches('/');
        Ok(Self {
            site: url.into(),
            api: url.into(),
        })
    }
}

/// The service, as one user sees it until a deadline.
#[derive(Clone, Copy)]
pub struct Dashboard<'a> {
    pub servers: &'a Servers,
    pub credential: &'a Credential,
    pub deadline: Instant,
}

impl<'a> Dashboard<'a> {
    /// The time limit starts now.
    pub fn new(servers: &'a Servers, credential: &'a Credential) -> Self {
        Self {
            servers,
            credential,
            deadline: Instant::now() + TIME_LIMIT,
        }
    }

    fn with_new_time_limit(&self) -> Self {
        Self::new(self.servers, self.credential)
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<Value, Failure> {
        let url = format!("{}{path}", self.servers.site);
        let request = self
            .agent(&url)?
            .get(&url)
            .query_pairs(query.iter().copied())
            .header("Cookie", self.credential.token.cookie().expose());
        reply::read(request.call())
    }

    fn post(&self, path: &str, body: &Value) -> Result<Value, Failure> {
        let url = format!("{}{path}", self.servers.site);
        let request = self
            .agent(&url)?
            .post(&url)
            .header("Origin", SITE)
            .header("Cookie", self.credential.token.cookie().expose())
            .content_type("application/json");
        reply::read(request.send(body.to_string()))
    }

    /// Asks the second server, which has copies of the two main endpoints.
    fn get_from_api(&self, path: &str) -> Result<Value, Failure> {
        let url = format!("{}{path}", self.servers.api);
        let bearer = format!("Bearer {}", self.credential.token.secret.expose());
        let request = self.agent(&url)?.get(&url).header("Authorization", bearer);
        reply::read(request.call())
    }

    fn agent(&self, url: &str) -> Result<ureq::Agent, Failure> {
        let Some(time_left) = self.deadline.checked_duration_since(Instant::now()) else {
            return Err(reply::timed_out());
        };
        let config = http::config(url, time_left).accept("application/json");
        Ok(config.build().new_agent())
    }
}

fn unknown_shape(what: &str) -> Failure {
    let message =
        format!("Cursor's reply has a shape that is not known ({what}); try `cursor-usage update`");
    Failure::new(Cause::UnknownShape, message)
}

/// A failure that is likely to pass by itself.
fn outage(what: &str) -> Failure {
    Failure::new(Cause::Outage, format!("{what}; try again later"))
}
