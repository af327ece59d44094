//! Which events get an entry of ours, and bringing a host's file into line with that.

use anyhow::Result;
use cursor_usage::hosts::{Event, Host, HostEvent, Installed};
use cursor_usage::settings::{Layers, McpVariables};
use cursor_usage::sys::environment::Platform;
use cursor_usage::sys::programs::HOOK;
use serde_json::{Value, json};

use super::entry::{self, Entry, THROUGH_GIT, THROUGH_SH};
use super::{Target, claude, cursor};
use crate::sys::document::{self, Document, member};
use crate::sys::shell;

/// The time that a host gives each run of the hook.
pub const TIMEOUT_SECONDS: u64 = 5;
/// Marks a slow entry that only a budget asked for, so that it can go when the budget does.
const FOR_BUDGET: &str = "--for-budget";

/// What decides which events are wanted.
pub struct Needs {
    host: Host,
    /// On Windows the user must ask for this.
    every_step: bool,
    budget: bool,
    enforced_budget: bool,
    /// The host is too old to be told of its newer events.
    pub old_host: bool,
}

impl Needs {
    /// `every_tool` is the flag. An entry that shows it was given before counts as well.
    pub fn of(target: &Target, document: &Document, every_tool: bool) -> Self {
        let (settings, _) = Layers::load(target.env, McpVariables::default()).settings();
        // A project's file is shared, so one person's budgets have no say in it.
        let mut budgets = settings.budgets_of(target.host);
        let is_own = target.project.is_none();
        let asked_before = Entry::ours(document)
            .iter()
            .any(|entry| is_each_step(target.host, entry) && !is_for_budget(entry));
        Self {
            host: target.host,
            every_step: target.env.platform != Platform::Windows || every_tool || asked_before,
            budget: is_own && settings.has_budget(target.host),
            enforced_budget: is_own && budgets.any(|budget| budget.enforce),
            old_host: match target.host {
                Host::Cursor => false,
                Host::Claude => claude::is_too_old(target.env),
            },
        }
    }

    pub fn runs_each_step(&self) -> bool {
        self.every_step || self.budget
    }

    fn wants(&self, event: &HostEvent) -> bool {
        if self.old_host && claude::NEWER_EVENTS.contains(&event.name) {
            return false;
        }
        match event.installed {
            Installed::Always => true,
            Installed::EveryStep => self.runs_each_step(),
            Installed::WithBudget => self.budget,
            Installed::WithEnforcedBudget => self.enforced_budget,
            // An old host has only the older event for a step.
            Installed::Never => self.old_host && self.runs_each_step(),
        }
    }

    /// The wanted events that have no entry of ours.
    pub fn missing(&self, document: &Document) -> Vec<&'static HostEvent> {
        let ours = Entry::ours(document);
        let has_entry = |event: &HostEvent| ours.iter().any(|entry| entry.event == event.name);
        let events = self.host.events().iter();
        Vec::from_iter(events.filter(|event| self.wants(event) && !has_entry(event)))
    }

    /// Whether this entry of ours should go.
    pub fn is_outdated(&self, entry: &Entry) -> bool {
        let is_unwanted = event_of(self.host, entry).is_some_and(|event| !self.wants(event));
        // It comes back without the mark.
        let is_now_asked_for = self.every_step && is_for_budget(entry);
        entry.is_wholly_ours() && (is_unwanted || is_now_asked_for)
    }
}

/// Points our entries at this copy of the hook, and adds and removes what the needs say.
pub fn install(document: &Document, before: &Value, target: &Target, needs: &Needs) -> Result<()> {
    let hook = target.program(HOOK)?;
    for entry in Entry::ours(document) {
        if target.project.is_some() && entry.has_project_command() && !entry.needs_no_shell() {
            entry.set_command(&command(target, &hook));
        } else if ![THROUGH_SH, THROUGH_GIT].contains(&entry.command().as_str()) {
            entry.point_at(&hook, target.shell(), target);
        }
    }
    update(document, before, target, needs, &hook)
}

