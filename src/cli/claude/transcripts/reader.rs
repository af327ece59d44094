//! Turns the lines of a transcript into calls, marks and facts about sessions.

use std::fs::File;
use std::io;
use std::ops::Range;

use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;

use super::json::{Json, Raw};
use super::line::Line;
use super::lines::{self, Found};
use super::names::Names;
use super::{
    LoggedCall, Mark, MarkKind, Piece, Request, SessionFacts, StartFolder, Thread, Transcript, Used,
};
use crate::cost::Id;

/// Whose line gave a working directory, the most trusted first. The ledger stores these numbers.
#[derive(Clone, Copy)]
enum FolderSource {
    Session = 0,
    Subagent = 1,
    Fork = 2,
}

struct Reader {
    piece: Piece,
    names: Names,
    session_by_path: String,
    born: i64,
    /// Where the present line starts in the file.
    offset: u64,
}

impl Transcript {
    /// Reads the lines that start in the range, through a buffer that the caller reuses.
    pub fn read(&self, range: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<Piece> {
        let mut reader = Reader {
            piece: Piece::default(),
            names: Names::default(),
            session_by_path: self.session_by_path(),
            born: self.born(),
            offset: 0,
        };
        let file = File::open(&self.path)?;
        let size = self.metadata.len();
        lines::each(file, range, size, buffer, |found| reader.visit(found))?;
        reader.piece.names = reader.names.by_id;
        Ok(reader.piece)
    }
}

/// The methods that give an `Option<()>` give `None` for a line that cannot be read.
impl Reader {
    fn visit(&mut self, found: Found) {
        self.offset = found.start;
        let taken = found.text.and_then(|text| self.take_text(text));
        if taken.is_none() {
            match found.next {
                Some(_) => self.piece.damaged += 1,
                None => self.piece.torn = true,
            }
        }
        self.piece.oversized |= found.text.is_none();
        self.piece.end = found.next.or(self.piece.end);
    }

    /// A whole object counts whatever follows it, as it would have when it ended the file.
    fn take_text(&mut self, text: &[u8]) -> Option<()> {
        let mut json = Json::new(text);
        while json.peek().is_some() {
            let mut line = Line::default();
            line.read(&mut json)?;
            self.take_line(&line, text)?;
        }
        Some(())
    }

    fn take_line(&mut self, line: &Line, text: &[u8]) -> Option<()> {
        if !line.kind.is_text() {
            return None;
        }
        let time = line.time();
        let session = self.note_session(line, time);
        if line.kind.is("cost-state") {
            self.piece.host_total = Some(Usd::from_dollars(line.host_total.number()?));
        }
        self.note_mark(line, session, time);
        if line.billed().is_billable() {
            let call = self.call(line, text, session, time)?;
            // The lines of one call nearly always follow each other. The ledger joins the rest.
            match self.piece.calls.last_mut() {
                Some(last) if last.key == call.key => last.absorb(&call),
                _ => self.piece.calls.push(call),
            }
        }
        Some(())
    }

    /// Notes when and where the line's session ran, and gives that session.
    fn note_session(&mut self, line: &Line, time: Option<i64>) -> Id {
        let named = self.names.id(line.session);
        if line.session.is(&self.session_by_path) {
            self.piece.session = named;
            self.piece.session_names_file = true;
        } else {
            self.piece.session = self.piece.session.or(named);
        }
        let session =
            named.unwrap_or_else(|| self.names.id_of_text(self.session_by_path.as_bytes()));
        let facts = self.piece.sessions.entry(session).or_default();
        if let Some(time) = time {
            facts.started = Some(facts.started.unwrap_or(time).min(time));
            facts.ended = Some(facts.ended.unwrap_or(time).max(time));
        }
        let source = if line.sidechain.is_true() {
            FolderSource::Subagent
        } else {
            FolderSource::Session
        };
        offer_folder(facts, line.cwd, source, self.offset);
        session
    }

    fn note_mark(&mut self, line: &Line, session: Id, time: Option<i64>) {
        let Some(kind) = line.mark() else { return };
        let time = match kind {
            MarkKind::Prompt | MarkKind::Compaction => time,
            MarkKind::CustomTitle | MarkKind::AiTitle | MarkKind::Summary => Some(0),
        };
        if let Some(time) = time {
            self.piece.marks.push(Mark {
                session,
                kind,
                time,
                offset: self.offset,
            });
        }
    }

