//! `cursor-usage install`.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::settings::Layers;
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::units::typed;

use crate::refresh::{login, plan, spend};
use crate::setup::install::{self, Options, Target, claude};
use crate::setup::welcome::Welcome;
use crate::setup::{changes, root};
use crate::sys::console::warn;
use crate::sys::settings;
use crate::views::costs::progress::ScanProgress;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage install                        Set up each host that you use
  cursor-usage install --host claude --mcp    Claude Code only, with the MCP server
  cursor-usage install --project . --dry-run  See what a project would get";

/// Add the hook to Cursor and Claude Code
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Install {
    /// The program to install into [default: each one that you use]
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    host: Option<Host>,
    /// Install into this project's shared files, not your own
    #[arg(long, value_name = "DIR", value_parser = super::folder)]
    project: Option<PathBuf>,
    /// Also add the MCP server
    #[arg(long)]
    mcp: bool,
    /// Read Claude Code's limits through your own status line, which keeps its look
    #[arg(long, conflicts_with = "project")]
    wrap_status_line: bool,
    /// On Windows, also run after each tool call, at about a second each
    #[arg(long)]
    every_tool: bool,
    /// Show what would be added and removed, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        root::refuse_in_another_home(env)?;
        let hosts = install::hosts(env, self.host);
        let targets = Target::all(env, &hosts, self.project.as_deref());
        let mut options = Options {
            mcp: self.mcp,
            every_tool: self.every_tool,
            wrap_status_line: self.wrap_status_line,
        };

        // Every file is checked before anything is asked, fetched or written.
        let plan = |target| install::installation(target, options);
        let plans = targets.iter().map(plan).collect::<Result<Vec<_>>>()?;
        let variables = settings::mcp_variables(env).unwrap_or_default();
        let in_force = Layers::load(env, variables).checked()?;
        if self.dry_run {
            let planned = plans.iter().map(|plan| views::changes::planned(env, plan));
            terminal::print(&(String::from_iter(planned) + views::changes::NOTHING_WRITTEN))?;
            return Ok(ExitCode::SUCCESS);
        }

        if !options.wrap_status_line && targets.iter().any(claude::can_wrap_status_line) {
            options.wrap_status_line = wants_status_line_wrapped()?;
        }
        let mut screen = String::new();
        for target in &targets {
            let done = changes::apply(env, || install::installation(target, options))?;
            screen += &views::install::installed(env, target.host, &done);
        }
        for host in &hosts {
            match host {
                Host::Cursor => read_cursors_plan(env)?,
                // It reports its limits by itself, to the status line.
                Host::Claude => {}
            }
            // A budget that was set under an earlier version must act from the very next prompt.
            if in_force.has_budget(*host) {
                spend::write_figures(env, *host, &mut ScanProgress::shown(true));
            }
        }
        let in_project = targets.iter().any(|target| target.project.is_some());
        let next_steps = views::install::next_steps(env, &hosts, options, in_project);
        let welcome = welcome(&env.later(), &hosts)?;
        terminal::print(&format!("{screen}{welcome}\n{next_steps}"))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn welcome(env: &Environment, hosts: &[Host]) -> Result<String> {
    let layers = settings::layers(env);
    let settings = layers.checked()?;
    let of_host = |host: &Host| Welcome::of(env, *host, settings.clone());
    let each = Vec::from_iter(hosts.iter().map(of_host));
    Ok(views::install::welcome(env, &layers, &each))
}

/// Gives the hook its first reading, and offers to sign in if that is needed.
fn read_cursors_plan(env: &Environment) -> Result<()> {
    let known = Cache::load(env).unwrap_or_default();
    let cache = plan::ask(env, &settings::layers(env), known)?;
    plan::save(env, &cache)?;
    if let Some(failure) = &cache.failure
        && failure.needs_login()
        && wants_to_sign_in(failure)?
        && let Err(error) = sign_in(env)
    {
        warn(&format!("{error:#}"));
    }
    Ok(())
}

fn sign_in(env: &Environment) -> Result<()> {
    let token = super::login::through_browser(env, login::TIMEOUT_SECONDS, true)?;
    login::complete(env, token).map(drop)
}

fn wants_to_sign_in(failure: &Failure) -> Result<bool> {
    let cause = failure.message.split(';').next().unwrap_or_default();
    let question = format!("Usage cannot be read yet: {cause}.\nSign in through your browser now?");
    // With no sign-in at all the user may have no Cursor, so Enter then means no.
    ask(&question, failure.cause != Cause::SignedOut)
}

fn wants_status_line_wrapped() -> Result<bool> {
    let question = "Claude Code tells its limits only to the status line, and you have your own.\n\
                    Read them through yours? It will look the same, and `uninstall` gives it back.";
    ask(question, true)
}

/// Asks a question that has yes or no for an answer. Away from a terminal the answer is no.
fn ask(question: &str, enter_means_yes: bool) -> Result<bool> {
    if !stdin().is_terminal() || !stdout().is_terminal() {
        return Ok(false);
    }
    let choices = if enter_means_yes { "[Y/n]" } else { "[y/N]" };
    write!(stdout(), "{question} {choices} ")?;
    stdout().flush()?;
    Ok(match stdin().lines().next().transpose()? {
        None => false,
        Some(reply) if reply.trim().is_empty() => enter_means_yes,
        Some(reply) => typed::switch(&reply) == Ok(true),
    })
}
