use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cursor_usage::hosts::{Event, Host};
use cursor_usage::state::check_code;
use cursor_usage::sys::environment::Environment;
use serde_json::json;

use crate::setup::doctor::{Check, Checks, Health};
use crate::setup::install::{self, Target};
use crate::views::terminal::{self, BAD, DIM, GOOD, labelled, wrap};

/// Check that it works, and give the fix for each problem
#[derive(clap::Args)]
pub struct Doctor {
    /// The program to check [default: each one that it is installed for]
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    host: Option<Host>,
    /// Check this project's installation [default: your own, else this folder's]
    #[arg(long, value_name = "DIR", value_parser = super::folder)]
    project: Option<PathBuf>,
    /// Have the hook send codes for ten minutes, to confirm that its text reaches the model
    #[arg(long, conflicts_with = "json")]
    confirm: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let width = terminal::width(env);
        if self.confirm {
            terminal::print(&wrap(&confirmation(env)?, 0, width))?;
            return Ok(ExitCode::SUCCESS);
        }
        let (project, here) = (self.project.as_deref(), std::env::current_dir().ok());
        let installed = |project| -> Vec<_> {
            let hosts = Host::ALL
                .into_iter()
                .filter(|host| self.host.is_none_or(|named| named == *host));
            hosts
                .map(|host| Target { env, host, project })
                .filter(install::mentions_us)
                .collect()
        };
        let mut targets = installed(project);
        if targets.is_empty() && project.is_none() {
            targets = installed(here.as_deref());
        }
        if targets.is_empty() {
            targets.push(Target {
                env,
                host: self.host.unwrap_or(Host::Cursor),
                project,
            });
        }

        let checks = Checks::run(env, &targets);
        if self.json {
            terminal::print_json(&json!({"ok": checks.healthy(), "checks": checks.0}))?;
        } else {
            let closing = match checks.healthy() {
                true => {
                    "No problem found. A hook that ran is no proof that the model saw its text: \
                         `cursor-usage doctor --confirm` tests that."
                }
                false => "Fix what is marked ✗, then run this again.",
            };
            let lines: String = checks.0.iter().map(|check| line(check, width)).collect();
            terminal::print(&format!("{lines}\n{}", wrap(closing, 0, width)))?;
        }
        Ok(super::exit_code(checks.healthy()))
    }
}

fn line(
    Check {
        name,
        health,
        detail,
    }: &Check,
    width: usize,
) -> String {
    let (mark, style) = match health {
        Health::Ok => ("✓", GOOD),
        Health::Note => ("-", DIM),
        Health::Problem => ("✗", BAD),
    };
    format!(
        "{style}{mark}{style:#}{}",
        &labelled(
            &cursor_usage::units::text::printable(name),
            detail,
            25,
            width
        )[1..]
    )
}

fn confirmation(env: &Environment) -> Result<String> {
    ensure!(
        check_code::begin(env),
        "could not write to {}; check its permissions",
        env.folder.display()
    );
    let [start, prompt] = [Event::Start, Event::Prompt]
        .map(|event| check_code::current(env, event).unwrap_or_default());
    Ok(format!(
        "Within {} minutes, start a new chat and ask: \"What check codes did cursor-usage give you?\"\n\n\
         {prompt} shows that text sent with a prompt arrives.\n{start} shows that text sent when a chat starts arrives.\n\n\
         One is enough. With neither, only the rule is guiding the agent: see the host's own log of hooks, \
         or add the MCP server with `cursor-usage install --mcp`.",
        check_code::MINUTES
    ))
}