    fn call(
        &mut self,
        line: &Line,
        text: &[u8],
        session: Id,
        time: Option<i64>,
    ) -> Option<LoggedCall> {
        let billed = line.billed();
        let payer = self.names.id(billed.payer.or(line.payer));
        if let Some(payer) = payer {
            let facts = self.piece.sessions.entry(payer).or_default();
            offer_folder(facts, line.cwd, FolderSource::Fork, self.offset);
        }
        let model = self.names.id_or_unknown(billed.model);
        let total = billed.usage.as_ref()?.request(model)?;
        let message = billed.message.text().or_else(|| billed.uuid.text());
        let message = Id::of(message.as_deref().unwrap_or(text));
        let request_id = billed.request.text();
        let finished = !billed.stop_reason.is_null();
        let key = match &request_id {
            Some(request_id) => message.and(request_id),
            None => key_without_request_id(message, &total, finished),
        };
        let time = line.relayed().and_then(Line::time).or(time);
        Some(LoggedCall {
            message,
            key,
            started: time,
            reported: time,
            thread: Thread::of(line, payer.unwrap_or(session), &mut self.names),
            payer_rank: if payer.is_some() { 0 } else { self.born },
            finished,
            draft: request_id.is_none() && !finished,
            used: Used {
                total,
                parts: parts(billed, &total).unwrap_or_default(),
                extras: self.extras(billed, &total)?,
            },
        })
    }

    /// The advisor and compaction requests of a line.
    fn extras(&mut self, line: &Line, total: &Request) -> Option<Vec<Request>> {
        let mut extras = Vec::new();
        for iteration in &line.iterations {
            let is_advisor = iteration.kind.is("advisor_message");
            if !is_advisor && !iteration.kind.is("compaction") {
                continue;
            }
            let mut extra = iteration.request(total.model)?;
            // The region holds for the whole call, and fast mode for the model that was asked.
            extra.us_only |= total.us_only;
            if is_advisor {
                extra.model = self.names.id(iteration.model).unwrap_or(total.model);
            } else {
                extra.fast |= total.fast;
            }
            extras.push(extra);
        }
        Some(extras)
    }
}

/// The requests that make up a line's total, if there are several and they add up to it.
///
/// Each has a context of its own, which decides whether it pays long-context rates.
fn parts(line: &Line, total: &Request) -> Option<Vec<Request>> {
    let messages = line
        .iterations
        .iter()
        .filter(|entry| entry.kind.is("message"));
    if messages.clone().count() < 2 {
        return None;
    }
    let mut parts = Vec::new();
    let mut sum = Tokens::default();
    for message in messages {
        let mut tokens = message.request(total.model)?.tokens;
        // Only the total is sure to say how many writes were for an hour.
        let unshared = total.tokens.cache_write_1h - sum.cache_write_1h;
        tokens.cache_write_1h = tokens.cache_write.min(unshared);
        sum += tokens;
        let searches = if parts.is_empty() { total.searches } else { 0 };
        parts.push(Request {
            tokens,
            searches,
            ..*total
        });
    }
    (sum == total.tokens).then_some(parts)
}

/// Tells calls apart by their prompts. Drafts are kept apart too, since they may not count.
fn key_without_request_id(message: Id, total: &Request, finished: bool) -> Id {
    let prompt = total.prompt();
    let counts = [prompt.input, prompt.cache_write, prompt.cache_read].map(u32::to_le_bytes);
    message.and(counts.as_flattened()).and(&[finished.into()])
}

fn offer_folder(facts: &mut SessionFacts, cwd: Raw, source: FolderSource, offset: u64) {
    // The source counts first, and then the earlier line.
    let rank = (source as i64) << 48 | offset as i64;
    let is_better = facts.folder.as_ref().is_none_or(|best| rank < best.rank);
    if is_better && let Some(cwd) = cwd.text() {
        let path = String::from_utf8_lossy(&cwd).into_owned();
        facts.folder = Some(StartFolder { rank, path });
    }
}
