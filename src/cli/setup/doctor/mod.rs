//! Checking that an installation works, with the fix for each problem.

pub mod probe;
pub mod templates;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::settings::Settings;
use cursor_usage::state::spend::TrackingError;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile, Kind};
use cursor_usage::sys::programs::HOOK;
use cursor_usage::templates::Lookup;
use serde::Serialize;

use self::probe::Transport;
use super::install::{self, Target, changes, hooks, loader, predecessor, rule, server};
use crate::analysis::answer;
use crate::cost::prices::Prices;
use crate::ledger::Ledger;
use crate::refresh::plan::{self, Freshness};
use crate::sys::paths::short_path;
use crate::sys::times::ago;
use crate::sys::{server_entry, settings};
use cursor_usage::state::fired;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Worth knowing, but nothing is broken.
    Note,
    Problem,
}

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub health: Health,
    /// For a problem this ends with the fix.
    pub detail: String,
}

#[derive(Default)]
pub struct Checks(pub Vec<Check>);

impl Checks {
    pub fn run(env: &Environment, targets: &[Target]) -> Self {
        let mut checks = Self::default();
        let (settings, problems) = settings::layers(env).settings();
        let writable = files::stage(&env.folder.join("probe"), b"{}", Kind::Cache);
        checks.add(
            "folder",
            writable.map(|_| format!("{} can be written to", short_path(env, &env.folder))),
        );
        for problem in &problems {
            checks.push("settings", Health::Problem, problem);
        }
        checks.templates(env, &settings);
        for target in targets {
            let enterprise =
                (target.host == Host::Cursor && problems.is_empty()).then(|| checks.reading(env));
            if target.host == Host::Claude {
                checks.add("cost tracking", tracking(env));
            }
            checks.installation(target, enterprise.flatten());
        }
        checks
    }

    pub fn healthy(&self) -> bool {
        self.0.iter().all(|check| check.health != Health::Problem)
    }

    fn push(&mut self, name: &str, health: Health, detail: impl Into<String>) {
        self.0.push(Check {
            name: name.into(),
            health,
            detail: detail.into(),
        });
    }

    fn add(&mut self, name: &str, outcome: Result<String>) {
        match outcome {
            Ok(detail) => self.push(name, Health::Ok, detail),
            Err(error) => self.push(name, Health::Problem, format!("{error:#}")),
        }
    }

    fn templates(&mut self, env: &Environment, settings: &Settings) {
        let lookup = Lookup::new(
            env,
            settings,
            answer::workspace().as_deref().map(AsRef::as_ref),
        );
        let (count, flaws) = templates::check(env, settings, &lookup);
        for flaw in &flaws {
            self.push(
                "templates",
                Health::Problem,
                format!("{flaw}; until you fix or delete it, the built-in is used"),
            );
        }
        if flaws.is_empty() {
            self.push("templates", Health::Ok, format!("{count} of your own"));
        }
    }

    /// Also gives whether the plan is Enterprise.
    fn reading(&mut self, env: &Environment) -> Option<bool> {
        let mut enterprise = None;
        let outcome = plan::current(env, Freshness::Now).and_then(|current| {
            enterprise = rule::is_enterprise(&current.cache);
            current.cache.failure.clone().map_or(Ok(()), Err)?;
            Ok(format!(
                "read through {}",
                current.credential()?.source.describe()
            ))
        });
        self.add("Cursor usage", outcome);
        enterprise
    }

