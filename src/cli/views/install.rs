//! What `install` and `uninstall` print.

use std::path::PathBuf;

use cursor_usage::hosts::Host;
use cursor_usage::settings::{Key, Layers};
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::programs::HOOK;

use super::terminal::{self, heading, wrap};
use super::{changes, preview, settings, usage};
use crate::analysis::optimize::observation::Applied;
use crate::setup::changes::Changes;
use crate::setup::install::{Options, cursor};
use crate::setup::purge::Purge;
use crate::setup::welcome::Welcome;
use crate::sys::paths::short_path;

/// A host's agent sets one of these for the commands that it runs.
const AGENT_VARIABLES: [&str; 2] = ["CURSOR_AGENT", "CLAUDECODE"];

pub fn installed(env: &Environment, host: Host, changes: &Changes) -> String {
    let title = if changes.files.is_empty() {
        format!("Already installed for {host}")
    } else {
        format!("Installed for {host}")
    };
    heading(&title, terminal::width(env)) + &changes::done(env, changes) + "\n"
}

/// The figures, the settings, and what each host's agent will be told.
pub fn welcome(env: &Environment, layers: &Layers, hosts: &[Welcome]) -> String {
    let width = terminal::width(env);
    let mut sections = Vec::new();
    for Welcome { situation, .. } in hosts {
        if let Some(reading) = situation.reading() {
            sections.push(usage::figures(env, situation, reading));
        }
        let Some(cache) = situation.cache() else {
            continue;
        };
        if let Some(failure) = &cache.failure {
            let sentence = format!("Usage could not be read: {failure}.");
            sections.push(wrap(&sentence, 0, width));
        }
        if cursor::is_enterprise(cache) {
            sections.push(wrap(cursor::PLUGINS_MAY_BE_OFF, 0, width));
        }
    }
    sections.push(main_settings(env, layers, width));
    for host in hosts {
        let title = match hosts {
            [_] => "What the agent will be told".into(),
            _ => format!("What the agent will be told in {}", host.situation.host()),
        };
        sections.push(heading(&title, width) + &told(host, width));
    }
    sections.join("\n")
}

fn main_settings(env: &Environment, layers: &Layers, width: usize) -> String {
    let keys = [Key::Threshold, Key::Verbose, Key::Followup];
    let mut how = "Change one with `cursor-usage config set NAME VALUE`.".to_owned();
    if AGENT_VARIABLES
        .iter()
        .any(|name| env.variable(name).is_some())
    {
        how += " Show the user these three settings, and offer to change them.";
    }
    heading("Settings", width) + &settings::render(layers, &keys, width) + &wrap(&how, 2, width)
}

fn told(welcome: &Welcome, width: usize) -> String {
    let mut text = preview::said("Now, in a new chat", &welcome.told, width);
    if welcome.told.is_empty() {
        let why = "The hook speaks only when there is something to save; `cursor-usage preview \
                   --all` shows what.";
        text += &wrap(why, 2, width);
    }
    let title = "Sample, not your usage (312 of 500 requests)";
    match &welcome.sample {
        Some(Ok(sample)) => text + &preview::said(title, sample, width),
        Some(Err(error)) => text + &wrap(&format!("{HOOK} does not work: {error:#}."), 2, width),
        None => text,
    }
}

pub fn next_steps(env: &Environment, hosts: &[Host], options: Options, in_project: bool) -> String {
    let server = if options.mcp { " and the server" } else { "" };
    let mut steps = vec!["Open chats get the hook at their next prompt.".to_owned()];
    steps.extend(hosts.iter().map(|host| match host {
        Host::Cursor => format!("Reload Cursor's window for the rule{server}."),
        Host::Claude => format!("Restart Claude Code for the skill{server}."),
    }));
    if env.platform == Platform::Windows && !options.every_tool {
        steps.push("The hook runs after each tool only with a budget or --every-tool.".into());
    }
    if in_project {
        steps.push(format!("The project's entries run {HOOK} from the PATH."));
        steps.extend(hosts.iter().map(|host| for_teammates(*host, env.platform)));
    }
    steps.push("`cursor-usage doctor` checks that it works.".into());
    let width = terminal::width(env);
    heading("Next", width) + &wrap(&steps.join(" "), 2, width)
}

