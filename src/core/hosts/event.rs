//! The moments at which a host runs the hook.

/// A kind of moment, whatever the host calls it. The hook has one handler for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A chat begins or resumes.
    Start,
    /// The user has sent a message.
    Prompt,
    /// The agent is about to use a tool.
    BeforeTool,
    /// The agent's tools have run, and the model is about to be called again.
    Step,
    /// The chat is about to be summarised, so it will forget what it was told.
    Compact,
    /// A turn or a session has ended.
    Finish,
}

/// One event of one host.
#[derive(Clone, Copy, Debug)]
pub struct HostEvent {
    pub name: &'static str,
    pub event: Event,
    pub installed: Installed,
}

/// When `install` adds an entry for an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installed {
    Always,
    /// Always, except on Windows. There each run takes about a second, so the entry waits until
    /// the user asks for it or sets a budget.
    EveryStep,
    /// Only while the host has a budget.
    WithBudget,
    /// Only while the host has an enforced budget.
    WithEnforcedBudget,
    /// Never. It is answered for entries that were written by hand or by an earlier release.
    Never,
}

impl HostEvent {
    pub(super) const fn new(name: &'static str, event: Event, installed: Installed) -> Self {
        Self {
            name,
            event,
            installed,
        }
    }
}
