//! Signing in through any browser, on any device: Cursor hands the token to whoever polls with the
//! secret behind the address's challenge.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cursor_usage::sys::background::detach;
use cursor_usage::sys::environment::Environment;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Secret, Token};
use crate::cursor::dashboard::Hosts;
use crate::sys::http;

pub struct BrowserLogin {
    pub address: String,
    poll_url: String,
    uuid: String,
    verifier: Secret,
}

impl BrowserLogin {
    pub fn begin(env: &Environment) -> Result<Self> {
        let hosts = Hosts::new(env)?;
        let mut random = [0; 48];
        getrandom::fill(&mut random)
            .map_err(|error| anyhow!("could not get random bytes: {error}"))?;
        let verifier = Secret::new(URL_SAFE_NO_PAD.encode(&random[..32]));
        let uuid = uuid::Builder::from_random_bytes(random[32..].try_into()?)
            .into_uuid()
            .to_string();
        let query = format!(
            "challenge={}&uuid={uuid}&mode=login&redirectTarget=cli",
            challenge(&verifier)
        );
        let address = format!("{}/loginDeepControl?{query}", hosts.site);
        Ok(Self {
            address,
            poll_url: format!("{}/auth/poll", hosts.api),
            uuid,
            verifier,
        })
    }

    /// Whether a browser started.
    pub fn open(&self, env: &Environment) -> bool {
        if let Some(browser) = env.variable("BROWSER") {
            return launches(Command::new(browser).arg(&self.address));
        }
        let remote = env.variable("SSH_CONNECTION").is_some() && env.variable("DISPLAY").is_none();
        !remote && open::commands(&self.address).iter_mut().any(launches)
    }

    pub fn wait(&self, patience: Duration) -> Result<Token> {
        let deadline = Instant::now() + patience;
        let (mut pause, mut failures) = (Duration::from_secs(1), 0);
        loop {
            let left = || deadline.saturating_duration_since(Instant::now());
            // Errors from the HTTP client are left out: they can quote the address, verifier and all.
            match self.poll(left().clamp(Duration::from_secs(1), Duration::from_secs(8))) {
                Ok((200, reply)) => {
                    let token = reply["accessToken"].as_str().and_then(Token::parse);
                    return token.context("Cursor confirmed the sign-in but sent no usable token");
                }
                Ok((403, _)) => {
                    bail!("Cursor refused the sign-in; your organisation's policy may forbid it")
                }
                Ok((404, _)) => failures = 0,
                _ if failures < 2 => failures += 1,
                Ok((status, _)) => {
                    bail!("Cursor's sign-in service answers HTTP {status}; try again later")
                }
                Err(ureq::Error::StatusCode(_)) => {
                    bail!("Cursor's bot wall blocked the sign-in; try again later")
                }
                Err(_) => bail!("could not reach Cursor's sign-in service; check your connection"),
            }
            if left().is_zero() {
                bail!(
                    "the sign-in timed out after {} s; start it again",
                    patience.as_secs()
                );
            }
            sleep(pause.min(left()));
            pause = pause.mul_f32(1.2).min(Duration::from_secs(10));
        }
    }

    fn poll(&self, timeout: Duration) -> Result<(u16, Value), ureq::Error> {
        let request = http::config(&self.poll_url, timeout)
            .build()
            .new_agent()
            .get(&self.poll_url);
        let mut reply = request
            .query("uuid", &self.uuid)
            .query("verifier", self.verifier.expose())
            .call()?;
        let body = http::body(&mut reply, http::REPLY_LIMIT)?;
        if body.trim_ascii_start().starts_with(b"<") && reply.status() == 403 {
            return Err(ureq::Error::StatusCode(403));
        }
        Ok((
            reply.status().as_u16(),
            serde_json::from_slice(&body).unwrap_or_default(),
        ))
    }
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