fn for_teammates(host: Host, platform: Platform) -> String {
    let too_old = "Claude Code before 2.1.101 would ignore the project's settings.json.";
    match (host, platform) {
        (Host::Cursor, _) => {
            "In Cursor they need git, and are silent for teammates who lack our program.".into()
        }
        (Host::Claude, Platform::Linux | Platform::MacOs) => format!(
            "In Claude Code they are silent for teammates who lack it, but on Windows they need \
             Git Bash. {too_old}"
        ),
        (Host::Claude, Platform::Windows) => format!(
            "In Claude Code, PowerShell has no silent way to look for it, so teammates who lack \
             it will see a hook error. {too_old}"
        ),
    }
}

/// What `uninstall` found besides the changes that it makes.
pub struct Leaving {
    pub purge: Option<Purge>,
    /// Hosts that were not named, and that we are still installed for.
    pub still_installed: Vec<Host>,
    /// The hosts' own settings that `optimize apply` changed.
    pub applied: Vec<Applied>,
    pub undoes_applied: bool,
    /// Files of projects and of other accounts that still run the hook.
    pub elsewhere: Vec<PathBuf>,
}

pub fn uninstalled(env: &Environment, changes: &Changes, leaving: &Leaving) -> String {
    let width = terminal::width(env);
    let title = if !changes.failures.is_empty() {
        "Not fully uninstalled"
    } else if changes.files.is_empty() && leaving.purge.is_none() {
        "Nothing to uninstall"
    } else {
        "Uninstalled"
    };
    let folder = short_path(env, &env.folder);
    let data = match &leaving.purge {
        Some(_) if env.folder.is_symlink() => "The two programs remain.".into(),
        Some(_) => format!("Our files in {folder} are deleted. The two programs remain."),
        None => format!("Your settings and history stay in {folder}; --purge deletes them."),
    };
    heading(title, width)
        + &changes::done(env, changes)
        + &wrap(&data, 2, width)
        + &what_stays(env, leaving)
}

pub fn uninstall_dry_run(env: &Environment, changes: &Changes, leaving: &Leaving) -> String {
    let mut deleted: Vec<&PathBuf> = changes.leftovers.iter().collect();
    deleted.extend(leaving.purge.iter().flat_map(|purge| &purge.files));
    deleted.sort();
    deleted.dedup();
    let mut text = changes::planned(env, changes);
    for path in deleted {
        text += &format!("  would delete {}\n", short_path(env, path));
    }
    text + &what_stays(env, leaving) + changes::NOTHING_WRITTEN
}

fn what_stays(env: &Environment, leaving: &Leaving) -> String {
    let mut sentences = Vec::new();
    for Applied { setting, .. } in &leaving.applied {
        sentences.push(if leaving.undoes_applied {
            format!("--purge also takes `{setting}` back in Claude Code.")
        } else {
            let undo = setting.undo_command();
            format!("`{setting}` is still applied in Claude Code; `{undo}` takes it back.")
        });
    }
    for path in &leaving.elsewhere {
        sentences.push(format!(
            "The hook is still in {}. Uninstall there as you installed: with --project, or with \
             the same CLAUDE_CONFIG_DIR.",
            short_path(env, path)
        ));
    }
    for path in leaving.purge.iter().flat_map(|purge| &purge.kept) {
        let why = if path.is_symlink() {
            "it is a link, and we delete nothing through one"
        } else {
            "we did not make it"
        };
        sentences.push(format!("{} stays: {why}.", short_path(env, path)));
    }
    for host in &leaving.still_installed {
        let key = host.key();
        sentences.push(format!(
            "It is still installed for {host}: see --host {key}."
        ));
    }
    let width = terminal::width(env);
    sentences.iter().map(|text| wrap(text, 2, width)).collect()
}
