//! Signing in through any browser, on any device.
//!
//! The address that the user opens holds the hash of a secret, the verifier. Once the user has
//! agreed, Cursor hands the token to whoever polls with that secret.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cursor_usage::sys::background::detach;
use cursor_usage::sys::environment::Environment;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use ureq::http::Response;

use super::{Secret, Token};
use crate::cursor::dashboard::{Servers, TIME_LIMIT};
use crate::sys::http;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// This many failed polls in a row end the sign-in.
const FAILURES: u32 = 3;
/// The body of the 404 that means "not yet". Any other means that there is no such route.
const NOT_YET: &[u8] = b"Not found";

/// How the verifier is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Post,
    /// Puts it in the address, where logs keep it. Only for a server that takes no POST.
    Get,
}

/// What one poll showed.
enum Poll {
    Done(Result<Token>),
    NotYet,
    PostIsNotServed,
    Failed(String),
}

pub struct BrowserLogin {
    pub address: String,
    poll_url: String,
    uuid: String,
    verifier: Secret,
}

impl BrowserLogin {
    pub fn begin(env: &Environment) -> Result<Self> {
        let servers = Servers::new(env)?;
        let verifier = Secret::new(URL_SAFE_NO_PAD.encode(random_bytes::<32>()?));
        let uuid = uuid::Builder::from_random_bytes(random_bytes()?)
            .into_uuid()
            .to_string();
        let query = format!(
            "challenge={}&uuid={uuid}&mode=login&redirectTarget=cli",
            challenge(&verifier)
        );
        let address = format!("{}/loginDeepControl?{query}", servers.site);
        Ok(Self {
            address,
            poll_url: format!("{}/auth/poll", servers.api),
            uuid,
            verifier,
        })
    }

    /// Opens the address, and says whether a browser started.
    pub fn open(&self, env: &Environment) -> bool {
        if let Some(browser) = env.variable("BROWSER") {
            return launches(Command::new(browser).arg(&self.address));
        }
        let remote = env.variable("SSH_CONNECTION").is_some() && env.variable("DISPLAY").is_none();
        !remote && open::commands(&self.address).iter_mut().any(launches)
    }

    /// Polls until the user has agreed.
    pub fn wait(&self, timeout: Duration) -> Result<Token> {
        let deadline = Instant::now() + timeout;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let mut method = Method::Post;
        let mut pause = FIRST_PAUSE;
        let mut failures = 0;
        loop {
            match self.poll(method, time_left().clamp(FIRST_PAUSE, TIME_LIMIT)) {
                Poll::Done(outcome) => return outcome,
                Poll::NotYet => failures = 0,
                Poll::PostIsNotServed => {
                    method = Method::Get;
                    continue;
                }
                Poll::Failed(problem) => {
                    failures += 1;
                    ensure!(failures < FAILURES, problem);
                }
            }
            ensure!(
                !time_left().is_zero(),
                "the sign-in timed out after {} s; start it again",
                timeout.as_secs()
            );
            sleep(pause.min(time_left()));
            pause = pause.mul_f32(1.2).min(LONGEST_PAUSE);
        }
    }

    fn poll(&self, method: Method, timeout: Duration) -> Poll {
        match self.send(method, timeout) {
            Ok(reply) => judge(method, reply.status().as_u16(), reply.body()),
            // The HTTP client's error is left out: it can quote the address, verifier and all.
            Err(_) => Poll::Failed(
                "could not reach Cursor's sign-in service; check your connection".into(),
            ),
        }
    }

    fn send(&self, method: Method, timeout: Duration) -> Result<Response<Vec<u8>>, ureq::Error> {
        let agent = http::config(&self.poll_url, timeout).build().new_agent();
        let verifier = self.verifier.expose();
        let mut reply = match method {
            Method::Post => agent
                .post(&self.poll_url)
                .content_type("application/json")
                .send(json!({"uuid": self.uuid, "verifier": verifier}).to_string())?,
            Method::Get => agent
                .get(&self.poll_url)
                .query("uuid", &self.uuid)
                .query("verifier", verifier)
                .call()?,
        };
        let body = http::body(&mut reply, http::REPLY_LIMIT)?;
        Ok(reply.map(|_| body))
    }
}

fn judge(method: Method, status: u16, body: &[u8]) -> Poll {
    match status {
        200 => Poll::Done(token_in(body)),
        403 if http::is_web_page(body) => {
            Poll::Failed("Cursor's bot wall blocked the sign-in; try again later".into())
        }
        403 => Poll::Done(Err(anyhow!(
            "Cursor refused the sign-in; your organisation's policy may forbid it"
        ))),
        404 if method == Method::Get || body.trim_ascii() == NOT_YET => Poll::NotYet,
        404 | 405 | 501 if method == Method::Post => Poll::PostIsNotServed,
        _ => Poll::Failed(format!(
            "Cursor's sign-in service answers HTTP {status}; try again later"
        )),
    }
}

fn token_in(body: &[u8]) -> Result<Token> {
    let reply: Value = serde_json::from_slice(body).unwrap_or_default();
    let token = reply["accessToken"].as_str().and_then(Token::parse);
    token.context("Cursor confirmed the sign-in but sent no usable token")
}

fn random_bytes<const LENGTH: usize>() -> Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("could not get random bytes: {error}"))?;
    Ok(bytes)
}

fn challenge(verifier: &Secret) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(verifier.expose()))
}

/// A launcher that finds no browser fails at once; one that is still running has found one.
fn launches(command: &mut Command) -> bool {
    let Ok(mut child) = detach(command).spawn() else {
        return false;
    };
    let (sender, outcome) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait().is_ok_and(|status| status.success())));
    outcome.recv_timeout(Duration::from_secs(1)).unwrap_or(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_challenge_matches_rfc_7636() {
        let verifier = Secret::new("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk");
        assert_eq!(
            challenge(&verifier),
            "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
        );
    }
}