/// Adds and removes what the needs say. New entries run the program at `hook`.
pub fn update(
    document: &Document,
    before: &Value,
    target: &Target,
    needs: &Needs,
    hook: &str,
) -> Result<()> {
    document.object(&document.root(), "hooks")?;
    // The user's edits to an entry for each step carry over to the event that takes its place.
    let replaced = Entry::ours(document).into_iter().find(|entry| {
        needs.is_outdated(entry) && is_each_step(target.host, entry) && !is_for_budget(entry)
    });
    let replaced = replaced.and_then(|entry| entry.object.to_serde_value());
    entry::remove(document, before, |entry| needs.is_outdated(entry));

    for event in needs.missing(document) {
        let is_step = comes_with_each_step(event);
        let handler = match &replaced {
            Some(handler) if is_step => handler.clone(),
            _ => handler(target, hook, is_step && !needs.every_step),
        };
        let item = match target.host {
            Host::Cursor => cursor::hook_item(handler),
            Host::Claude => claude::hook_item(handler),
        };
        let events = document.object(&document.root(), "hooks")?;
        let list = document.list(&events, event.name)?;
        list.append(document::input(&item));
    }
    Ok(())
}

fn handler(target: &Target, hook: &str, for_budget: bool) -> Value {
    let arguments: &[&str] = if for_budget { &[FOR_BUDGET] } else { &[] };
    let takes_args = match target.host {
        Host::Cursor => false,
        // With `args` there is no shell to start, which is slow there.
        Host::Claude => target.env.platform == Platform::Windows,
    };
    if takes_args {
        return json!({"command": hook, "args": arguments, "timeout": TIMEOUT_SECONDS});
    }
    let command = [&[command(target, hook).as_str()], arguments]
        .concat()
        .join(" ");
    json!({"command": command, "timeout": TIMEOUT_SECONDS})
}

fn command(target: &Target, hook: &str) -> String {
    match target.project {
        Some(_) => project_command(target).into(),
        None => shell::quote(hook, target.shell()),
    }
}

/// What a project's entries run. It is the bare name where no silent form is sure to work.
pub fn project_command(target: &Target) -> &'static str {
    match (target.host, target.env.platform) {
        (Host::Cursor, _) => THROUGH_GIT,
        // On Windows it runs this in Git Bash.
        (Host::Claude, Platform::Linux | Platform::MacOs) => THROUGH_SH,
        (Host::Claude, Platform::Windows) => HOOK,
    }
}

fn event_of(host: Host, entry: &Entry) -> Option<&'static HostEvent> {
    host.events().iter().find(|event| event.name == entry.event)
}

fn is_each_step(host: Host, entry: &Entry) -> bool {
    event_of(host, entry).is_some_and(comes_with_each_step)
}

/// The event that `--every-tool` asks for, or its older form.
fn comes_with_each_step(event: &HostEvent) -> bool {
    event.event == Event::Step && event.installed != Installed::WithBudget
}

fn is_for_budget(entry: &Entry) -> bool {
    entry.command().ends_with(FOR_BUDGET) || member(&entry.object, "args")[0] == FOR_BUDGET
}

#[cfg(test)]
mod tests {
    use cursor_usage::sys::environment::Environment;
    use cursor_usage::sys::files;
    use cursor_usage::sys::paths::OwnFile;

    use super::*;
    use crate::sys::document::Dialect;

    #[test]
    fn on_windows_each_step_is_heard_while_there_is_a_budget_or_once_asked_for() {
        for (host, period) in [(Host::Cursor, "cycle"), (Host::Claude, "day")] {
            let home = tempfile::tempdir().unwrap();
            let now = Default::default();
            let env = Environment::new(Platform::Windows, home.path().into(), Vec::new(), now);
            let target = Target::user(&env, host);
            let document = Document::parse("{}", home.path(), Dialect::Strict).unwrap();
            let step_entries = |budgets: &Value, every_tool| {
                files::write_json(&env.file(OwnFile::Store), &json!({"budgets": budgets})).unwrap();
                let needs = Needs::of(&target, &document, every_tool);
                let hook = "C:/my tools/cursor-usage-hook.exe";
                update(&document, &Value::Null, &target, &needs, hook).unwrap();
                let ours = Entry::ours(&document);
                ours.iter()
                    .filter(|entry| is_each_step(host, entry))
                    .count()
            };
            let none = json!([]);
            let one = json!([{"source": host, "period": period, "usd": 5}]);
            assert_eq!(step_entries(&none, false), 0);
            assert_eq!(step_entries(&one, false), 1);
            assert_eq!(step_entries(&none, false), 0);
            assert_eq!(step_entries(&one, false), 1);
            assert_eq!(step_entries(&one, true), 1);
            assert_eq!(step_entries(&none, false), 1);
        }
    }
}
