//! Everything that some of a transcript's lines say. Pieces can be read on any thread, in any order.

use std::collections::BTreeMap;

use cursor_usage::units::money::Usd;

use super::LoggedCall;
use crate::cost::Id;

#[derive(Default)]
pub struct Piece {
    /// In the order of the file.
    pub calls: Vec<LoggedCall>,
    pub marks: Vec<Mark>,
    /// The text behind each id of a model, session, subagent or branch.
    pub names: BTreeMap<Id, String>,
    pub sessions: BTreeMap<Id, SessionFacts>,
    /// The `sessionId` that the file is named after, else the first. An old resumed transcript
    /// opens with its parent's lines.
    pub session: Option<Id>,
    pub session_names_file: bool,
    /// The last total that Claude Code wrote.
    pub host_total: Option<Usd>,
    /// Where the line after the last finished one starts.
    pub end: Option<u64>,
    /// How many lines could not be read.
    pub damaged: u32,
    /// One of those lines is past the size limit.
    pub oversized: bool,
    /// The file stops in the middle of a line, which may yet be finished.
    pub torn: bool,
}

/// A line that costs nothing but tells something about a chat. Its place is kept, never its text.
pub struct Mark {
    pub session: Id,
    pub kind: MarkKind,
    /// Unix milliseconds. It is 0 for a title, so that each replaces the last of its kind.
    pub time: i64,
    /// Where the line starts in its file.
    pub offset: u64,
}

/// The ledger stores these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Prompt = 1,
    Compaction = 2,
    /// The title that the user gave.
    CustomTitle = 3,
    /// The title that a model wrote.
    AiTitle = 4,
    /// What old transcripts have for a title.
    Summary = 5,
}

/// Where and when a session took place. Times are Unix milliseconds.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct SessionFacts {
    pub folder: Option<StartFolder>,
    pub started: Option<i64>,
    pub ended: Option<i64>,
}

/// A working directory of a session. The one with the lowest rank is where the session started.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StartFolder {
    pub rank: i64,
    pub path: String,
}

impl SessionFacts {
    /// Takes in what other lines say about the same session.
    pub fn absorb(&mut self, other: Self) {
        self.folder = self.folder.take().into_iter().chain(other.folder).min();
        self.started = self.started.into_iter().chain(other.started).min();
        self.ended = self.ended.into_iter().chain(other.ended).max();
    }
}
