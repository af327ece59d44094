use std::process::ExitCode;

use anyhow::{Result, bail};
use cursor_usage::hosts::Host;
use cursor_usage::settings::Key;
use cursor_usage::state::release::ReleaseCheck;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::VERSION;

use crate::analysis::status;
use crate::setup::install::{self, Target};
use crate::sys::paths::short_path;
use crate::sys::times;
use crate::views;
use crate::views::terminal::{self, heading, labelled};

/// Show where the sign-in and each setting come from, without using the network
#[derive(clap::Args)]
pub struct Status {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let status = status::Status::new(env)?;
        if self.json {
            terminal::print_json(&status.to_json())?;
        } else {
            terminal::print(&render(env, &status))?;
        }
        if !status.problems.is_empty() {
            bail!(status.problems.join("\n"));
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn render(env: &Environment, status: &status::Status) -> String {
    let (width, credentials) = (terminal::width(env), &status.credentials);
    let mut facts = Vec::new();
    for credential in &credentials.usable {
        let label = if Some(credential.source) == status.source() {
            "sign-in"
        } else {
            "spare"
        };
        let expiry = credential
            .token
            .expires_at
            .map(|at| format!(", expires {}", times::day_and_time(at)));
        facts.push((
            label,
            format!(
                "{}{}",
                credential.source.describe(),
                expiry.unwrap_or_default()
            ),
        ));
    }
    facts.extend(
        credentials
            .problems
            .iter()
            .map(|(_, failure)| ("passed over", failure.to_string())),
    );
    if facts.is_empty() {
        facts.push(("sign-in", credentials.absence().to_string()));
    }
    facts.push(("editor's data", short_path(env, &credentials.database)));
    let cache = status.cache.as_ref();
    let read = cache
        .and_then(|cache| cache.reading_at(env.now))
        .map(|r| times::ago(r.fetched_at, env.now));
    facts.push(("last reading", read.unwrap_or_else(|| "none".into())));
    facts.extend(
        cache.and_then(|cache| Some(("last attempt", cache.failure.as_ref()?.to_string()))),
    );
    let hosts = Host::ALL
        .into_iter()
        .filter(|host| install::is_installed(&Target::user(env, *host)));
    let hosts = Vec::from_iter(hosts.map(|host| host.to_string())).join(" and ");
    facts.push((
        "hook",
        if hosts.is_empty() {
            "not installed for this user".into()
        } else {
            format!("installed for {hosts}")
        },
    ));
    facts.push(("our folder", short_path(env, &env.folder)));
    facts.extend(
        status
            .release
            .as_ref()
            .and_then(ReleaseCheck::offer)
            .map(|newer| ("update", format!("{newer} is out"))),
    );

    let facts: String = facts
        .iter()
        .map(|(label, text)| labelled(label, text, 16, width))
        .collect();
    let settings = views::settings::render(&status.layers, &Key::ALL, width);
    format!(
        "{}{facts}\n{}{settings}",
        heading(&format!("cursor-usage {VERSION}"), width),
        heading("Settings", width)
    )
}
