//! Checking a host's hooks: that the file loads, has our entries, and that their command works.

use anyhow::{Result, bail, ensure};
use cursor_usage::state::fired;
use cursor_usage::sys::environment::Platform;
use cursor_usage::sys::programs::HOOK;

use super::probe::{self, Transport};
use super::{Checks, Health};
use crate::setup::install::entry::Entry;
use crate::setup::install::hooks::{Needs, project_command};
use crate::setup::install::{self, Target, predecessor, status_line};
use crate::sys::document::Document;
use crate::sys::paths::short_path;
use crate::sys::shell;
use crate::sys::times::ago;

/// Gives the hooks file, if it has any entry of ours.
pub fn check(checks: &mut Checks, target: &Target) -> Option<Document> {
    let name = format!("{} hooks", target.host);
    let document = match target.hooks_file().open() {
        Ok(document) => document,
        Err(error) => {
            checks.add(&name, Err(error));
            return None;
        }
    };
    checks.add(&name, entries(target, &document));
    let ours = Entry::ours(&document);
    if ours.is_empty() {
        return None;
    }
    check_commands(checks, target, &ours);
    for Entry { event, .. } in &ours {
        let now = target.env.now;
        match fired::stamp(target.env, &target.account(), event).time() {
            Some(time) => checks.push(event, Health::Ok, format!("last fired {}", ago(time, now))),
            None => checks.push(event, Health::Note, "has never fired"),
        }
    }
    Some(document)
}

fn entries(target: &Target, document: &Document) -> Result<String> {
    let file = short_path(target.env, &document.path);
    let fix = format!("run `{}`", target.install_command());
    let ours = Entry::ours(document);
    ensure!(!ours.is_empty(), "{file} has no entry of ours; {fix}");
    if let Some(flaw) = install::why_no_hook_loads(target, &document.text()) {
        bail!(flaw);
    }
    let needs = Needs::of(target, document, false);
    let missing = Vec::from_iter(needs.missing(document).iter().map(|event| event.name));
    ensure!(
        missing.is_empty(),
        "{file} has no entry for {}; {fix}",
        missing.join(" or ")
    );
    if let Some(entry) = ours.iter().find(|entry| needs.is_outdated(entry)) {
        bail!(
            "{file} has an entry for {} that should go; {fix}",
            entry.event
        );
    }
    ensure!(
        !Entry::all(document).iter().any(predecessor::is_hook),
        "{file} still runs cursor-usage-optimizer's hook; {fix}"
    );
    Ok(format!("{} entries in {file}", ours.len()))
}

fn check_commands(checks: &mut Checks, target: &Target, ours: &[Entry]) {
    let name = format!("{} command", target.host);
    let mut tried = Vec::new();
    for entry in ours {
        let command = entry.command();
        if tried.contains(&command) {
            continue;
        }
        if entry.runs_nothing_else() || target.project.is_some() {
            checks.add(&name, try_command(target, entry));
        } else {
            let detail = format!(
                "{} runs a command of yours too, so it was not tried",
                entry.event
            );
            checks.push(&name, Health::Note, detail);
        }
        if target.project.is_some() && command == HOOK && project_command(target) != HOOK {
            let fix = target.install_command();
            let detail = format!("teammates who lack {HOOK} get a hook error; run `{fix}`");
            checks.push(&name, Health::Warning, detail);
        }
        tried.push(command);
    }
}

fn try_command(target: &Target, entry: &Entry) -> Result<String> {
    let command = entry.command();
    let reinstall = target.install_command();
    // A project's file may come from anyone.
    ensure!(
        target.project.is_none() || entry.has_project_command(),
        "the command for {} was not run, since it is not as we write it; remove that entry and run \
         `{reinstall}`",
        entry.event
    );
    let transports = if entry.needs_no_shell() {
        &[Transport::Direct]
    } else {
        Transport::of_shell_command(target.host, target.env.platform)
    };
    for &transport in transports {
        if let Err(error) = probe::reminder(target.env, target.host, &command, transport) {
            let fix = match target.project {
                Some(_) => format!("put {HOOK} on your PATH"),
                None => format!("run `{reinstall}`, and undo any edit to the command"),
            };
            let program = entry.program();
            bail!("{program} does not work through {transport}: {error:#}; {fix}");
        }
    }
    let names = Vec::from_iter(transports.iter().map(Transport::to_string));
    Ok(format!("answers through {}", names.join(" and ")))
}

/// Checks a status line that runs our hook first.
pub fn check_status_line(checks: &mut Checks, target: &Target, document: &Document) {
    let Some(line) = status_line::entry(document).filter(Entry::runs_our_hook) else {
        return;
    };
    let program = line.program();
    if which::which(shell::expanded(&program, &target.env.home)).is_err() {
        checks.needs_install("status line", target, &format!("{program} is missing"));
    } else if target.env.platform == Platform::Windows && line.command().starts_with('\'') {
        let problem = "PowerShell cannot run a command that begins with a quote";
        checks.needs_install("status line", target, problem);
    }
}
