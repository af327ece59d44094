//! Cursor's dashboard service. Its endpoints are undocumented, so replies are read leniently and a
//! shape that we do not know is a failure, never a zero.

mod billing_items;
pub mod breakdown;
mod decision;
pub mod events;
pub mod fetch;
pub mod history;
mod verdict;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::sys::environment::Environment;
use serde_json::Value;

use super::credentials::{Credential, Credentials};
use crate::sys::http;

/// For all the calls behind one reading.
pub const TIME_LIMIT: Duration = Duration::from_secs(8);
const ORIGIN: &str = "https://cursor.com";

pub type Answer<T = Value> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct Hosts {
    pub site: String,
    pub api: String,
}

impl Hosts {
    pub fn new(env: &Environment) -> Result<Self> {
        let Some(url) = env.variable("CURSOR_USAGE_API_URL") else {
            return Ok(Self {
                site: ORIGIN.into(),
                api: "https://api2.cursor.sh".into(),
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

    /// Does the work as each signed-in user in turn, until Cursor accepts one. Also gives which.
    pub fn as_user<T>(
        &self,
        credentials: &Credentials,
        deadline: Instant,
        mut work: impl FnMut(usize, &Dashboard) -> Answer<T>,
    ) -> (usize, Answer<T>) {
        let mut outcome = (0, Err(credentials.absence()));
        for (index, credential) in credentials.usable.iter().enumerate() {
            outcome = (
                index,
                work(
                    index,
                    &Dashboard {
                        hosts: self,
                        credential,
                        deadline,
                    },
                ),
            );
            if !outcome.1.as_ref().is_err_and(Failure::needs_login) {
                break;
            }
        }
        outcome
    }
}

/// The service, as one user sees it until a deadline.
#[derive(Clone, Copy)]
pub struct Dashboard<'a> {
    pub hosts: &'a Hosts,
    pub credential: &'a Credential,
    pub deadline: Instant,
}

impl Dashboard<'_> {
    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Answer {
        let url = format!("{}{path}", self.hosts.site);
        let request = self
            .agent(&url)?
            .get(&url)
            .query_pairs(query.iter().copied());
        verdict::of(
            request
                .header("Cookie", self.credential.token.cookie().expose())
                .call(),
        )
    }

    pub fn post(&self, path: &str, body: &Value) -> Answer {
        let url = format!("{}{path}", self.hosts.site);
        let request = self.agent(&url)?.post(&url).header("Origin", ORIGIN);
        let request = request.header("Cookie", self.credential.token.cookie().expose());
        verdict::of(
            request
                .content_type("application/json")
                .send(body.to_string()),
        )
    }

    /// Cursor's second host has twins of the two main endpoints.
    fn get_twin(&self, path: &str) -> Answer {
        let url = format!("{}{path}", self.hosts.api);
        let bearer = format!("Bearer {}", self.credential.token.secret.expose());
        verdict::of(
            self.agent(&url)?
                .get(&url)
                .header("Authorization", bearer)
                .call(),
        )
    }

    fn agent(&self, url: &str) -> Answer<ureq::Agent> {
        let left = self
            .deadline
            .checked_duration_since(Instant::now())
            .ok_or_else(verdict::timed_out)?;
        Ok(http::config(url, left)
            .accept("application/json")
            .build()
            .new_agent())
    }
}

pub fn unknown_shape(what: &str) -> Failure {
    let message =
        format!("Cursor's reply has a shape that is not known ({what}); try `cursor-usage update`");
    Failure::new(Cause::UnknownShape, message)
}