    fn installation(&mut self, target: &Target, enterprise: Option<bool>) {
        let (env, host, reinstall) = (target.env, target.host, target.install_command());
        let (name, file) = (
            format!("{host} hooks"),
            short_path(env, &target.hooks_file()),
        );
        let document = match install::hooks_document(target) {
            Ok(document) => document,
            Err(error) => return self.add(&name, Err(error)),
        };
        let ours = hooks::ours(&document);
        let mut missing = hooks::wanted(target, false)
            .into_iter()
            .map(|(event, _)| event);
        let missing = missing.find(|wanted| ours.iter().all(|(event, _)| event != wanted));
        let flaw = (host == Host::Cursor)
            .then(|| loader::flaw(&document.text()))
            .flatten();
        let disabled = crate::sys::document::member(&document.root(), "disableAllHooks") == true;
        let problem = match (missing, flaw) {
            _ if ours.is_empty() => Some(format!("{file} has no entry of ours; run `{reinstall}`")),
            (Some(event), _) => Some(format!(
                "{file} has no entry for {event}; run `{reinstall}`"
            )),
            (_, Some(flaw)) => Some(format!("Cursor may load no hook from {file}: {flaw}")),
            _ if disabled => Some(format!("{file} sets disableAllHooks; remove that")),
            _ if hooks::all(&document)
                .iter()
                .any(|(_, entry)| predecessor::is_hook(entry)) =>
            {
                Some(format!(
                    "{file} still runs cursor-usage-optimizer's hook; run `{reinstall}`"
                ))
            }
            _ => None,
        };
        self.add(
            &name,
            problem.map_or(Ok(format!("{} entries in {file}", ours.len())), |p| {
                Err(anyhow::Error::msg(p))
            }),
        );
        if ours.is_empty() {
            return;
        }

        let mut commands: Vec<_> = ours
            .iter()
            .map(|(_, e)| (hooks::command(e), e.get("args").is_some()))
            .collect();
        commands.sort();
        commands.dedup();
        for (command, direct) in commands {
            self.add(
                &format!("{host} command"),
                try_command(target, &command, direct),
            );
        }
        for (event, _) in &ours {
            match fired::stamp(env, host, event).time() {
                Some(time) => self.push(
                    event,
                    Health::Ok,
                    format!("last fired {}", ago(time, env.now)),
                ),
                None => self.push(event, Health::Note, "has never fired"),
            }
        }
        let status_line = document
            .root()
            .object_value("statusLine")
            .filter(hooks::is_ours);
        if let Some(program) = status_line
            .and_then(|line| hooks::program(&line))
            .filter(|path| which::which(env.expand_home(path.as_ref())).is_err())
        {
            self.push(
                "status line",
                Health::Problem,
                format!("{program} is missing; run `{reinstall}`"),
            );
        }
        self.rule(target, enterprise);
        self.servers(target);
    }

    fn rule(&mut self, target: &Target, enterprise: Option<bool>) {
        let (name, places) = match target.host {
            Host::Cursor => (
                "Cursor rule",
                vec![rule::in_rules(target), rule::in_plugin(target)],
            ),
            Host::Claude => ("/cost-track skill", vec![rule::skill(target)]),
        };
        let reinstall = target.install_command();
        match places.iter().find(|place| place.exists()) {
            Some(place) if *place == rule::in_plugin(target) && enterprise == Some(true) => {
                self.push(
                    name,
                    Health::Problem,
                    format!("Enterprise turns local plugins off; run `{reinstall}` to move it"),
                );
            }
            Some(place) => self.push(name, Health::Ok, short_path(target.env, place)),
            None => self.push(
                name,
                Health::Problem,
                format!("it is missing; run `{reinstall}`"),
            ),
        }
    }

    /// The server is optional, so only one that is there can be a problem.
    fn servers(&mut self, target: &Target) {
        let file = install::servers_file(target);
        let Some(text) = changes::read(&file.path)
            .ok()
            .flatten()
            .filter(|t| t.contains("cursor-usage"))
        else {
            return;
        };
        let (name, reinstall) = (
            format!("{} MCP server", target.host),
            target.install_command(),
        );
        let document = match file.parse(Some(&text)) {
            Ok(document) => document,
            Err(error) => return self.add(&name, Err(error)),
        };
        if !server::find(&document, server_entry::is_predecessor).is_empty() {
            self.push(
                &name,
                Health::Problem,
                format!("it is still cursor-usage-optimizer's; run `{reinstall}`"),
            );
        }
        for (_, entry) in server::ours(&document) {
            let command =
                hooks::command(&entry).replace("${userHome}", &target.env.home.to_string_lossy());
            match which::which(&command) {
                Ok(_) => self.push(&name, Health::Ok, short_path(target.env, &file.path)),
                Err(_) => self.push(
                    &name,
                    Health::Problem,
                    format!("{command} is missing; run `{reinstall}`"),
                ),
            }
        }
    }
}

fn tracking(env: &Environment) -> Result<String> {
    Prices::load(env)?;
    Ledger::open(env)?.verify_once()?;
    match TrackingError::load(env) {
        Some(TrackingError { message }) => anyhow::bail!("after the last turn, {message}"),
        None => Ok("the prices and the ledger can be read".into()),
    }
}

fn try_command(target: &Target, command: &str, direct: bool) -> Result<String> {
    let reinstall = target.install_command();
    // A project's file may come from anyone.
    anyhow::ensure!(
        target.project.is_none() || command == HOOK,
        "`{command}` was not run, since a project's entry should be just `{HOOK}`; change it to that"
    );
    let transports = match direct {
        true => &[Transport::Direct],
        false => Transport::of_shell_command(target.host, target.env.platform),
    };
    for transport in transports {
        if let Err(error) = probe::reminder(target.env, target.host, command, *transport) {
            let fix = match target.project {
                Some(_) => format!("put {HOOK} on your PATH"),
                None => format!("run `{reinstall}`, and undo any edit to the command"),
            };
            anyhow::bail!(
                "`{command}` does not work through {}: {error:#}; {fix}",
                transport.describe()
            );
        }
    }
    Ok(format!(
        "answers through {}",
        Vec::from_iter(transports.iter().map(|t| t.describe())).join(" and ")
    ))
}
