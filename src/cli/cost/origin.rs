//! Where calls come from: all that a report can group or filter them by, except model and time.

use std::rc::Rc;

use cursor_usage::hosts::Host;
use jiff::Timestamp;

/// The name of a model, project or day that no line gave.
pub const UNKNOWN: &str = "unknown";
/// The chat or project of spending that cannot be traced to one.
pub const UNATTRIBUTED: &str = "unattributed";

/// Many calls share one origin, so it is passed around in an `Rc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub source: Host,
    /// The id of the chat. A subagent's calls belong to its parent's chat.
    pub session: Rc<str>,
    /// `None` for the chat's main thread.
    pub subagent: Option<Rc<str>>,
    /// The repository that `folder` belongs to.
    pub project: Rc<str>,
    /// Where the chat was started.
    pub folder: Rc<str>,
    pub branch: Option<Rc<str>>,
    /// Only a team's export names the user.
    pub user: Option<Rc<str>>,
    /// When the chat began, whatever period was asked for.
    pub started: Option<Timestamp>,
    /// `None` where it is not known whose the calls are.
    pub account: Option<Rc<str>>,
}

impl Origin {
    /// The origin of calls of which only the host is known.
    pub fn unattributed(source: Host) -> Self {
        let name: Rc<str> = UNATTRIBUTED.into();
        Self {
            source,
            session: name.clone(),
            subagent: None,
            project: name.clone(),
            folder: name,
            branch: None,
            user: None,
            started: None,
            account: None,
        }
    }
}
