//! Everything that some of a transcript's lines say. Pieces can be read on any thread, in any order.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use cursor_usage::units::money::Usd;

use super::json::{Json, Raw};
use super::line::Line;
use super::lines::{self, Found};
use super::{Call, Usage};
use crate::cost::{Id, UNKNOWN};

#[derive(Clone)]
pub struct Transcript {
    pub path: PathBuf,
    pub metadata: Metadata,
}

#[derive(Default)]
pub struct Piece {
    /// One for each key.
    pub calls: Vec<Call>,
    /// The text behind each id of a model or session.
    pub names: BTreeMap<Id, String>,
    pub sessions: BTreeMap<Id, SessionFacts>,
    /// The `sessionId` that the file is named after, else the first: an old resumed transcript
    /// opens with its parent's lines.
    pub session: Option<Id>,
    pub session_names_file: bool,
    /// The last total that Claude Code wrote.
    pub host_total: Option<Usd>,
    /// Where the line after the last finished one starts.
    pub end: Option<u64>,
    pub damaged: u32,
    /// One of the unreadable lines is past the size limit.
    pub oversized: bool,
    /// The file stops in the middle of a line, which may yet be finished.
    pub torn: bool,
}

#[derive(Default)]
pub struct SessionFacts {
    /// A working directory, after its rank. The lowest is where the session started.
    pub project: Option<(i64, String)>,
    pub started: Option<i64>,
    pub ended: Option<i64>,
}

/// Whose line gave a working directory, the most trusted first.
#[derive(Clone, Copy)]
enum Witness {
    Session,
    Subagent,
    Fork,
}

