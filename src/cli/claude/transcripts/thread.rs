//! Who made a call, and on which branch: what reports can group a session's calls by.

use super::line::Line;
use super::names::Names;
use crate::cost::{Id, UNKNOWN};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thread {
    /// The session that paid.
    pub session: Id,
    /// `None` if any of the call's lines is the main thread's.
    pub subagent: Option<Id>,
    pub branch: Option<Id>,
}

impl Thread {
    /// The thread of the call in a line.
    pub(super) fn of(line: &Line, session: Id, names: &mut Names) -> Self {
        let is_subagent = line.relayed().is_some() || line.sidechain.is_true();
        // Claude Code writes this where no branch is checked out, and outside a repository.
        let has_no_branch = line.branch.is("HEAD");
        let branch = if has_no_branch {
            None
        } else {
            names.id(line.branch)
        };
        Self {
            session,
            subagent: is_subagent.then(|| names.id_or_unknown(line.subagent)),
            branch,
        }
    }

    /// Joins what two lines say about one call. This one counts more, and the other fills gaps.
    pub(super) fn or(self, other: Self) -> Self {
        let unnamed = Id::of(UNKNOWN.as_bytes());
        let subagent = match (self.subagent, other.subagent) {
            (None, _) | (_, None) => None,
            (Some(own), Some(_)) if own != unnamed => Some(own),
            (Some(_), Some(others)) => Some(others),
        };
        Self {
            session: self.session,
            subagent,
            branch: self.branch.or(other.branch),
        }
    }
}
