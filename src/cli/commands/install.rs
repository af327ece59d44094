use std::io::{IsTerminal, Write, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::settings::{Key, Layers};
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::programs::{self, HOOK};
use cursor_usage::templates::Renderer;
use cursor_usage::units::typed;

use crate::analysis::preview::rehearsal::Simulation;
use crate::refresh::{login, plan};
use crate::setup::doctor::probe::{self, Transport};
use crate::setup::install::{self, Options, Target, rule};
use crate::sys::settings;
use crate::views;
use crate::views::terminal::{self, heading, print, wrap};
use cursor_usage::state::account::Account;
use cursor_usage::state::load;

/// Add the hook and the rule to Cursor or Claude Code
#[derive(clap::Args)]
pub struct Install {
    /// The program to install into
    #[arg(long, default_value = "cursor", value_parser = super::host(), ignore_case = true)]
    host: Host,
    /// Install into this project's shared files, not your own
    #[arg(long, value_name = "DIR", value_parser = super::folder)]
    project: Option<PathBuf>,
    /// Also add the MCP server
    #[arg(long)]
    mcp: bool,
    /// On Windows, also run after each tool call, at about a second each
    #[arg(long)]
    every_tool: bool,
    /// Show the changes as a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        // Installing into the home folder "as a project" would give the user's own file a bare name.
        let is_home = |project: &&std::path::Path| {
            dunce::canonicalize(&env.home).is_ok_and(|home| home == *project)
        };
        let target = Target {
            env,
            host: self.host,
            project: self.project.as_deref().filter(|p| !is_home(p)),
        };
        let options = Options {
            mcp: self.mcp,
            every_tool: self.every_tool,
            enterprise: None,
        };
        // Nothing is asked or fetched for files that would be refused.
        install::installation(&target, options)?;
        let layers = Layers::load(env, settings::mcp_variables(env).unwrap_or_default());
        layers.checked()?;

        // The plan decides where the rule goes, so it is read first.
        let cache = (self.host == Host::Cursor)
            .then(|| self.read_plan(env, &layers))
            .transpose()?;
        let options = Options {
            enterprise: cache.as_ref().and_then(rule::is_enterprise),
            ..options
        };
        if self.dry_run {
            print(&views::changes::diff(
                env,
                &install::installation(&target, options)?,
            ))?;
            return Ok(ExitCode::SUCCESS);
        }
        let changes = install::apply(env, || install::installation(&target, options))?;
        cache.iter().try_for_each(|cache| plan::save(env, cache))?;

        let state = if changes.files.is_empty() {
            "Already installed"
        } else {
            "Installed"
        };
        let title = heading(&format!("{state} for {}", self.host), terminal::width(env));
        print(&format!(
            "{title}{}\n{}",
            views::changes::done(env, &changes),
            self.welcome(&target)?
        ))?;
        Ok(ExitCode::SUCCESS)
    }

    fn read_plan(&self, env: &Environment, layers: &Layers) -> Result<Cache> {
        let cache = plan::ask(env, layers, Cache::load(env).unwrap_or_default())?;
        let Some(failure) = cache.failure.as_ref().filter(|f| f.needs_login()) else {
            return Ok(cache);
        };
        if self.dry_run || !wants_login(failure)? {
            return Ok(cache);
        }
        match super::login::through_browser(env, login::DEFAULT_PATIENCE_SECONDS, true)
            .and_then(|t| login::complete(env, t))
        {
            Ok((_, current)) => Ok(current.cache),
            Err(error) => {
                terminal::warn(&format!("{error:#}"));
                Ok(cache)
            }
        }
    }

    fn welcome(&self, target: &Target) -> Result<String> {
        let (env, width) = (&target.env.later(), terminal::width(target.env));
        let layers = settings::layers(env);
        let situation = load::situation(
            env,
            layers.checked()?,
            &Account::in_force(env, self.host),
            "",
        );
        let mut sections = Vec::new();
        sections.extend(
            situation
                .reading()
                .map(|reading| views::usage::figures(env, &situation, reading)),
        );
        sections.extend(
            situation
                .cache()
                .and_then(|cache| cache.failure.as_ref())
                .map(|f| wrap(&format!("Usage could not be read: {f}."), 0, width)),
        );

        let how = "Change one with `cursor-usage config set NAME VALUE`. If you are an agent installing \
                   this, show the user these three settings and offer to change them.";
        let three = views::settings::render(
            &layers,
            &[Key::Threshold, Key::Verbose, Key::Followup],
            width,
        );
        sections.push(heading("Settings", width) + &three + &wrap(how, 2, width));
        sections.push(heading("What the agent will be told", width) + &told(env, situation, width));

        let mut next = vec![match self.host {
            Host::Cursor => "Open chats get the hook and any changed setting at their next prompt. Reload Cursor's window for the rule",
            Host::Claude => "Open sessions get the hook and any changed setting at their next prompt. Restart them for the skill",
        }
        .to_owned() + if self.mcp { " and the server." } else { "." }];
        if env.platform == Platform::Windows && !self.every_tool {
            next.push(
                "The hook does not run after each tool call unless you add --every-tool.".into(),
            );
        }
        if target.project.is_some() {
            next.push(format!("The project's entries need {HOOK} on the PATH, and do nothing for teammates without it."));
        }
        next.push("`cursor-usage doctor` checks that it works.".into());
        sections.push(heading("Next", width) + &wrap(&next.join(" "), 2, width));
        Ok(sections.join("\n"))
    }
}

/// Asks, but only on a terminal.
fn wants_login(failure: &Failure) -> Result<bool> {
    if !stdin().is_terminal() || !stdout().is_terminal() {
        return Ok(false);
    }
    // With no sign-in at all the user may have no Cursor, so Enter then means no.
    let default = failure.cause != Cause::SignedOut;
    let cause = failure.message.split(';').next().unwrap_or_default();
    let choices = if default { "[Y/n]" } else { "[y/N]" };
    write!(
        stdout(),
        "Usage cannot be read yet: {cause}.\nSign in through your browser now? {choices} "
    )?;
    stdout().flush()?;
    let Some(reply) = stdin().lines().next().transpose()? else {
        return Ok(false);
    };
    Ok(if reply.trim().is_empty() {
        default
    } else {
        typed::switch(&reply) == Ok(true)
    })
}

fn told(env: &Environment, situation: Situation, width: usize) -> String {
    let (host, unread) = (situation.host(), situation.reading().is_none());
    let renderer = Renderer::in_workspace(env, &situation.settings, None);
    let prompt = Simulation::new(situation, None)
        .script(&renderer)
        .first_prompt;
    let mut text = views::script::said("Now, with a chat's first prompt", &prompt, width);
    if prompt.is_empty() {
        text += &wrap(
            "The hook speaks only when there is something to save; `cursor-usage preview --all` shows what.",
            2,
            width,
        );
    }
    if unread && host == Host::Cursor {
        let run =
            |hook: PathBuf| probe::reminder(env, host, &hook.to_string_lossy(), Transport::Direct);
        match programs::path_of(HOOK).map_err(Into::into).and_then(run) {
            Ok(sample) => {
                text += &views::script::said(
                    "Sample, not your usage (312 of 500 requests)",
                    &sample,
                    width,
                )
            }
            Err(error) => terminal::warn(&format!("{HOOK} does not work: {error:#}")),
        }
    }
    text
}