impl Transcript {
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self {
            metadata: fs::metadata(path)?,
            path: path.to_owned(),
        })
    }

    /// The session that the path names, for lines that name none.
    pub fn session_by_path(&self) -> String {
        let agents = self
            .path
            .ancestors()
            .take(5)
            .find(|folder| folder.ends_with("subagents"));
        let name = agents
            .and_then(Path::parent)
            .map_or(self.path.file_stem(), Path::file_name);
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Unix microseconds. A copy keeps only its time of change, which is then the earlier.
    pub fn born(&self) -> i64 {
        let earliest = self
            .metadata
            .created()
            .into_iter()
            .chain(self.metadata.modified())
            .min();
        let since_epoch = earliest.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        since_epoch.map_or(1, |time| (time.as_micros() as i64).max(1))
    }

    /// Reads the lines that start in the range, through a buffer that the caller reuses.
    pub fn read(&self, range: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<Piece> {
        let mut reader = Reader {
            piece: Piece::default(),
            session_by_path: self.session_by_path(),
            born: self.born(),
            position: 0,
        };
        let file = fs::File::open(&self.path)?;
        lines::each(
            file,
            range,
            self.metadata.len(),
            buffer,
            |Found { start, text, next }| {
                reader.position = start as i64;
                let readable = text.is_some_and(|text| reader.take_line(text).is_some());
                let piece = &mut reader.piece;
                match (readable, next) {
                    (true, _) => {}
                    (false, None) => piece.torn = true,
                    (false, Some(_)) => piece.damaged += 1,
                }
                piece.oversized |= text.is_none();
                piece.end = next.or(piece.end);
            },
        )?;
        let mut piece = reader.piece;
        piece
            .calls
            .sort_unstable_by_key(|call| (call.message, call.key));
        piece
            .calls
            .dedup_by(|call, kept| (call.key == kept.key).then(|| kept.absorb(call)).is_some());
        Ok(piece)
    }
}

struct Reader {
    piece: Piece,
    session_by_path: String,
    born: i64,
    position: i64,
}

impl Reader {
    /// A whole object counts whatever follows it, as it would have when it ended the file.
    fn take_line(&mut self, text: &[u8]) -> Option<()> {
        let mut json = Json::new(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text));
        while json.peek().is_some() {
            let mut line = Line::default();
            line.read(&mut json, true)?;
            self.take(&line, text)?;
        }
        Some(())
    }

    fn take(&mut self, line: &Line, text: &[u8]) -> Option<()> {
        line.kind.text()?;
        let named = self.piece.name(line.session);
        let names_file = line.session.is(&self.session_by_path);
        self.piece.session = if names_file {
            named
        } else {
            self.piece.session.or(named)
        };
        self.piece.session_names_file |= names_file;
        let session = named.unwrap_or_else(|| self.piece.intern(self.session_by_path.as_bytes()));
        let time = line.time();
        let facts = self.piece.sessions.entry(session).or_default();
        facts.started = facts.started.into_iter().chain(time).min();
        facts.ended = facts.ended.max(time);
        let witness = if line.sidechain.is_true() {
            Witness::Subagent
        } else {
            Witness::Session
        };
        facts.offer_project(line.cwd, witness, self.position);

        if line.kind.is("cost-state") {
            self.piece.host_total = Some(Usd::from_dollars(line.host_total.number()?));
        }
        let nested = line.nested.as_deref().filter(|_| line.kind.is("progress"));
        let billed = nested.unwrap_or(line);
        if !billed.is_billable() {
            return Some(());
        }
        let payer = self
            .piece
            .name(billed.payer)
            .or_else(|| self.piece.name(line.payer));
        if let Some(payer) = payer {
            let facts = self.piece.sessions.entry(payer).or_default();
            facts.offer_project(line.cwd, Witness::Fork, self.position);
        }
        let (usage, extras) = self.piece.usages(billed)?;
        let message = billed.message.text().or_else(|| billed.uuid.text());
        let message = Id::of(message.as_deref().unwrap_or(text));
        let (request, finished) = (billed.request.text(), !billed.stop_reason.is_null());
        let time = nested.and_then(Line::time).or(time);
        self.piece.calls.push(Call {
            message,
            key: match &request {
                Some(request) => message.and(request),
                // Drafts are kept apart, since they count only while nothing has finished.
                None => {
                    let prompt = usage.prompt().map(u32::to_le_bytes);
                    message.and(prompt.as_flattened()).and(&[finished.into()])
                }
            },
            started: time,
            reported: time,
            session: payer.unwrap_or(session),
            claim: if payer.is_some() { 0 } else { self.born },
            sidechain: nested.is_some() || line.sidechain.is_true(),
            finished,
            draft: request.is_none() && !finished,
            usage,
            extras,
        });
        Some(())
    }
}

impl Piece {
    fn intern(&mut self, text: &[u8]) -> Id {
        let id = Id::of(text);
        self.names
            .entry(id)
            .or_insert_with(|| String::from_utf8_lossy(text).into_owned());
        id
    }

    fn name(&mut self, raw: Raw) -> Option<Id> {
        raw.text().map(|text| self.intern(&text))
    }

    fn usages(&mut self, line: &Line) -> Option<(Usage, Vec<Usage>)> {
        let model = self
            .name(line.model)
            .unwrap_or_else(|| self.intern(UNKNOWN.as_bytes()));
        let usage = line.usage.as_ref()?.usage(model)?;
        let extras = line.iterations.iter().map(|entry| {
            let advisor = entry.kind.is("advisor_message");
            let mut extra = entry.usage(model)?;
            if advisor {
                extra.model = self.name(entry.model).unwrap_or(model);
            }
            // The region holds for the whole request, and fast mode for the model that was asked.
            extra.us_only |= usage.us_only;
            extra.fast |= usage.fast && !advisor;
            Some(extra)
        });
        Some((usage, extras.collect::<Option<_>>()?))
    }
}

impl SessionFacts {
    fn offer_project(&mut self, cwd: Raw, witness: Witness, position: i64) {
        let rank = (witness as i64) << 48 | position;
        if self.project.as_ref().is_none_or(|(best, _)| rank < *best)
            && let Some(cwd) = cwd.text()
        {
            self.project = Some((rank, String::from_utf8_lossy(&cwd).into_owned()));
        }
    }
}
